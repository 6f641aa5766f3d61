package let

import (
	"cmp"
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/state"
)

// buffer keeps the rows between two levels, in order of arrival within each partition. The
// first goes on once each of its awaited windows is complete: closed, with all its rows here.
// Each row counts as pending in its window of every assigned grouping, which keeps that slot in use.
type buffer struct {
	awaited    []*awaited
	assigned   []int // the groupings that have given its rows a window
	carried    view
	timeColumn int // the place of the time among the carried columns, or -1

	store    *state.Rows
	queues   state.Lists           // by partition
	windows  []state.Values[int32] // by grouping and handle
	arrived  state.Values[seqNo]   // by handle
	failures failures

	ready   []release // scratch
	handles []int32   // scratch
}

// release is a row that goes on, and what has let it.
type release struct {
	by           seqNo
	handle, part int32
}

func (o *operator) newBuffer(level int) *buffer {
	s := &o.levels[level]
	b := &buffer{assigned: o.assignedBy(level), carried: view{columns: s.carries}, timeColumn: slices.Index(s.carries, o.timeColumn()),
		windows: make([]state.Values[int32], len(o.assigners)), failures: failures{}}

	scope := o.ctx.State().ByPartition().Under(s.bufferID)
	b.store = state.NewRows(scope, "rows", o.columns.Pick(s.carries))
	byRow := b.store.Scope()
	b.queues.Declare(scope, "queue", byRow)
	b.arrived.Declare(byRow, "arrived")
	state.DeclareCollection(byRow, "failure", b.failures)
	for _, g := range b.assigned {
		a := o.assigners[g]
		b.windows[g].Declare(byRow, "window "+a.id, state.RefersTo("value", a.slots.Scope()))
	}
	for _, n := range s.waits {
		b.awaited = append(b.awaited, newAwaited(o.assigners[n.waits.index], n.owner, level, s.bufferID))
	}
	scope.Means(o.meaningOfBuffer(level))
	scope.Derived(b)
	scope.AfterLoad(func() { o.countWaiting(b) })
	return b
}

// countWaiting counts the rows of a buffer that has been loaded.
func (o *operator) countWaiting(b *buffer) {
	o.waiting += b.store.Len()
	for _, g := range b.assigned {
		for _, window := range b.windows[g] {
			o.assigners[g].windows[window].pending++
		}
	}
}

// Bytes returns the memory of the scratch space, which can be as long as the buffer has been.
func (b *buffer) Bytes() int { return column.SliceBytes(b.ready) }

// add keeps the rows of a frame.
func (b *buffer) add(f *frame) {
	handles := b.store.AddAll(b.carried.all(f))
	b.store.Recycle() // not earlier, or a store that each window empties would free its memory each time
	highest := slices.Max(handles)
	b.arrived.At(highest)
	for row, handle := range handles {
		b.queues.PushBack(f.meta[row].Part, handle)
		b.arrived[handle] = f.arrived[row]
	}
	for _, g := range b.assigned {
		b.windows[g].At(highest)
		windows := b.windows[g]
		for row, window := range f.windows[g] {
			windows[handles[row]] = window
		}
	}
	for _, a := range b.awaited {
		a.count(f)
	}
	for row, failure := range f.failures {
		if failure != "" {
			b.failures[handles[row]] = failure
		}
	}
}

// blocker returns what a row waits for, or else nil and what ended its wait.
func (b *buffer) blocker(handle int32) (_ *awaited, by seqNo) {
	for _, a := range b.awaited {
		completed := a.completedBy(b.windows[a.index][handle])
		if completed == 0 {
			return a, 0
		}
		by = max(by, completed)
	}
	return nil, by
}

// takeReady removes the rows of some partitions that wait no longer, in the order in which their waits ended.
func (b *buffer) takeReady(parts []int32) []release {
	b.ready = b.ready[:0]
	for _, part := range parts {
		var latest seqNo // a row also waits for those before it
		for b.queues.Len(part) > 0 {
			blocker, by := b.blocker(b.queues.First(part))
			if blocker != nil {
				break
			}
			latest = max(latest, by)
			handle := b.queues.PopFront(part)
			column.Extend(&b.ready, 1)[0] = release{by: latest, handle: handle, part: part}
		}
	}
	if len(parts) > 1 {
		slices.SortStableFunc(b.ready, func(x, y release) int { return cmp.Compare(x.by, y.by) })
	}
	return b.ready
}

// fill moves rows that were taken into a frame. causes has the Meta.Cause of each number after done.
func (b *buffer) fill(f *frame, rows []release, done seqNo, causes []int32) {
	f.reset()
	f.meta = f.meta[:0]
	b.handles = b.handles[:0]
	for _, r := range rows {
		cause := column.Meta{Part: r.part, Cause: causes[max(r.by-done-1, 0)]}
		f.meta = append(f.meta, b.store.Meta(r.handle, cause))
		f.arrived = append(f.arrived, b.arrived[r.handle])
		f.reached = append(f.reached, r.by)
		b.handles = append(b.handles, r.handle)
		b.store.Release(r.handle)
	}
	for i, col := range b.carried.columns {
		b.store.GatherColumn(&f.cols[col], i, b.handles)
	}
	for _, g := range b.assigned {
		windows := column.Extend(&f.windows[g], len(rows))
		for row, handle := range b.handles {
			windows[row] = b.windows[g][handle]
		}
	}
	for row := 0; len(b.failures) > 0 && row < len(rows); row++ {
		if failure, failed := b.failures[rows[row].handle]; failed {
			f.fail(row, failure)
			delete(b.failures, rows[row].handle)
		}
	}
}

// failures has, by handle, why a waiting row will be rejected instead of coming out. Few rows have any.
type failures map[int32]string

func (f failures) AppendItems(dst []string, handle int32) []string {
	if failure, failed := f[handle]; failed {
		return append(dst, failure)
	}
	return dst
}

func (f failures) AddItem(handle int32, failure string) { f[handle] = failure }
func (f failures) Clear(handle int32)                   { delete(f, handle) }

func (f failures) Bytes() int {
	const perItem = 40
	total := perItem * len(f)
	for _, failure := range f {
		total += len(failure)
	}
	return total
}

// awaited is a grouping whose windows a buffer waits for.
type awaited struct {
	*assigner
	owner string // the let column that waits, for messages
	// If rows can still be in an earlier buffer when their window closes, those that have come are counted.
	counts   bool
	arrivals state.Values[arrivals] // by window
}

type arrivals struct {
	rows   int64 `state:"rows"`
	latest seqNo `state:"-"` // when the last of them came
}

func newAwaited(of *assigner, owner string, level int, bufferID string) *awaited {
	a := &awaited{assigner: of, owner: owner, counts: of.assign.level < level}
	if a.counts {
		a.arrivals.Declare(of.slots.Scope(), "arrivals "+bufferID)
		of.states = append(of.states, a)
	}
	return a
}

func (a *awaited) reset(window int32) { *a.arrivals.At(window) = arrivals{} }

// count notes that the rows of a frame have come.
func (a *awaited) count(f *frame) {
	if !a.counts {
		return
	}
	for row, window := range f.windows[a.index] {
		come := a.arrivals.At(window)
		come.rows++
		come.latest = f.reached[row]
	}
}

// completedBy returns what made a window complete, or 0 if it is not.
func (a *awaited) completedBy(window int32) seqNo {
	w := &a.windows[window]
	if !a.counts || w.closed == 0 {
		return w.closed
	}
	if come := a.arrivals[window]; come.rows == w.rows {
		return max(w.closed, come.latest)
	}
	return 0
}
