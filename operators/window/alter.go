package window

import "github.com/freshet-sql/freshet/internal/data/column"

// TakesBack reports whether the rows that the window holds have been handed on, and will be taken back.
func (d *Definition) TakesBack() bool {
	_, isDelay := d.rule.(delayRule)
	return !isDelay && d.Emits.Has(column.Current) && (d.Emits.Has(column.Expired) || d.Emits.Has(column.Reset))
}

// Adjust has the policy look at once for rows that a smaller size makes due.
func (w *Window) Adjust() {
	for part := range w.ctx.Partitions() {
		if w.held.Len(part) > 0 {
			w.ctx.Wake(part, w.ctx.Now())
		}
	}
}

// Replay emits the held rows again.
func (w *Window) Replay() {
	for part := range w.ctx.Partitions() {
		w.turnTo(part)
		for handle := range w.each {
			w.current(handle)
			w.endStep()
		}
	}
	w.emit()
}

// gatherStored fills the output of a window that keeps only some columns. The others are null.
func (w *Window) gatherStored() {
	s := &w.steps
	for place, col := range w.stored {
		w.store.GatherColumn(&s.out.Cols[col], place, s.handles)
	}
	for col := range s.out.Cols {
		v := &s.out.Cols[col]
		v.Repeat(column.NullOf(v.Type), len(s.handles)-v.Len())
	}
}
