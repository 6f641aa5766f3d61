package join

import (
	"cmp"
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
)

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

// timeline gives up the rows that are older than some time. Rows that come in order cost
// no more than a queue. A row that goes some other way stays listed until it is passed or
// its room is needed.
type timeline struct {
	run        []ref // in order of time, from head on
	head       int
	stragglers column.Heap[ref]
}

func (t *timeline) add(r ref, j *join) {
	if n := len(t.run); n > t.head && r.time < t.run[n-1].time {
		t.addStraggler(r, j)
		return
	}
	if len(t.run) == cap(t.run) {
		t.run, t.head = j.compact(t.run, t.head), 0
	}
	t.run = append(t.run, r)
}

// takesNext reports whether addNext may be called for a row of that time.
func (t *timeline) takesNext(time int64) bool {
	n := len(t.run)
	return n > 0 && n < cap(t.run) && time >= t.run[n-1].time
}

// addNext is add without a call.
func (t *timeline) addNext(r ref) {
	t.run = t.run[:len(t.run)+1]
	t.run[len(t.run)-1] = r
}

func (t *timeline) addStraggler(r ref, j *join) {
	h := &t.stragglers
	if h.Len() == cap(h.Items) {
		live := j.compact(h.Items, 0)
		h.Items, h.Less = live[:0], func(a, b ref) bool { return a.time < b.time }
		for _, r := range live {
			h.Push(r)
		}
	}
	h.Push(r)
}

// compact keeps the live rows of refs[from:], with room for as many again.
func (j *join) compact(refs []ref, from int) []ref {
	live := j.appendLive(refs[:0], refs[from:])
	return slices.Grow(live, len(live)+1)
}

func (j *join) appendLive(dst, refs []ref) []ref {
	kept, rows := len(dst), [2][]held{j.sides[0].rows, j.sides[1].rows}
	column.Extend(&dst, len(refs))
	for _, r := range refs {
		dst[kept] = r
		kept += int(column.BoolWord(rows[r.port&1][r.handle].seq == r.seq)) // a branch would often miss
	}
	return dst[:kept]
}

// popBefore appends to dst the live rows that are more than age older than now.
func (t *timeline) popBefore(dst []ref, now, age int64, j *join) []ref {
	if age == Never {
		return dst
	}
	bound, end := plus(now, -age), t.head
	for end < len(t.run) && t.run[end].time < bound {
		end++
	}
	if end > t.head {
		dst, t.head = j.appendLive(dst, t.run[t.head:end]), end
	}
	for t.stragglers.Len() > 0 && t.stragglers.Items[0].time < bound {
		if r := t.stragglers.Pop(); j.live(r) {
			dst = append(dst, r)
		}
	}
	return dst
}
