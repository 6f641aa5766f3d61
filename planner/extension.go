package planner

import "github.com/freshet-sql/freshet/sql"

func (b *builder) streamFunction(_ rows, step sql.Step) (rows, error) {
	return rows{}, unsupported(step.Pos, "this step")
}
