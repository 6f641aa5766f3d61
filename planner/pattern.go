package planner

import "github.com/freshet-sql/freshet/sql"

func (b *builder) pattern(in *sql.PatternInput, _ *sql.StreamQuery) (rows, error) {
	return rows{}, unsupported(in.Pos, "a pattern")
}
