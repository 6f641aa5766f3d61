package planner

import "github.com/freshet-sql/freshet/sql"

// crossSection plans a cross-section with its where and its selection.
func (b *builder) crossSection(_ rows, q *sql.StreamQuery) (rows, error) {
	return rows{}, unsupported(q.Section.Pos, "a cross-section")
}
