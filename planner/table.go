package planner

import "github.com/freshet-sql/freshet/sql"

func (b *builder) defineTable(s *sql.DefineTable) error { return unsupported(s.Position(), "a table") }

// changeTable plans delete, update and update or insert.
func (b *builder) changeTable(_ rows, out *sql.Output) error {
	return unsupported(out.Pos, "this action")
}

// isOnDemand reports whether a query that runs once looks rows up in a table, window or aggregation.
func (b *builder) isOnDemand(q *sql.StreamQuery) bool { return q.On != nil || q.Range != nil }

// onDemand plans such a query from b.start(), up to and with the selection.
func (b *builder) onDemand(q *sql.StreamQuery) (rows, error) {
	return rows{}, unsupported(q.Position(), "an on-demand query")
}
