package window

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/state"
	"github.com/freshet-sql/freshet/operators"
)

// Store returns the rows that Equal refers to.
func (w *Window) Store() *column.Store { return &w.store.Store }

// Equal looks rows up as an [operators.Holder]. An index is built when it is first needed.
func (w *Window) Equal(dst []int32, part int32, columns []int, keys *column.Batch, row int) []int32 {
	if len(columns) == 0 {
		return w.held.AppendTo(dst, part)
	}
	return w.index(columns).AppendEqual(dst, part, keys, row)
}

// index returns an index of the held rows, which hold and drop keep up to date.
func (w *Window) index(columns []int) *column.Index {
	return w.indexes.On(w.Store(), columns, func(index *column.Index) { w.indexRows(&w.held, column.Indexes{index}) })
}

// indexRows enters the rows of each partition's list into empty indexes.
func (w *Window) indexRows(rows *state.Lists, indexes column.Indexes) {
	if w.store.Len() == 0 || len(indexes) == 0 {
		return // as in a new operator, which cannot ask for its partitions yet
	}
	for part := range w.ctx.Partitions() {
		for handle := rows.First(part); handle != column.NoRow; handle = rows.Next(handle) {
			indexes.Add(part, handle)
		}
	}
}

// Snapshot returns the content of a named window.
func (w *Window) Snapshot() []*column.Batch {
	if w.snapshot == nil {
		for handles := range slices.Chunk(w.held.AppendTo(nil, 0), column.BatchRows) {
			w.snapshot = append(w.snapshot, operators.CopyRows(w.def.Schema, w.Store(), handles))
		}
	}
	return w.snapshot
}
