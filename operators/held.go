package operators

import "github.com/freshet-sql/freshet/internal/data/column"

// Holder is an operator whose rows others look up, such as a table or a window.
// Rows come oldest first, as handles of its store that last until it changes.
type Holder interface {
	Store() *column.Store
	// Equal appends the rows of a partition that have, in the given columns, the
	// values of a row of keys. With no columns that is every row.
	Equal(dst []int32, part int32, columns []int, keys *column.Batch, row int) []int32
}

// CopyRows returns rows of a store in a batch of their own, as a Relation hands out.
func CopyRows(schema column.Schema, store *column.Store, handles []int32) *column.Batch {
	b := column.NewBatch(schema)
	store.Gather(b.Cols, handles)
	b.Meta = make([]column.Meta, len(handles))
	for i, handle := range handles {
		b.Meta[i] = store.Meta(handle, column.Meta{})
	}
	return b
}

// AddWaiting counts rows that have not come out yet, which are listed by partition.
func (s *Status) AddWaiting(ctx Context, store *column.Store, rows *column.Lists, waitingFor string) {
	for part := range ctx.Partitions() {
		if rows.Len(part) == 0 {
			continue
		}
		if stamp := store.Stamp(rows.First(part)); s.Waiting == 0 || stamp < s.WaitingSince {
			s.WaitingSince = stamp
		}
		s.Waiting, s.WaitingFor = s.Waiting+rows.Len(part), waitingFor
	}
}
