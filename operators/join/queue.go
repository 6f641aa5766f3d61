package join

import (
	"cmp"
	"slices"

	"github.com/freshet-sql/freshet/internal/column"
)

// queue lists handles or slots in each partition by the clock time at which they
// were added. An item can leave from anywhere.
type queue struct {
	lists column.Lists
	items []queued
}

type queued struct {
	since  int64
	listed bool
}

func (q *queue) has(item int32) bool { return int(item) < len(q.items) && q.items[item].listed }

func (q *queue) add(part, item int32, now int64) {
	*column.At(&q.items, item) = queued{since: now, listed: true}
	q.lists.PushBack(part, item)
}

func (q *queue) remove(part, item int32) {
	if q.has(item) {
		q.items[item].listed = false
		q.lists.Remove(part, item)
	}
}

// due returns the first item of a partition, and when it will have waited for a
// period. That is Never if there is no item or the period is 0.
func (q *queue) due(part int32, period int64) (item int32, at int64) {
	item = q.lists.First(part)
	if item == column.NoRow || period == 0 {
		return item, Never
	}
	return item, plus(q.items[item].since, period)
}

func (q *queue) bytes() int { return q.lists.Bytes() + 16*len(q.items) }

// ref names a row even after its handle has gone to another.
type ref struct {
	time, seq int64
	handle    int32
	port      uint8
}

const refBytes = 24

func sortByArrival(refs []ref) {
	for i := 1; i < len(refs); i++ {
		if refs[i].seq < refs[i-1].seq { // They mostly are in order.
			slices.SortFunc(refs, func(a, b ref) int { return cmp.Compare(a.seq, b.seq) })
			return
		}
	}
}

// timeline gives up the rows that are older than some time. Rows that
// come in order cost no more than a queue. A row that goes some other way stays
// listed until it is passed or tidied.
type timeline struct {
	run        column.Ring[ref]
	stragglers column.Heap[ref]
}

func (t *timeline) len() int { return t.run.Len() + t.stragglers.Len() }

func (t *timeline) add(r ref) {
	if t.run.Len() == 0 || t.run.Back().time <= r.time {
		t.run.PushBack(r)
		return
	}
	t.stragglers.Less = func(a, b ref) bool { return a.time < b.time }
	t.stragglers.Push(r)
}

// popBefore appends to dst the live rows that are more than age older than now.
func (t *timeline) popBefore(dst []ref, now, age int64, j *join) []ref {
	for t.run.Len() > 0 && plus(t.run.Front().time, age) < now {
		r := t.run.PopFront()
		dst = append(dst, r)[:len(dst)+int(column.BoolWord(j.live(r)))] // a branch would often miss
	}
	for t.stragglers.Len() > 0 && plus(t.stragglers.Items[0].time, age) < now {
		if r := t.stragglers.Pop(); j.live(r) {
			dst = append(dst, r)
		}
	}
	return dst
}

// tidy unlists the rows that are gone once they outnumber the live ones.
func (t *timeline) tidy(live int, j *join) {
	const slack = 16
	if t.len() > 2*live+slack {
		t.compact(j)
	}
}

func (t *timeline) compact(j *join) {
	for range t.run.Len() {
		if r := t.run.PopFront(); j.live(r) {
			t.run.PushBack(r)
		}
	}
	listed := t.stragglers.Items
	t.stragglers.Items = listed[:0]
	for _, r := range listed {
		if j.live(r) {
			t.stragglers.Push(r)
		}
	}
}
