package session

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/sql"
)

// warnOnce warns of something in a client's rows, unless this connection has been told already.
func (s *Session) warnOnce(warning string) {
	const mostWarnings = 100
	if len(s.warned) < mostWarnings && !slices.Contains(s.warned, warning) {
		s.warned = append(s.warned, warning)
		s.notify(errorf(sql.Warning, "%s", warning))
	}
}

// warnOfLostNanos looks for quoted times in an insert that are finer than their columns.
func (s *Session) warnOfLostNanos(insert *sql.Insert, target column.Schema) {
	for _, row := range insert.Rows() {
		for i, cell := range row {
			literal, ok := cell.(*sql.Literal)
			if !ok || literal.Kind != sql.StringLiteral {
				continue
			}
			col := i
			if i < len(insert.Columns) {
				col = target.Index(insert.Columns[i].Text)
			}
			if col >= 0 && col < len(target) && column.LosesNanos(target[col].Type, literal.Text) {
				s.warnOnce(column.LostNanosWarning(target[col].Name, target[col].Type))
			}
		}
	}
}
