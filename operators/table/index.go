package table

import (
	"cmp"
	"math"
	"slices"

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

// fewRows is how many rows of one key are cheaper to sort for a lookup than to keep sorted.
const fewRows = 8

// Latest appends up to limit of the rows that Equal finds, the last first. If time is a column and
// not negative, the rows with the greatest value in it come first, and those with none are left out.
func (t *Table) Latest(dst []int32, columns []int, time int, keys *column.Batch, row, limit int) []int32 {
	start := len(dst)
	if len(columns) > 0 {
		dst = sample{t, fewRows + 1}.Equal(dst, 0, columns, keys, row)
		if len(dst)-start <= fewRows {
			found := t.sortLatestFirst(dst[start:], time)
			return dst[:start+min(len(found), limit)]
		}
	}
	t.sortColumns = append(t.sortColumns[:0], columns...)
	if time >= 0 {
		t.sortColumns = append(t.sortColumns, time)
	}
	return t.sortedIndex(t.sortColumns).appendLast(dst[:start], keys, len(columns), row, limit)
}

func (t *Table) sortLatestFirst(handles []int32, time int) []int32 {
	t.sortByPlace(handles)
	if time >= 0 {
		handles = slices.DeleteFunc(handles, func(handle int32) bool { return t.store.IsNull(handle, time) })
		slices.SortStableFunc(handles, func(a, b int32) int { return cmp.Compare(t.store.Word(a, time), t.store.Word(b, time)) })
	}
	slices.Reverse(handles)
	return handles
}

// Sample returns the table with lookups that give up to limit of their rows, in any order.
func (t *Table) Sample(limit int) operators.Holder { return sample{t, limit} }

type sample struct {
	*Table
	limit int
}

func (t sample) Equal(dst []int32, _ int32, columns []int, keys *column.Batch, row int) []int32 {
	start := len(dst)
	if len(columns) == 0 {
		for place := 0; place < len(t.order) && len(dst)-start < t.limit; place++ {
			dst = appendLive(dst, t.order[place:place+1])
		}
		return dst
	}
	index := t.hashIndex(columns)
	handle := index.First(0, keys, row)
	for handle != column.NoRow && len(dst)-start < t.limit {
		dst = append(dst, handle)
		handle = index.Next(handle)
	}
	return dst
}

func (t sample) Between(dst []int32, col int, low, high column.Value) []int32 {
	return t.sortedIndex([]int{col}).appendBetween(dst, low, high, t.limit)
}

func (t *Table) sortByPlace(handles []int32) {
	if len(handles) > 1 {
		slices.SortFunc(handles, func(a, b int32) int { return cmp.Compare(t.places[a], t.places[b]) })
	}
}

// hashIndex returns the index on some columns, which is built when it is first asked for.
func (t *Table) hashIndex(columns []int) *column.Index {
	return t.hashed.On(&t.store.Store, columns, func(index *column.Index) {
		for _, handle := range t.Scan(nil) {
			index.Add(0, handle)
		}
	})
}

// sortedIndex is like hashIndex.
func (t *Table) sortedIndex(columns []int) *sortedIndex {
	for _, index := range t.sorted {
		if slices.Equal(index.columns, columns) {
			return index
		}
	}
	index := newSortedIndex(t, slices.Clone(columns))
	t.sorted = append(t.sorted, index)
	return index
}
