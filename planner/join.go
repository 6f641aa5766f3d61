package planner

import "github.com/freshet-sql/freshet/sql"

// engineJoin plans the join engines other than the window join. The caller applies where and the selection.
func (b *builder) engineJoin(join *sql.JoinInput, _ *sql.StreamQuery) (rows, error) {
	return rows{}, unsupported(join.Pos, "this join")
}

// windowJoin plans a window join with its where and its selection.
func (b *builder) windowJoin(join *sql.JoinInput, _ *sql.StreamQuery) (rows, error) {
	return rows{}, unsupported(join.Pos, "this join")
}
