package table

import (
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/state"
	"github.com/freshet-sql/freshet/operators"
)

// A table that a view reads emits its changes after each write: a deleted row as expired,
// an inserted one as current, and an updated one as both, under one id.

// noteChange adds a held row, as it is now, to the changes that are to be emitted.
func (t *Table) noteChange(handle int32, kind column.Kind) {
	if !operators.HasReaders(t.ctx) {
		return
	}
	if t.changes == nil {
		t.changes = column.NewBatch(t.def.Schema)
	}
	for col := range t.changes.Cols {
		t.changes.Cols[col].Append(t.store.Value(handle, col))
	}
	t.changes.Meta = append(t.changes.Meta, column.Meta{Stamp: t.store.Stamp(handle), ID: t.store.ID(handle), Kind: kind})
}

func (t *Table) emitChanges() {
	changes := t.changes
	if changes == nil {
		return
	}
	t.changes = nil
	t.ctx.Emit(changes)
	if changes.Len() <= column.BatchRows {
		changes.Reset()
		t.changes = changes
	}
}

// RetractAll tells the views that read the table that it has no more rows. It is for a table that is about to be replaced.
func (t *Table) RetractAll() {
	if !operators.HasReaders(t.ctx) {
		return
	}
	for _, handle := range t.Scan(nil) {
		t.noteChange(handle, column.Expired)
	}
	t.emitChanges()
}

// Append adds rows without checking any constraint. Their handles are valid until the next write.
func (t *Table) Append(b *column.Batch) []int32 {
	handles := t.store.AddAll(b)
	for _, handle := range handles {
		t.enter(handle)
		t.noteChange(handle, column.Current)
	}
	return handles
}

// RowScope is for state that is kept by the handle of a row.
func (t *Table) RowScope() state.Scope { return t.store.Scope() }
