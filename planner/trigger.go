package planner

import "github.com/freshet-sql/freshet/sql"

func (b *builder) defineTrigger(s *sql.DefineTrigger) error {
	return unsupported(s.Position(), "a trigger")
}
