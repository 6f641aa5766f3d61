package section

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/operators"
)

// table has the whole rows of a named section, for SQL and for joins. Such a section is in no partition.
type table struct {
	store   *column.Store
	handles []int32 // by key
	slots   []int32 // by handle
	indexes column.Indexes

	snapshot []*column.Batch // nil once a row has changed
	view     column.Batch    // scratch
}

func (t *table) put(slot int32, rows *column.Batch, row int, isNew bool) {
	if !isNew {
		t.drop(slot)
	}
	t.keep(slot, t.store.Add(rows, row))
}

func (t *table) keep(slot, handle int32) {
	*column.At(&t.handles, slot), *column.At(&t.slots, handle), t.snapshot = handle, slot, nil
	t.indexes.Add(0, handle)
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
	t, start := s.table, len(dst)
	dst = s.index(columns).AppendEqual(dst, 0, keys, row)
	found := dst[start:]
	for i, handle := range found {
		found[i] = t.slots[handle]
	}
	s.sortByPlace(found)
	for i, slot := range found {
		found[i] = t.handles[slot]
	}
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
