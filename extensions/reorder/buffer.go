package reorder

import (
	"cmp"
	"slices"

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
	wheel    *wheel // nil while there are few rows
	heap     []entry
	arrivals uint64
	misses   int
}

// fewRows is the size up to which the heap alone is fast, and a wheel not worth its memory.
const fewRows = 16

func (b *buffer) len() int {
	if b.wheel == nil {
		return len(b.heap)
	}
	return len(b.heap) + b.wheel.count
}

func (b *buffer) push(time int64, row extensions.Row) {
	b.arrivals++
	e := entry{time: time, arrival: b.arrivals, row: row}
	if b.wheel == nil || !b.wheel.add(e) {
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
			return w.removeFirst(), true
		}
	}
	if len(b.heap) == 0 || b.heap[0].time > upTo {
		return entry{}, false
	}
	return b.popHeap(), true
}

// missCost is the cost of a row in the heap, in units of the cost of passing two empty buckets.
const missCost = 16

func (b *buffer) refit() {
	entries := b.sorted()
	b.heap, b.misses = b.heap[:0], 0
	if len(entries) <= fewRows {
		b.wheel, b.heap = nil, entries // sorted entries are a heap
		return
	}
	if b.wheel == nil {
		b.wheel = &wheel{}
	}
	// The newest few are left out of the measure, so that a wild time does not crowd the others.
	b.wheel.reset(len(entries), distance(entries[len(entries)-1-len(entries)/fewRows].time, entries[0].time))
	for _, e := range entries {
		if !b.wheel.add(e) {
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
	b.heap[i], b.heap = last, b.heap[:n]
	return first
}
