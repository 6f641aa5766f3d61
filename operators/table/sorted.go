package table

import (
	"math"

	"github.com/tidwall/btree"

	"github.com/freshet-sql/freshet/internal/data/column"
)

// sortedIndex orders all rows of a table by some columns, nulls last, and then by place. The tree
// holds only handles, so a row must leave it before one of those cells changes.
type sortedIndex struct {
	table   *Table
	columns []int
	tree    *btree.BTreeG[int32]

	// A search starts from a row that is not in the table. Its handle is soughtRow.
	sought      []column.Value
	soughtPlace int32
}

const soughtRow = column.NoRow

// The places that put the sought row before or after the rows that equal it.
const (
	beforeEqualRows = -1
	afterEqualRows  = math.MaxInt32
)

func newSortedIndex(t *Table, columns []int) *sortedIndex {
	x := &sortedIndex{table: t, columns: columns, sought: make([]column.Value, len(columns))}
	x.tree = btree.NewBTreeGOptions(x.less, btree.Options{NoLocks: true})
	for _, handle := range t.Scan(nil) {
		x.tree.Set(handle)
	}
	return x
}

func (x *sortedIndex) less(a, b int32) bool {
	for i := range x.columns {
		if order := column.Compare(x.cell(a, i), x.cell(b, i)); order != 0 {
			return order < 0
		}
	}
	return x.place(a) < x.place(b)
}

func (x *sortedIndex) cell(handle int32, i int) column.Value {
	if handle == soughtRow {
		return x.sought[i]
	}
	return x.table.store.Value(handle, x.columns[i])
}

func (x *sortedIndex) place(handle int32) int32 {
	if handle == soughtRow {
		return x.soughtPlace
	}
	return x.table.places[handle]
}

// appendBetween appends up to limit rows whose cell is from low to high, in an index of one column.
func (x *sortedIndex) appendBetween(dst []int32, low, high column.Value, limit int) []int32 {
	start := len(dst)
	visit := func(handle int32) bool {
		cell := x.cell(handle, 0)
		if cell.Null || column.Compare(cell, high) > 0 {
			return false
		}
		dst = append(dst, handle)
		return len(dst)-start < limit
	}
	if low.Null {
		x.tree.Scan(visit)
		return dst
	}
	x.sought[0] = low
	x.soughtPlace = beforeEqualRows
	x.tree.Ascend(soughtRow, visit)
	return dst
}

// appendLast appends, from the back, up to limit rows that begin with the first width cells of a
// row of keys. The index may have one more column, and then the rows with a null there are left out.
func (x *sortedIndex) appendLast(dst []int32, keys *column.Batch, width, row, limit int) []int32 {
	for i := range width {
		x.sought[i] = keys.Cols[i].Value(row)
	}
	x.soughtPlace = afterEqualRows
	if width < len(x.columns) {
		x.sought[width] = column.Value{Null: true}
		x.soughtPlace = beforeEqualRows
	}
	start := len(dst)
	x.tree.Descend(soughtRow, func(handle int32) bool {
		for i := range width {
			if column.Compare(x.cell(handle, i), x.sought[i]) != 0 {
				return false
			}
		}
		dst = append(dst, handle)
		return len(dst)-start < limit
	})
	return dst
}
