package reorder

import (
	"cmp"
	"slices"
	"unsafe"

	"github.com/freshet-sql/freshet/extensions"
)

// entry is a waiting row.
type entry struct {
	time    int64
	arrival uint64
	row     extensions.Row
	next    int32 // in its bucket; a place in wheel.entries plus one
}

func (e *entry) before(other *entry) bool {
	return e.time < other.time || e.time == other.time && e.arrival < other.arrival
}

// buffer is a priority queue of rows by time and then by arrival.
//
// A heap costs a mispredicted branch for each of its levels, which was most of the time of
// a reorder. So rows go on a timing wheel where they can, in constant time, and the heap takes
// the rest. The wheel is fitted to the rows anew once misses have cost as much as that does.
type buffer struct {
	wheel    *wheel  // nil while there are few rows
	heap     []entry // a binary heap
	arrivals uint64
	misses   int // the cost of heap rows and empty buckets since the last refit
}

// fewRows is the size up to which the heap alone is fast, and a wheel not worth its memory.
const fewRows = 16

func (b *buffer) len() int {
	if b.wheel == nil {
		return len(b.heap)
	}
	return len(b.heap) + b.wheel.count
}

func (b *buffer) bytes() int {
	if b.wheel == nil {
		return sliceBytes(b.heap)
	}
	return sliceBytes(b.heap) + sliceBytes(b.wheel.buckets) + sliceBytes(b.wheel.entries)
}

func sliceBytes[T any](s []T) int {
	var element T
	return cap(s) * int(unsafe.Sizeof(element))
}

func (b *buffer) push(time int64, row extensions.Row) {
	b.arrivals++
	e := entry{time: time, arrival: b.arrivals, row: row}
	onWheel := false
	if b.wheel != nil {
		onWheel = b.wheel.add(e)
	}
	if !onWheel {
		b.pushHeap(e)
		b.misses += missCost
	}
	if b.misses > missCost*2*(b.len()+fewRows) || b.wheel == nil && len(b.heap) > fewRows {
		b.refit()
	}
}

// pop removes the first row, if its time is at most upTo.
func (b *buffer) pop(upTo int64) (entry, bool) {
	if w := b.wheel; w != nil && w.count > 0 {
		first, skipped := w.first()
		b.misses += skipped / 2
		if len(b.heap) == 0 || first.before(&b.heap[0]) {
			if first.time > upTo {
				return entry{}, false
			}
			removed := w.removeFirst()
			return removed, true
		}
	}
	if len(b.heap) == 0 || b.heap[0].time > upTo {
		return entry{}, false
	}
	removed := b.popHeap()
	return removed, true
}

// missCost is the cost of a row in the heap, in units of the cost of passing two empty buckets.
const missCost = 16

func (b *buffer) refit() {
	entries := b.sorted()
	b.heap = b.heap[:0]
	b.misses = 0
	if len(entries) <= fewRows {
		b.wheel = nil
		b.heap = entries // sorted entries are a heap
		return
	}
	if b.wheel == nil {
		b.wheel = &wheel{}
	}
	// The newest few are left out of the measure, so that a wild time does not crowd the others.
	nearlyNewest := entries[len(entries)-1-len(entries)/fewRows]
	b.wheel.reset(len(entries), distance(nearlyNewest.time, entries[0].time))
	for _, e := range entries {
		onWheel := b.wheel.add(e)
		if !onWheel {
			b.heap = append(b.heap, e)
		}
	}
}

func (b *buffer) all(yield func(entry) bool) {
	for _, e := range b.heap {
		if !yield(e) {
			return
		}
	}
	if b.wheel != nil {
		b.wheel.all(yield)
	}
}

func (b *buffer) sorted() []entry {
	entries := slices.AppendSeq(make([]entry, 0, b.len()), b.all)
	slices.SortFunc(entries, func(x, y entry) int { return cmp.Or(cmp.Compare(x.time, y.time), cmp.Compare(x.arrival, y.arrival)) })
	return entries
}

func (b *buffer) pushHeap(e entry) {
	i := len(b.heap)
	b.heap = append(b.heap, e)
	for ; i > 0 && e.before(&b.heap[(i-1)/2]); i = (i - 1) / 2 {
		b.heap[i] = b.heap[(i-1)/2]
	}
	b.heap[i] = e
}

func (b *buffer) popHeap() entry {
	first, n := b.heap[0], len(b.heap)-1
	last, i := b.heap[n], 0
	for child := 1; child < n; i, child = child, 2*child+1 {
		if child+1 < n && b.heap[child+1].before(&b.heap[child]) {
			child++
		}
		if !b.heap[child].before(&last) {
			break
		}
		b.heap[i] = b.heap[child]
	}
	b.heap[i] = last
	b.heap = b.heap[:n]
	return first
}
