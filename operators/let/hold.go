package let

import (
	"cmp"
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
)

// hold keeps rows, in order of arrival within each partition, until their windows
// have closed and all rows of those windows have got this far.
type hold struct {
	awaited []*awaited
	cut     []int // the groupings that have given its rows a window
	carried view
	micros  int // the place of the time among the carried columns, or -1

	store    *column.Store
	queues   column.Lists // by partition
	windows  [][]int32    // by grouping and handle
	arrived  []event      // by handle
	failures map[int32]string

	ready   []release // scratch
	handles []int32   // scratch
}

type release struct {
	by           event
	handle, part int32
}

// awaited is a grouping whose windows a hold waits for.
type awaited struct {
	*cutter
	owner string
	// If rows can be in an earlier hold when their window closes, they are counted by window.
	counts  bool
	tallies []tally
}

type tally struct {
	rows   int64
	latest event
}

func (a *awaited) reset(window int32) { *column.At(&a.tallies, window) = tally{} }
func (a *awaited) bytes() int         { return 16 * len(a.tallies) }

func (a *awaited) save(e *column.Encoder, window int32) { e.Int(column.At(&a.tallies, window).rows) }
func (a *awaited) load(d *column.Decoder, window int32) { column.At(&a.tallies, window).rows = d.Int() }

// completed returns the event that made a window whole, or 0.
func (a *awaited) completed(window int32) event {
	w := &a.windows[window]
	if !a.counts || w.closed == 0 {
		return w.closed
	}
	if t := a.tallies[window]; t.rows == w.rows {
		return max(w.closed, t.latest)
	}
	return 0
}

func (o *operator) newHold(level int) *hold {
	s := &o.levels[level]
	schema := make(column.Schema, len(s.carries))
	for i, col := range s.carries {
		schema[i].Type = o.columns[col].Type
	}
	h := &hold{carried: view{columns: s.carries}, micros: slices.Index(s.carries, o.micros()), store: column.NewStore(schema),
		windows: make([][]int32, len(o.cutters)), failures: map[int32]string{}}
	for _, c := range o.cutters {
		if c.cut.level <= level {
			h.cut = append(h.cut, c.index)
		}
	}
	for _, n := range s.waits {
		a := &awaited{cutter: o.cutters[n.waits.index], owner: n.owner, counts: n.waits.cut.level < level}
		if h.awaited = append(h.awaited, a); a.counts {
			a.states = append(a.states, a)
		}
	}
	return h
}

func (h *hold) add(f *frame) {
	handles := h.store.AddAll(h.carried.all(f))
	h.store.Recycle() // not earlier, or a store that each window empties would free its memory each time
	highest := slices.Max(handles)
	column.At(&h.arrived, highest)
	for row, handle := range handles {
		h.queues.PushBack(f.meta[row].Part, handle)
		h.arrived[handle] = f.arrived[row]
	}
	for _, g := range h.cut {
		column.At(&h.windows[g], highest)
		windows := h.windows[g]
		for row, window := range f.windows[g] {
			windows[handles[row]] = window
		}
	}
	for _, a := range h.awaited {
		for row := 0; a.counts && row < len(handles); row++ {
			t := column.At(&a.tallies, f.windows[a.index][row])
			t.rows, t.latest = t.rows+1, f.reached[row]
		}
	}
	for row, failure := range f.failures {
		if failure != "" {
			h.failures[handles[row]] = failure
		}
	}
}

// blocker returns what a row waits for, or else the event that ended its wait.
func (h *hold) blocker(handle int32) (_ *awaited, by event) {
	for _, a := range h.awaited {
		completed := a.completed(h.windows[a.index][handle])
		if completed == 0 {
			return a, 0
		}
		by = max(by, completed)
	}
	return nil, by
}

// take removes the rows of some partitions that wait no longer, in the order of their events.
func (h *hold) take(parts []int32) []release {
	h.ready = h.ready[:0]
	for _, part := range parts {
		var latest event
		for h.queues.Len(part) > 0 {
			blocker, by := h.blocker(h.queues.First(part))
			if blocker != nil {
				break
			}
			latest = max(latest, by)
			column.Extend(&h.ready, 1)[0] = release{latest, h.queues.PopFront(part), part}
		}
	}
	if len(parts) > 1 {
		slices.SortStableFunc(h.ready, func(a, b release) int { return cmp.Compare(a.by, b.by) })
	}
	return h.ready
}

// fill puts rows that were taken into a frame. causes has the Meta.Cause of each event after past.
func (h *hold) fill(f *frame, rows []release, past event, causes []int32) {
	f.reset()
	f.meta, h.handles = f.meta[:0], h.handles[:0]
	for _, r := range rows {
		h.handles = append(h.handles, r.handle)
		f.meta = append(f.meta, h.store.Meta(r.handle, column.Meta{Part: r.part, Cause: causes[max(r.by-past-1, 0)]}))
		f.arrived, f.reached = append(f.arrived, h.arrived[r.handle]), append(f.reached, r.by)
		h.store.Release(r.handle)
	}
	for i, col := range h.carried.columns {
		h.store.GatherColumn(&f.cols[col], i, h.handles)
	}
	for _, g := range h.cut {
		windows := column.Extend(&f.windows[g], len(rows))
		for row, handle := range h.handles {
			windows[row] = h.windows[g][handle]
		}
	}
	for row := 0; len(h.failures) > 0 && row < len(rows); row++ {
		if failure, failed := h.failures[rows[row].handle]; failed {
			f.fail(row, failure)
			delete(h.failures, rows[row].handle)
		}
	}
}

func (h *hold) bytes() int {
	return h.store.Bytes() + h.queues.Bytes() + (8+4*len(h.cut))*h.store.Len()
}
