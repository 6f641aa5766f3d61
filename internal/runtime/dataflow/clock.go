package dataflow

import (
	"cmp"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/operators"
)

// maxCatchUp is how many instants of one operator's timers a single move of the clock
// runs. The timers beyond it fire late, with the next move, and periodic ones skip ahead.
const maxCatchUp = 1_000_000

// alarm is the timer of one partition of a vertex.
type alarm struct {
	at  int64
	set bool
}

// timer is an entry of the queue. It is stale if its alarm has been set to another time.
type timer struct {
	at       int64
	vertex   *vertex
	keyOrder int64 // of the partition, which also tells it from an earlier one in the same slot
	part     int32
}

// before orders timers that are due together by definition and then by the age of their
// keys, since neither depends on how rows were batched or on whether state was restored.
func (t timer) before(other timer) bool {
	return cmp.Or(cmp.Compare(t.at, other.at), cmp.Compare(t.vertex.id, other.vertex.id), cmp.Compare(t.keyOrder, other.keyOrder)) < 0
}

func (t timer) stale() bool {
	v := t.vertex
	return int(t.part) >= len(v.alarms) || v.alarms[t.part] != alarm{t.at, true} || t.keyOrder != v.keyOrderOf(t.part)
}

func (v *vertex) keyOrderOf(part int32) int64 {
	if v.partition == nil {
		return 0
	}
	return v.partition.keyOrder[part]
}

func (v *vertex) Wake(part int32, at int64) {
	if v.isHalted() {
		return
	}
	if a := column.At(&v.alarms, part); !a.set || at < a.at {
		*a = alarm{at, true}
		v.graph.timers.Push(timer{at, v, v.keyOrderOf(part), part})
	}
}

// NextTimer returns when the first timer is due, if there is one.
func (g *Graph) NextTimer() (at int64, ok bool) {
	for g.timers.Len() > 0 && g.timers.Items[0].stale() {
		g.timers.Pop()
	}
	if g.timers.Len() == 0 {
		return 0, false
	}
	return g.timers.Items[0].at, true
}

// Advance moves the clock forward to a time, and fires each timer on the way at its own.
// What the timers of one instant emit is a logical batch.
func (g *Graph) Advance(to int64) { g.fireUntil(max(to, g.now), &g.now) }

func (g *Graph) fireUntil(end int64, clock *int64) {
	for g.hasTimerBy(end) {
		g.arrange()
		due := g.timers.Pop()
		*clock = max(*clock, due.at)
		due.fire(end)
		if !g.hasTimerBy(*clock) { // the instant is over
			g.Settle()
		}
	}
	*clock = max(*clock, end)
}

func (g *Graph) hasTimerBy(time int64) bool {
	at, ok := g.NextTimer()
	return ok && at <= time
}

// firing counts the instants at which a vertex's timers have run on the way to one time.
type firing struct {
	end, at  int64
	part     int32
	instants int
}

func (t timer) fire(end int64) {
	v, f := t.vertex, &t.vertex.fired
	v.alarms[t.part] = alarm{}
	if f.end != end {
		*f = firing{end: end}
	}
	// The timers of many partitions at one time count once, unless one of them keeps asking for that time.
	if f.at != t.at || f.part == t.part {
		f.at = t.at
		f.part = t.part
		f.instants++
	}
	if f.instants > maxCatchUp {
		v.Wake(t.part, end+1)
		return
	}
	v.guard(func() { v.operator.(operators.Timed).Timer(t.part) })
}
