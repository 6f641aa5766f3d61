package section

import (
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/state"
)

// hold has the rows that wait outside the section while its time still lacks keys.
// All those of one partition have the same time, which is later than the section's.
type hold struct {
	rows  *state.Rows  // as evaluated
	lists state.Lists  // by partition: its rows, oldest first
	keys  *column.Keys // the different keys of those

	released *column.Batch // scratch
}

func (h *hold) declare(byPartition state.Scope, schema column.Schema, keyTypes []column.Type) {
	h.rows = state.NewRows(byPartition, "held rows", schema)
	h.lists.Declare(byPartition, "held", h.rows.Scope())
	h.keys = column.NewKeys(keyTypes)
	byPartition.Derived(h.keys)
	h.released = column.NewBatch(schema)
}

// add holds a row, and reports whether it is the first with its key.
func (h *hold) add(in *column.Batch, row int, keyColumns []int) (isNewKey bool) {
	handle := h.rows.Add(in, row)
	h.lists.PushBack(in.Meta[row].Part, handle)
	keysBefore := h.keys.Len()
	h.keys.Slot(in, keyColumns, row)
	return h.keys.Len() > keysBefore
}

func (h *hold) has(part int32) bool { return h.lists.Len(part) > 0 }

func (h *hold) clear(part int32) {
	h.rows.ReleaseList(&h.lists.Lists, part)
	h.rows.Recycle()
	for slot := range h.keys.In(part) {
		h.keys.Delete(slot)
	}
}

// copyOut returns the rows of the partition of cause, until the next call.
func (h *hold) copyOut(cause column.Meta) *column.Batch {
	handles := h.lists.AppendTo(nil, cause.Part)
	h.released.Reset()
	h.rows.Gather(h.released.Cols, handles)
	for _, handle := range handles {
		h.released.Meta = append(h.released.Meta, h.rows.Meta(handle, cause))
	}
	return h.released
}
