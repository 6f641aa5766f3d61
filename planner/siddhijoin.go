package planner

import "github.com/freshet-sql/freshet/sql"

// siddhiJoin plans a join of windows, tables and aggregations. The caller applies where and the selection.
func (b *builder) siddhiJoin(join *sql.JoinInput, _ *sql.StreamQuery) (rows, error) {
	return rows{}, unsupported(join.Pos, "this join")
}
