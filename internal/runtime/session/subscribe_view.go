package session

import (
	"github.com/freshet-sql/freshet/internal/data/column"
)

// asChanges returns the rows that a view had when a subscription began, as insertions, and then the changes since.
func asChanges(present []*column.Batch, since *column.Batch) *column.Batch {
	all := &column.Batch{}
	all.ResetLike(since)
	last := len(all.Cols) - 1
	for _, rows := range present {
		for col := range rows.Cols {
			all.Cols[col].AppendAll(&rows.Cols[col])
		}
		all.Cols[last].Repeat(column.LongValue(1), rows.Len())
		all.Meta = append(all.Meta, rows.Meta...)
	}
	all.AppendAll(since)
	return all
}
