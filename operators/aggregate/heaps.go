package aggregate

import (
	"math/bits"
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
)

// heaps is min or max of words that leave in any order. A rank that leaves is only noted, and
// cancels its twin when that comes to the top. That is several times faster than a sorted tree.
type heaps struct {
	bySlot[heapPair]
	ranking
	held int
	gone departures // scratch
}

type heapPair struct{ entered, left rankHeap }

// rankHeap has its greatest first. Unlike a column.Heap it compares without a call.
type rankHeap []int64

func (h *rankHeap) push(rank int64) {
	*h = append(*h, rank)
	ranks, i := *h, len(*h)-1
	for ; i > 0 && ranks[(i-1)/2] < rank; i = (i - 1) / 2 {
		ranks[i] = ranks[(i-1)/2]
	}
	ranks[i] = rank
}

func (h *rankHeap) pop() {
	ranks, i, n := *h, 0, len(*h)-1
	for child := 1; child < n; child = 2*i + 1 {
		if child += int(column.BoolWord(ranks[child+1] > ranks[child])); ranks[child] <= ranks[n] {
			break
		}
		ranks[i], i = ranks[child], child
	}
	ranks[i], *h = ranks[n], ranks[:n]
}

// departures counts ranks in an open-addressed table.
type departures []departure

type departure struct {
	rank            int64
	left, cancelled int32
}

func (d departures) of(rank int64) *departure {
	i := int(uint64(rank) * 0x9E3779B97F4A7C15 >> bits.LeadingZeros64(uint64(len(d)-1)))
	for d[i].left != 0 && d[i].rank != rank {
		i = (i + 1) & (len(d) - 1)
	}
	return &d[i]
}

// live appends to a heap the ranks of p that have not left. It may reuse p.entered.
func (h *heaps) live(p *heapPair, live rankHeap) rankHeap {
	h.gone = h.gone[:0]
	clear(column.Extend((*[]departure)(&h.gone), 2<<bits.Len(uint(len(p.left)))))
	for _, rank := range p.left {
		d := h.gone.of(rank)
		d.rank, d.left = rank, d.left+1
	}
	for _, rank := range p.entered {
		if d := h.gone.of(rank); d.cancelled < d.left {
			d.cancelled++
		} else {
			live.push(rank)
		}
	}
	return live
}

func (p *heapPair) size() int { return len(p.entered) + len(p.left) }

func (h *heaps) add(slot int32, in *input, row int) {
	h.of[slot].entered.push(h.rank(in.Cols[0].Words[row]))
	h.held++
}

func (h *heaps) remove(slot int32, in *input, row int) {
	p := &h.of[slot]
	h.held -= p.size()
	p.left.push(h.rank(in.Cols[0].Words[row]))
	for len(p.left) > 0 && len(p.entered) > 0 && p.left[0] == p.entered[0] {
		p.left.pop()
		p.entered.pop()
	}
	if 2*len(p.left) > len(p.entered) {
		p.entered, p.left = h.live(p, p.entered[:0]), p.left[:0] // which keeps memory in proportion to the rows
	}
	h.held += p.size()
}

func (h *heaps) result(slot int32) (column.Value, error) {
	if len(h.of[slot].entered) == 0 {
		return null, nil
	}
	return column.Value{Type: h.typ, Word: h.word(h.of[slot].entered[0])}, nil
}

func (h *heaps) reset(slot int32) {
	h.held -= h.of[slot].size()
	h.bySlot.reset(slot)
}

func (h *heaps) save(e *column.Encoder, slot int32) {
	live := h.live(&h.of[slot], nil)
	slices.Sort(live)
	e.Count(len(live))
	for _, rank := range live {
		e.Word(h.word(rank))
	}
}

func (h *heaps) load(d *column.Decoder, slot int32) {
	for range d.Count() {
		h.of[slot].entered.push(h.rank(d.Word()))
		h.held++
	}
}

func (h *heaps) bytes() int { return h.bySlot.bytes() + 8*h.held }
