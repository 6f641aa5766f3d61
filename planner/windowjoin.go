package planner

import "github.com/freshet-sql/freshet/sql"

// windowJoin plans a window join with its where and its selection.
func (b *builder) windowJoin(join *sql.JoinInput, _ *sql.StreamQuery) (rows, error) {
	return rows{}, unsupported(join.Pos, "this join")
}
