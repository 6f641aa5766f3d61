package aggregate

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/column"
)

// heaps is min or max of words that leave in any order. A rank that leaves is only noted, and
// cancels its twin when that comes to the top. That is several times faster than a sorted tree.
type heaps struct {
	bySlot[heapPair]
	ranking
	held int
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

// cancel drops every rank that has left. It keeps memory in proportion to the rows.
func (p *heapPair) cancel() {
	slices.Sort(p.entered)
	slices.Sort(p.left)
	left, kept := p.left, p.entered[:0]
	for _, rank := range p.entered {
		for len(left) > 0 && left[0] < rank {
			left = left[1:]
		}
		if len(left) > 0 && left[0] == rank {
			left = left[1:]
		} else {
			kept = append(kept, rank)
		}
	}
	slices.Reverse(kept)
	p.entered, p.left = kept, p.left[:0]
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
		p.cancel()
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
	live := heapPair{slices.Clone(h.of[slot].entered), slices.Clone(h.of[slot].left)}
	live.cancel()
	e.Count(len(live.entered))
	for _, rank := range live.entered {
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
