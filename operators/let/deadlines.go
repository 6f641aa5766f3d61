package let

import (
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/sql"
)

// deadlines has the times at which the windows of one partition may end, with an item for each group
// that is due. An item is left where it is when its group changes, and is checked when it comes up.
type deadlines struct {
	column.Heap[deadline]
	latestRow seqNo // when the partition's latest row reached the assigner
}

type deadline struct {
	at    int64
	group int32
}

func (d deadline) before(other deadline) bool { return d.at < other.at }

func (d *deadlines) anyBy(t int64) bool { return len(d.Items) > 0 && d.Items[0].at <= t }

type interval struct{ from, to int64 }

// interval returns the bounds of the window of time that t is in.
func (a *assigner) interval(t int64) interval {
	if t < a.recent.from || t >= a.recent.to {
		from, to := a.Buckets().Bounds(a.Unit.Micros(t))
		a.recent = interval{a.Unit.FromMicros(from), a.Unit.FromMicros(to)}
	}
	return a.recent
}

// setDue has a group looked at when event time reaches at.
func (a *assigner) setDue(slot int32, at int64) {
	if a.groups[slot].due != at {
		a.groups[slot].due = at
		a.addDeadline(slot, at)
	}
}

func (a *assigner) addDeadline(slot int32, at int64) {
	due := column.At(&a.deadlines, a.keys.Part(slot))
	due.Less = deadline.before
	due.Push(deadline{at: at, group: slot})
}

// advance closes the windows of a partition that end by t. shownBy is what has shown that time has come so far.
func (a *assigner) advance(part int32, t int64, shownBy seqNo) {
	due := column.At(&a.deadlines, part)
	for due.anyBy(t) {
		next := due.Pop()
		g := &a.groups[next.group]
		if isOutdated := g.due != next.at || a.keys.Part(next.group) != part; isOutdated {
			continue
		}
		// Rows move the end of a gap without touching the heap, which would cost far more.
		if a.Kind == sql.GapDuration && a.windows[g.window].last+a.Size > t {
			a.setDue(next.group, a.windows[g.window].last+a.Size)
			continue
		}
		g.due = never
		a.close(next.group, max(shownBy, due.latestRow))
	}
}
