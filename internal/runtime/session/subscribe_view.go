package session

import (
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/operators/incremental"
)

// presentRows is the rows that a view had when a subscription began, and that have yet to be handed out.
// They are a snapshot, so they do not count as backlog.
type presentRows []*column.Batch

// next returns some of them, as changes that insert them.
func (p *presentRows) next() *column.Batch {
	rows := (*p)[0]
	*p = (*p)[1:]
	diffs := column.Vector{Type: incremental.Diff.Type}
	diffs.Repeat(column.LongValue(1), rows.Len())
	return &column.Batch{Cols: append(rows.Cols[:len(rows.Cols):len(rows.Cols)], diffs), Meta: rows.Meta}
}
