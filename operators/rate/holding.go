package rate

import (
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/operators"
)

// holding is every rate that keeps rows for later.
type holding struct {
	Definition
	ctx   operators.Context
	store *column.Store
	held  column.Lists  // by partition
	index *column.Index // by Key; nil for All
	// progress has, by partition, the rows since the last release, or for a rate
	// in time the next tick. That falls behind while nothing is held.
	progress []int64

	out     *column.Batch
	handles []int32 // of the rows of out
}

func (h *holding) repeats() bool { return h.Mode >= Latest }

func (h *holding) Start(part int32) {
	if h.Every > 0 {
		*column.At(&h.progress, part) = h.ctx.Now()
	}
}

func (h *holding) Push(_ int, b *column.Batch) {
	for row, meta := range b.Meta {
		progress := column.At(&h.progress, meta.Part)
		if h.Every > 0 && h.held.Len(meta.Part) == 0 {
			h.wakeForTick(meta.Part)
		}
		h.take(b, row)
		if h.Events == 0 {
			continue
		}
		if *progress++; *progress == h.Events {
			*progress = 0
			h.release(meta)
		}
	}
	h.emit()
}

func (h *holding) wakeForTick(part int32) {
	h.progress[part] = operators.NextTick(h.progress[part], h.Every, h.ctx.Now())
	h.ctx.Wake(part, h.progress[part])
}

func (h *holding) take(b *column.Batch, row int) {
	part, earlier := b.Meta[row].Part, column.NoRow
	if h.index != nil {
		earlier = h.index.Find(part, b, h.Key, row)
	}
	leaves := h.Mode == Rows && b.Meta[row].Kind == column.Expired ||
		h.Mode == Groups && !b.Cols[len(b.Cols)-1].Value(row).True()
	switch {
	case leaves && earlier != column.NoRow:
		h.drop(part, earlier)
	case leaves:
	case earlier != column.NoRow && h.Mode != Rows:
		h.store.Replace(earlier, b, row)
	default:
		h.hold(part, h.store.Add(b, row))
	}
}

func (h *holding) hold(part, handle int32) {
	h.held.PushBack(part, handle)
	if h.index != nil {
		h.index.Add(part, handle)
	}
}

func (h *holding) drop(part, handle int32) {
	h.held.Remove(part, handle)
	if h.index != nil {
		h.index.Remove(handle)
	}
	h.store.Release(handle)
}

func (h *holding) dropAll(part int32) {
	for h.held.Len(part) > 0 {
		h.drop(part, h.held.First(part))
	}
}

func (h *holding) Timer(part int32) {
	h.release(h.ctx.Origin(part))
	if h.held.Len(part) > 0 {
		h.wakeForTick(part)
	}
	h.emit()
}

// release lets out the rows of the partition of cause.
func (h *holding) release(cause column.Meta) {
	start := len(h.handles)
	h.handles = h.held.AppendTo(h.handles, cause.Part)
	for _, handle := range h.handles[start:] {
		h.out.Meta = append(h.out.Meta, h.store.Meta(handle, cause))
	}
	if !h.repeats() {
		h.dropAll(cause.Part)
	}
}

func (h *holding) emit() {
	for col := range h.out.Cols {
		h.store.GatherColumn(&h.out.Cols[col], col, h.handles)
	}
	h.ctx.Emit(h.out)
	h.out.Reset()
	h.handles = h.handles[:0]
	h.store.Recycle()
}

func (h *holding) Forget(part int32) {
	for handle := h.held.First(part); handle != column.NoRow && !h.repeats(); handle = h.held.Next(handle) {
		h.ctx.Reject(operators.Rejection{Reason: operators.Unmatched, Detail: "the output rate still held it when its partition was purged",
			Schema: h.Input[:h.Width], Row: operators.HeldRow(h.store, handle)})
	}
	h.dropAll(part)
	h.store.Recycle()
	*column.At(&h.progress, part) = 0
}

func (h *holding) Report() operators.Status {
	status := operators.Status{Rows: h.store.Len(), Bytes: h.store.Bytes() + h.held.Bytes()}
	if h.index != nil {
		status.Bytes += h.index.Bytes()
	}
	if h.Events > 0 {
		status.AddWaiting(h.ctx, h.store, &h.held, "more rows")
	} else if !h.repeats() {
		status.AddWaiting(h.ctx, h.store, &h.held, "the clock")
	}
	return status
}

func (h *holding) Save(e *column.Encoder) {
	operators.SavePartitions(h.ctx, e, func(part int32) {
		e.Int(*column.At(&h.progress, part))
		h.store.SaveList(e, &h.held, part)
	})
}

func (h *holding) Load(d *column.Decoder) {
	operators.LoadPartitions(d, func(part int32) {
		*column.At(&h.progress, part) = d.Int()
		h.store.LoadEach(d, func(handle int32) { h.hold(part, handle) })
	})
}
