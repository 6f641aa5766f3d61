package section

import (
	"cmp"
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/state"
	"github.com/freshet-sql/freshet/operators"
)

// table has the whole rows of a named section, for SQL and for joins. Such a section is in no partition.
type table struct {
	store   *column.Store
	handles state.Values[int32] // by key
	slots   []int32             // by handle: the inverse of handles
	indexes column.Indexes

	snapshot []*column.Batch // nil once a row has changed
	view     column.Batch    // scratch
}

func newTable(byKey, scope state.Scope, schema column.Schema) *table {
	rows := state.NewRows(scope, "table rows", schema)
	t := &table{store: &rows.Store}
	t.handles.Declare(byKey, "table row", state.RefersTo("value", rows.Scope()))
	scope.Derived(t)
	return t
}

// Bytes returns the memory of what is not declared.
func (t *table) Bytes() int {
	total := column.SliceBytes(t.slots) + t.indexes.Bytes()
	for _, b := range t.snapshot {
		total += b.HeapBytes()
	}
	return total
}

func (t *table) put(slot int32, rows *column.Batch, row int, isNew bool) {
	if !isNew {
		t.drop(slot)
	}
	handle := t.store.Add(rows, row)
	t.keep(slot, handle)
}

func (t *table) keep(slot, handle int32) {
	*t.handles.At(slot) = handle
	*column.At(&t.slots, handle) = slot
	t.indexes.Add(0, handle)
	t.snapshot = nil
}

func (t *table) drop(slot int32) {
	t.indexes.Remove(t.handles[slot])
	t.store.Release(t.handles[slot])
	t.store.Recycle()
	t.snapshot = nil
}

// Store implements operators.Holder.
func (s *section) Store() *column.Store { return s.table.store }

// Equal implements operators.Holder. Rows come in the order of their keys' first arrival.
func (s *section) Equal(dst []int32, _ int32, columns []int, keys *column.Batch, row int) []int32 {
	if len(columns) == 0 {
		return s.appendHandles(dst)
	}
	start := len(dst)
	dst = s.index(columns).AppendEqual(dst, 0, keys, row)
	placeOf := func(handle int32) int64 { return s.states[s.table.slots[handle]].place }
	slices.SortFunc(dst[start:], func(a, b int32) int { return cmp.Compare(placeOf(a), placeOf(b)) })
	return dst
}

func (s *section) appendHandles(dst []int32) []int32 {
	for slot := range s.keys.In(0) {
		dst = append(dst, s.table.handles[slot])
	}
	return dst
}

// index returns an index on the columns, which is kept from its first use on.
func (s *section) index(columns []int) *column.Index {
	return s.table.indexes.On(s.table.store, columns, func(index *column.Index) {
		for _, handle := range s.appendHandles(nil) {
			index.Add(0, handle)
		}
	})
}

// Snapshot implements operators.Relation.
func (s *section) Snapshot() []*column.Batch {
	t := s.table
	if t.snapshot == nil {
		for handles := range slices.Chunk(s.appendHandles(nil), column.BatchRows) {
			t.snapshot = append(t.snapshot, operators.CopyRows(s.Input, t.store, handles))
		}
	}
	return t.snapshot
}
