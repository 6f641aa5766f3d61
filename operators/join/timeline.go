package join

import (
	"cmp"
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
)

// rowRef names a row. Its arrival tells whether the handle has since gone to another.
type rowRef struct {
	time, arrival int64
	handle        int32
	port          uint8
}

func sortByArrival(refs []rowRef) {
	for i := 1; i < len(refs); i++ {
		if refs[i].arrival < refs[i-1].arrival { // They mostly are in order.
			slices.SortFunc(refs, func(a, b rowRef) int { return cmp.Compare(a.arrival, b.arrival) })
			return
		}
	}
}

// timeline finds the rows that are older than some time. Rows that come in order cost
// no more than a queue. A row that is released for another reason stays listed until it is passed or
// its room is needed.
type timeline struct {
	run        []rowRef // in order of time, from head on
	head       int
	stragglers column.Heap[rowRef] // the rows that came out of order
}

func (t *timeline) bytes() int {
	return column.SliceBytes(t.run) + column.SliceBytes(t.stragglers.Items)
}

func (t *timeline) add(r rowRef, j *join) {
	if n := len(t.run); n > t.head && r.time < t.run[n-1].time {
		t.addStraggler(r, j)
		return
	}
	if len(t.run) == cap(t.run) {
		t.run = j.compact(t.run, t.head)
		t.head = 0
	}
	t.run = append(t.run, r)
}

// takesNext reports whether addNext may be called for a row of that time.
func (t *timeline) takesNext(time int64) bool {
	n := len(t.run)
	return n > 0 && n < cap(t.run) && time >= t.run[n-1].time
}

// addNext is add without a call.
func (t *timeline) addNext(r rowRef) {
	t.run = t.run[:len(t.run)+1]
	t.run[len(t.run)-1] = r
}

func (t *timeline) addStraggler(r rowRef, j *join) {
	h := &t.stragglers
	if h.Len() == cap(h.Items) {
		live := j.compact(h.Items, 0)
		h.Items = live[:0]
		h.Less = func(a, b rowRef) bool { return a.time < b.time }
		for _, r := range live {
			h.Push(r)
		}
	}
	h.Push(r)
}

// compact keeps the live rows of refs[from:], with room for as many again.
func (j *join) compact(refs []rowRef, from int) []rowRef {
	live := j.appendLive(refs[:0], refs[from:])
	return slices.Grow(live, len(live)+1)
}

func (j *join) appendLive(dst, refs []rowRef) []rowRef {
	kept, rows := len(dst), [2][]rowState{j.sides[0].rows, j.sides[1].rows}
	column.Extend(&dst, len(refs))
	for _, r := range refs {
		dst[kept] = r
		kept += int(column.BoolWord(rows[r.port&1][r.handle].arrival == r.arrival)) // a branch would often miss
	}
	return dst[:kept]
}

// earliest returns the least time that is listed, if any is.
func (t *timeline) earliest() (time int64, ok bool) {
	time = Never
	if t.head < len(t.run) {
		time = t.run[t.head].time
	}
	if t.stragglers.Len() > 0 {
		time = min(time, t.stragglers.Items[0].time)
	}
	return time, time != Never
}

// popBefore appends to dst the live rows that are more than age older than now.
func (t *timeline) popBefore(dst []rowRef, now, age int64, j *join) []rowRef {
	if age == Never {
		return dst
	}
	bound, end := plus(now, -age), t.head
	for end < len(t.run) && t.run[end].time < bound {
		end++
	}
	if end > t.head {
		dst = j.appendLive(dst, t.run[t.head:end])
		t.head = end
	}
	for t.stragglers.Len() > 0 && t.stragglers.Items[0].time < bound {
		r := t.stragglers.Pop()
		if j.isLive(r) {
			dst = append(dst, r)
		}
	}
	return dst
}
