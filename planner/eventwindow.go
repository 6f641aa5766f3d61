package planner

import "github.com/freshet-sql/freshet/sql"

// eventWindowOf returns the index of an input's tumble or hop step, or -1.
func eventWindowOf(in *sql.StreamInput) int {
	for i, step := range in.Steps {
		if step.Kind == sql.WindowStep && (step.Name.Is("tumble") || step.Name.Is("hop")) {
			return i
		}
	}
	return -1
}

// eventWindow plans an input with a tumble or hop step, up to and with the selection.
func (b *builder) eventWindow(in *sql.StreamInput, _ *sql.StreamQuery) (rows, error) {
	return rows{}, unsupported(in.Pos, "this window")
}
