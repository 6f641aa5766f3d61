package let

import (
	"fmt"
	"math"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/state"
	"github.com/freshet-sql/freshet/operators"
	"github.com/freshet-sql/freshet/sql"
)

// never is a time before all others.
const never = math.MinInt64

// assigner is a running Grouping: it gives each row its window, and closes windows.
//
// A group has at most one open window. A window keeps its slot, by which all functions keep their
// state, until it is closed and its last row has come out. A group stays for as long as it has a window
// that is open, a due time, or the end of its last window to remember.
type assigner struct {
	*Grouping
	ctx        operators.Context
	timeColumn int // the column of the time

	keys     *state.Keys
	groups   state.Values[group] // by the slot of the key
	lastEnds state.Values[int64] // by group, with keepsLastEnd: the time of its last window's last row
	timeout  operators.Idle      // of the groups with an open window
	idle     operators.Idle      // for @purge

	slots   *state.Pool
	windows state.Values[window] // by slot
	since   state.Values[int64]  // by window, with keepsLastEnd: its group's last end when it opened
	states  []windowState

	deadlines []deadlines // by partition

	// These are scratch space.
	recent     interval // the latest that was looked up
	key        view
	keyColumns []int
	vacated    []int32 // groups that may have no more use
}

type group struct {
	due    int64 `state:"due"`    // when event time calls for a look at it, or never
	window int32 `state:"window"` // the open one, or NoSlot
	live   bool  `state:"-"`      // it has had a row
}

var noGroup = group{due: never, window: column.NoSlot}

type window struct {
	first   int64 `state:"first"` // the time of its first row
	last    int64 `state:"last"`  // that of its last row, or in a gap or sliding window the greatest
	rows    int64 `state:"rows"`
	closed  seqNo `state:"-"` // 0 while it is open
	group   int32 `state:"-"` // valid while it is open
	pending int32 `state:"-"` // rows that have not come out
}

// windowState is what a function keeps for each window.
type windowState interface {
	// reset empties a slot for the next window. Unlike state.Scope.Clear it may keep memory for that.
	reset(window int32)
}

func newAssigner(ctx operators.Context, p *Plan, g *Grouping) *assigner {
	a := &assigner{Grouping: g, ctx: ctx, timeColumn: p.timeColumn(), key: view{columns: g.by}, keyColumns: column.Sequence(len(g.by)),
		timeout: operators.Idle{Period: g.Timeout}, idle: operators.Idle{Period: p.Purge}}

	scope := ctx.State().ByPartition().Component(g.id)
	scope.Varies(fmt.Sprint(g.Size, g.Aligned, g.condition))
	a.slots = state.NewPool(scope, "windows")
	a.windows.Declare(a.slots.Scope(), "extent")
	a.keys = state.NewKeys(scope, "groups", p.columns.Pick(g.by).Types())
	a.groups.Declare(a.keys.Scope(), "open window", state.RefersTo("window", a.slots.Scope()))
	a.timeout.Declare(a.keys.Scope(), "timeout")
	a.idle.Declare(a.keys.Scope(), "idle")
	if g.keepsLastEnd {
		a.lastEnds.Declare(a.keys.Scope(), "last end")
		a.since.Declare(a.slots.Scope(), "last end")
	}
	scope.Derived(a)
	scope.AfterLoad(a.reopen)
	return a
}

// reopen rebuilds what is not stored: a window is open if a group has it, and was closed long ago otherwise.
func (a *assigner) reopen() {
	for slot := range a.windows {
		a.windows[slot].closed = 1
	}
	for slot := range a.keys.All() {
		g := &a.groups[slot]
		g.live = true
		if g.due != never {
			a.addDeadline(slot, g.due)
		}
		if g.window != column.NoSlot {
			a.windows[g.window].closed = 0
			a.windows[g.window].group = slot
		}
	}
}

// Bytes returns the memory of what is not declared.
func (a *assigner) Bytes() int {
	total := column.SliceBytes(a.deadlines) + column.SliceBytes(a.vacated)
	for i := range a.deadlines {
		total += column.SliceBytes(a.deadlines[i].Items)
	}
	return total
}

// run gives each row its window and its position there.
func (a *assigner) run(f *frame, from, to int) {
	slots := a.keys.Slots(a.key.of(f, from, to), a.keyColumns)
	for len(a.groups) < a.keys.Cap() {
		*a.groups.At(int32(len(a.groups))) = noGroup
	}
	times := f.cols[a.timeColumn].Words
	windows := column.Extend(&f.windows[a.index], len(slots))
	positions := column.Extend(&f.cols[a.position].Words, len(slots))
	closesByTime := a.closesByTime()
	keepsGreatest := a.takesStragglers()
	watchesClock := a.Timeout > 0 || a.idle.Period > 0
	for i, slot := range slots {
		row := from + i
		t := times[row]
		if closesByTime {
			due := column.At(&a.deadlines, f.meta[row].Part)
			if due.anyBy(t) {
				a.advance(f.meta[row].Part, t, f.arrived[row])
			}
			due.latestRow = f.reached[row]
		}
		if a.groups[slot].window == column.NoSlot {
			a.open(slot, t)
		}
		windows[i] = a.groups[slot].window
		w := &a.windows[windows[i]]
		w.rows++
		w.pending++
		positions[i] = w.rows
		if t > w.last || !keepsGreatest {
			w.last = t
		}
		if watchesClock {
			a.timeout.Touch(slot, a.ctx.Now())
			a.idle.Touch(slot, a.ctx.Now())
		}
		isFull := a.Kind == sql.EveryRows && w.rows >= a.Size
		if isFull || a.until >= 0 && f.cols[a.until].Value(row).True() {
			a.close(slot, f.reached[row])
		}
	}
}

// open gives a group a window that begins with a row of time t.
func (a *assigner) open(slot int32, t int64) {
	g := &a.groups[slot]
	g.window = a.slots.Take()
	*a.windows.At(g.window) = window{first: t, last: t, group: slot}
	if a.keepsLastEnd {
		if !g.live {
			*a.lastEnds.At(slot) = t
		}
		*a.since.At(g.window) = a.lastEnds[slot]
	}
	g.live = true
	switch a.Kind {
	case sql.EveryDuration:
		a.setDue(slot, a.interval(t).to)
	case sql.GapDuration:
		a.setDue(slot, t+a.Size)
	}
}

// close ends a group's window, if it has one. A group whose interval of time is
// not over keeps its due time, so that its further rows are known to be late.
func (a *assigner) close(slot int32, by seqNo) {
	g := &a.groups[slot]
	column.Extend(&a.vacated, 1)[0] = slot
	if g.window == column.NoSlot {
		return
	}
	w := &a.windows[g.window]
	w.closed = by
	if a.keepsLastEnd {
		a.lastEnds[slot] = w.last
	}
	if w.pending == 0 {
		a.release(g.window)
	}
	g.window = column.NoSlot
	if a.Kind != sql.EveryDuration {
		g.due = never
	}
	a.timeout.Remove(slot)
}

// closeAll ends the windows of a partition. With forget, its groups go too.
func (a *assigner) closeAll(part int32, by seqNo, forget bool) {
	if !forget && !a.Closes() {
		return
	}
	for slot := range a.keys.In(part) {
		a.groups[slot].due = never
		a.close(slot, by)
		if forget {
			a.forget(slot)
		}
	}
	*column.At(&a.deadlines, part) = deadlines{}
}

// forget drops a group that has no open window.
func (a *assigner) forget(slot int32) {
	a.keys.Delete(slot)
	a.idle.Remove(slot)
	a.groups[slot] = noGroup
}

// forgetVacated drops the groups that have no state left. It has to wait for
// the end of a batch, whose later rows may have been given the same slots.
func (a *assigner) forgetVacated() {
	for _, slot := range a.vacated {
		if g := a.groups[slot]; g.live && g.window == column.NoSlot && g.due == never && !a.keepsLastEnd {
			a.forget(slot)
		}
	}
	a.vacated = a.vacated[:0]
}

// rowsLeft notes that rows of the given windows have come out.
func (a *assigner) rowsLeft(windows []int32) {
	for _, slot := range windows {
		w := &a.windows[slot]
		w.pending--
		if w.pending == 0 && w.closed != 0 {
			a.release(slot)
		}
	}
}

func (a *assigner) release(window int32) {
	for _, s := range a.states {
		s.reset(window)
	}
	a.slots.Release(window)
}
