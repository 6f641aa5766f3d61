package aggregate

import (
	"math/bits"
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/state"
)

// heaps is min or max of words that leave in any order. It deletes lazily: a rank that leaves is only
// noted, and cancels an equal one when that comes to the top. That is several times faster than a sorted tree.
type heaps struct {
	bySlot[heapPair]
	ranking
	departed departures // scratch
}

// heapPair holds the ranks of entered that are not in left. The top of entered has never left.
type heapPair struct{ entered, left rankHeap }

func (h *heaps) add(slot int32, in *input, row int) {
	h.of[slot].entered.push(h.rank(in.Cols[0].Words[row]))
}

func (h *heaps) remove(slot int32, in *input, row int) {
	p := &h.of[slot]
	p.left.push(h.rank(in.Cols[0].Words[row]))
	for len(p.left) > 0 && len(p.entered) > 0 && p.left[0] == p.entered[0] {
		p.left.pop()
		p.entered.pop()
	}
	if 2*len(p.left) > len(p.entered) { // which keeps memory in proportion to the rows
		p.entered = h.appendLive(p.entered[:0], p)
		p.left = p.left[:0]
	}
}

// appendLive pushes onto a heap the ranks of p that have not left. The heap may share its memory with p.entered.
func (h *heaps) appendLive(live rankHeap, p *heapPair) rankHeap {
	h.departed.reset(len(p.left))
	for _, rank := range p.left {
		d := h.departed.find(rank)
		d.rank = rank
		d.left++
	}
	for _, rank := range p.entered {
		if d := h.departed.find(rank); d.cancelled < d.left {
			d.cancelled++
		} else {
			live.push(rank)
		}
	}
	return live
}

func (h *heaps) result(slot int32) (column.Value, error) {
	if len(h.of[slot].entered) == 0 {
		return null, nil
	}
	return h.valueOf(h.of[slot].entered[0]), nil
}

func (h *heaps) declare(scope state.Scope) { h.declareValues(scope, "heap", h) }

func (h *heaps) AppendItems(dst []column.Value, slot int32) []column.Value {
	live := h.appendLive(nil, h.of.At(slot))
	slices.Sort(live)
	for _, rank := range live {
		dst = append(dst, h.valueOf(rank))
	}
	return dst
}

func (h *heaps) AddItem(slot int32, value column.Value) {
	h.of.At(slot).entered.push(h.rank(value.Word))
}

func (h *heaps) Bytes() int {
	total := h.bySlot.Bytes() + column.SliceBytes(h.departed)
	for _, p := range h.of {
		total += column.SliceBytes(p.entered) + column.SliceBytes(p.left)
	}
	return total
}

// rankHeap is a binary heap with its greatest first. Unlike a column.Heap it compares without a call.
type rankHeap []int64

func (h *rankHeap) push(rank int64) {
	*h = append(*h, rank)
	ranks := *h
	hole := len(ranks) - 1
	for hole > 0 && ranks[(hole-1)/2] < rank {
		ranks[hole] = ranks[(hole-1)/2]
		hole = (hole - 1) / 2
	}
	ranks[hole] = rank
}

// pop sinks the hole at the top until the last rank fits in it.
func (h *rankHeap) pop() {
	ranks := *h
	last := len(ranks) - 1
	hole := 0
	for child := 1; child < last; child = 2*hole + 1 {
		child += int(column.BoolWord(ranks[child+1] > ranks[child]))
		if ranks[child] <= ranks[last] {
			break
		}
		ranks[hole] = ranks[child]
		hole = child
	}
	ranks[hole] = ranks[last]
	*h = ranks[:last]
}

// departures counts ranks in an open-addressed table, whose size is a power of two and which is at most half full.
type departures []departure

type departure struct {
	rank            int64
	left, cancelled int32
}

// reset empties the table and makes room for that many ranks.
func (d *departures) reset(ranks int) {
	*d = (*d)[:0]
	clear(column.Extend((*[]departure)(d), 2<<bits.Len(uint(ranks))))
}

// find returns the place of a rank, or the empty one where it belongs.
func (d departures) find(rank int64) *departure {
	const fibonacciHash = 0x9E3779B97F4A7C15
	mask := len(d) - 1
	i := int(uint64(rank) * fibonacciHash >> bits.LeadingZeros64(uint64(mask)))
	for d[i].left != 0 && d[i].rank != rank {
		i = (i + 1) & mask
	}
	return &d[i]
}
