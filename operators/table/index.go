package table

import (
	"cmp"
	"math"
	"slices"

	"github.com/tidwall/btree"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/operators"
)

// Equal appends the rows that have, in the given columns, the values that a row
// of keys has in its first columns. A table is shared by all partitions.
func (t *Table) Equal(dst []int32, _ int32, columns []int, keys *column.Batch, row int) []int32 {
	if len(columns) == 0 {
		return t.Scan(dst)
	}
	start := len(dst)
	dst = t.hashIndex(columns).AppendEqual(dst, 0, keys, row)
	t.sortByPlace(dst[start:])
	return dst
}

// Between appends the rows whose cell in a column is from low to high, both
// included. A null bound is no bound, and a null cell is in no range.
func (t *Table) Between(dst []int32, col int, low, high column.Value) []int32 {
	start := len(dst)
	dst = sample{t, math.MaxInt32}.Between(dst, col, low, high)
	t.sortByPlace(dst[start:])
	return dst
}

// Sample returns the table with lookups that give up to limit of their rows, in any order.
func (t *Table) Sample(limit int) operators.Holder { return sample{t, limit} }

type sample struct {
	*Table
	limit int
}

func (t sample) Equal(dst []int32, _ int32, columns []int, keys *column.Batch, row int) []int32 {
	start := len(dst)
	if len(columns) > 0 {
		index := t.hashIndex(columns)
		for handle := index.Find(0, keys, column.Sequence(len(columns)), row); handle != column.NoRow &&
			len(dst)-start < t.limit; handle = index.Next(handle) {
			dst = append(dst, handle)
		}
		return dst
	}
	for i := 0; i < len(t.order) && len(dst)-start < t.limit; i++ {
		dst = appendLive(dst, t.order[i:i+1])
	}
	return dst
}

func (t sample) Between(dst []int32, col int, low, high column.Value) []int32 {
	index := t.sortedIndex(col)
	start := len(dst)
	visit := func(handle int32) bool {
		cell := t.store.Value(handle, col)
		if cell.Null || column.Compare(cell, high) > 0 {
			return false
		}
		dst = append(dst, handle)
		return len(dst)-start < t.limit
	}
	if low.Null {
		index.tree.Scan(visit)
	} else {
		index.sought = low
		index.tree.Ascend(column.NoRow, visit)
	}
	return dst
}

func (t *Table) sortByPlace(handles []int32) {
	if len(handles) > 1 {
		slices.SortFunc(handles, func(a, b int32) int { return cmp.Compare(t.places[a], t.places[b]) })
	}
}

func (t *Table) hashIndex(columns []int) *column.Index {
	return t.hashed.On(t.store, columns, func(index *column.Index) {
		for _, handle := range t.Scan(nil) {
			index.Add(0, handle)
		}
	})
}

// sortedIndex orders handles by one cell, and then by place.
type sortedIndex struct {
	col    int
	tree   *btree.BTreeG[int32]
	sought column.Value // the cell of NoRow, which sorts before the rows that equal it
}

func (t *Table) findSorted(col int) *sortedIndex {
	for _, index := range t.sorted {
		if index.col == col {
			return index
		}
	}
	return nil
}

func (t *Table) sortedIndex(col int) *sortedIndex {
	if index := t.findSorted(col); index != nil {
		return index
	}
	index := &sortedIndex{col: col}
	entry := func(handle int32) (cell column.Value, place int32) {
		if handle == column.NoRow {
			return index.sought, -1
		}
		return t.store.Value(handle, col), t.places[handle]
	}
	index.tree = btree.NewBTreeGOptions(func(a, b int32) bool {
		cellA, placeA := entry(a)
		cellB, placeB := entry(b)
		order := column.Compare(cellA, cellB)
		return order < 0 || order == 0 && placeA < placeB
	}, btree.Options{NoLocks: true})
	for _, handle := range t.Scan(nil) {
		index.tree.Set(handle)
	}
	t.sorted = append(t.sorted, index)
	return index
}
