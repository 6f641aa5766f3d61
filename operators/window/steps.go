package window

import "github.com/freshet-sql/freshet/internal/data/column"

// steps collects a window's output: a Meta in out and a handle for each row. Cells are gathered
// only when it is emitted. The rows of a step share a Meta.Step, which is 0 for a step of one row.
type steps struct {
	out     *column.Batch
	handles []int32
	start   int    // the first row of the open step
	count   uint32 // of the steps in out that have several rows
}

// current hands a row on with its own stamp.
func (w *Window) current(handle int32) { w.handOn(handle, column.Current, w.store.Stamp(handle)) }

// expired hands a row on with the stamp of the clock.
func (w *Window) expired(handle int32) { w.handOn(handle, column.Expired, w.now) }

// reset clears the reader's aggregates. Its cells mean nothing, but taking
// them from a row keeps nulls, and their slower paths, out of the batch.
func (w *Window) reset(handle int32) { w.handOn(handle, column.Reset, w.now) }

func (w *Window) handOn(handle int32, kind column.Kind, stamp int64) {
	if !w.def.Emits.Has(kind) {
		return
	}
	s := &w.steps
	s.handles = append(s.handles, handle)
	// The fields are written in place: copying in a whole Meta that was just built stalls the processor.
	s.out.Meta = append(s.out.Meta, column.Meta{})
	meta := &s.out.Meta[len(s.out.Meta)-1]
	meta.Stamp = stamp
	meta.Part = w.part
	meta.Cause = w.cause
	meta.Step = s.count + 1
	meta.Kind = kind
}

// endStep closes the open step, and emits the output if it has become a full batch.
func (w *Window) endStep() {
	s := &w.steps
	switch len(s.handles) - s.start {
	case 0:
		return
	case 1:
		s.out.Meta[s.start].Step = 0
	default:
		s.count++
	}
	s.start = len(s.handles)
	if s.start >= column.BatchRows {
		w.emit()
	}
}

func (w *Window) emit() {
	s := &w.steps
	if len(s.handles) == 0 {
		return
	}
	// Old rows are rarely in the cache. Reading them in one tight loop lets the waits overlap.
	for i, handle := range s.handles {
		s.out.Meta[i].ID = w.store.ID(handle)
	}
	if len(w.stored) == len(s.out.Cols) {
		w.store.Gather(s.out.Cols, s.handles)
	} else {
		w.gatherStored()
	}
	w.ctx.Emit(s.out)
	s.out.Reset()
	s.handles = s.handles[:0]
	s.start = 0
	s.count = 0
}
