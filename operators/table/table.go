// Package table holds rows that queries and statements look up and change.
//
// A table keeps its rows in the order of insertion, and an update leaves a row in
// its place. Every lookup gives rows in that order too, so an index changes how
// fast an answer comes and never the answer. That lets indexes be built when
// they are first used and be left out of the saved state.
//
// This package is part of the engine. Programs use the root package, freshet.
package table

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/operators"
)

// Definition describes a table. Its lists hold numbers of columns.
type Definition struct {
	Name       string
	Schema     column.Schema
	PrimaryKey []int
	NotNull    []int // beside those of the primary key
}

// New returns an empty *Table.
func (d Definition) New(ctx operators.Context) (operators.Operator, error) {
	t := &Table{def: d, ctx: ctx, store: column.NewStore(d.Schema)}
	if len(d.PrimaryKey) > 0 {
		t.primary = t.hashIndex(d.PrimaryKey)
	}
	return t, nil
}

// Table is the operator of a table. A handle names a row until that row is deleted.
type Table struct {
	def   Definition
	ctx   operators.Context
	store *column.Store

	order  []int32         // handles by place, NoRow where a row was deleted
	places []int32         // by handle
	pages  []*column.Batch // the last snapshot of each BatchRows places, nil if they changed

	primary *column.Index // also among hashed
	hashed  column.Indexes
	sorted  []*sortedIndex

	leaving []bool // scratch, by handle
}

// Store returns the rows, to be read by handle and never changed.
func (t *Table) Store() *column.Store { return t.store }

// Scan appends the handle of every row to dst, in the order of Snapshot.
func (t *Table) Scan(dst []int32) []int32 { return appendLive(dst, t.order) }

func appendLive(dst, order []int32) []int32 {
	for _, handle := range order {
		if handle != column.NoRow {
			dst = append(dst, handle)
		}
	}
	return dst
}

// FindKey returns the row whose primary key is that of a row of b, or NoRow.
// The batch has the table's columns.
func (t *Table) FindKey(b *column.Batch, row int) int32 {
	if t.primary == nil {
		return column.NoRow
	}
	return t.primary.Find(0, b, t.def.PrimaryKey, row)
}

// Push inserts rows, and rejects those that break a constraint.
func (t *Table) Push(_ int, b *column.Batch) { t.insertEach(t.ctx, b) }

func (t *Table) insertEach(writer operators.Context, b *column.Batch) {
	for row := range b.Len() {
		if broken := t.tryInsert(b, row); broken != nil {
			writer.Reject(broken.rejection(t.def.Schema, b, row))
		}
	}
}

func (t *Table) tryInsert(b *column.Batch, row int) *violation {
	if broken := t.checkNulls(b, row); broken != nil {
		return broken
	}
	if t.FindKey(b, row) != column.NoRow {
		return t.duplicate(b, row)
	}
	t.enter(t.store.Add(b, row))
	return nil
}

// enter puts a row of the store at the end of the table.
func (t *Table) enter(handle int32) {
	*column.At(&t.places, handle) = int32(len(t.order))
	t.order = append(t.order, handle)
	t.touch(handle)
	t.hashed.Add(0, handle)
	for _, index := range t.sorted {
		index.tree.Set(handle)
	}
}

func (t *Table) remove(handle int32) {
	t.hashed.Remove(handle)
	for _, index := range t.sorted {
		index.tree.Delete(handle)
	}
	t.touch(handle)
	t.order[t.places[handle]] = column.NoRow
	t.store.Release(handle)
}

// replace overwrites a row, and moves it only in the indexes whose columns change.
func (t *Table) replace(handle int32, b *column.Batch, row int) {
	for col := range b.Cols {
		value := b.Cols[col].Value(row)
		if value == t.store.Value(handle, col) {
			continue
		}
		sorted := t.findSorted(col)
		if sorted != nil {
			sorted.tree.Delete(handle)
		}
		t.store.Set(handle, col, value)
		if sorted != nil {
			sorted.tree.Set(handle)
		}
		for _, index := range t.hashed {
			if slices.Contains(index.Columns, col) {
				index.Remove(handle)
				index.Add(0, handle)
			}
		}
		t.touch(handle)
	}
}

func (t *Table) touch(handle int32) { *column.At(&t.pages, t.places[handle]/column.BatchRows) = nil }

// compact closes the gaps once they outnumber the rows. Sorted indexes stay
// valid, since places keep their order.
func (t *Table) compact() {
	t.store.Recycle()
	if len(t.order) <= 2*t.store.Len() {
		return
	}
	t.order = appendLive(t.order[:0], t.order)
	for place, handle := range t.order {
		t.places[handle] = int32(place)
	}
	clear(t.pages)
	t.pages = t.pages[:(len(t.order)+column.BatchRows-1)/column.BatchRows]
}

// Snapshot returns the rows. It copies only the pages that changed since the last call.
func (t *Table) Snapshot() []*column.Batch {
	var batches []*column.Batch
	var handles []int32
	for i, page := range t.pages {
		if page == nil {
			start := i * column.BatchRows
			handles = appendLive(handles[:0], t.order[start:min(start+column.BatchRows, len(t.order))])
			page = operators.CopyRows(t.def.Schema, t.store, handles)
			t.pages[i] = page
		}
		if page.Len() > 0 {
			batches = append(batches, page)
		}
	}
	return batches
}

// Report gives the size of the table and its indexes.
func (t *Table) Report() operators.Status {
	bytes := t.store.Bytes() + 4*(len(t.order)+len(t.places)) + 8*t.store.Len()*len(t.sorted) + t.hashed.Bytes()
	return operators.Status{Rows: t.store.Len(), Bytes: bytes}
}

// Save writes the rows in order.
func (t *Table) Save(e *column.Encoder) {
	e.Count(t.store.Len())
	for _, handle := range t.order {
		if handle != column.NoRow {
			t.store.Save(e, handle)
		}
	}
}

// Load reads what Save wrote.
func (t *Table) Load(d *column.Decoder) { t.store.LoadEach(d, t.enter) }
