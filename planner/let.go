package planner

import (
	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/sql"
)

// let plans the time clause and the let columns. The caller applies where and the selection.
func (b *builder) let(_ rows, q *sql.StreamQuery) (rows, error) {
	return rows{}, unsupported(q.Position(), "let")
}

func (b *builder) merge(in *sql.MergeInput, _ *sql.StreamQuery) (rows, error) {
	return rows{}, unsupported(in.Pos, "merge")
}

// partitionOutput passes the rows on, and also sends each to the stream of its value.
func (b *builder) partitionOutput(_ rows, _ *catalog.Relation, by sql.Expr) (rows, error) {
	return rows{}, unsupported(by.Position(), "partition by")
}
