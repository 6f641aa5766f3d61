package planner

import "github.com/freshet-sql/freshet/sql"

func (b *builder) window(_ rows, step sql.Step) (rows, error) {
	return rows{}, unsupported(step.Pos, "this window")
}

func (b *builder) defineWindow(s *sql.DefineWindow) error {
	return unsupported(s.Position(), "a named window")
}
