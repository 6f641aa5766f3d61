package alter

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/internal/data/state"
	"github.com/freshet-sql/freshet/operators"
	"github.com/freshet-sql/freshet/operators/pattern"
	"github.com/freshet-sql/freshet/operators/probe"
	"github.com/freshet-sql/freshet/operators/row"
)

// A plan computes some values before the step that holds them, such as price * 1.1 of a pattern's condition.
// When such an expression is edited, the held rows get the new value from the columns that they have.

// formulasOf returns, by name, how the columns are made that are computed just before a node.
func formulasOf(node *operators.Node) map[string]state.Formula {
	formulas := map[string]state.Formula{}
	for _, in := range node.Inputs {
		project, _ := in.From.Spec.(row.Project)
		for col, value := range project {
			if _, isCopy := value.AsColumn(); isCopy || value.Volatile() || len(in.From.Provides) > 0 {
				continue
			}
			reads := slices.Compact(slices.Sorted(slices.Values(value.Columns())))
			overReads := value.Remap(func(col int) int { return slices.Index(reads, col) })
			formulas[in.From.Schema[col].Name] = state.Formula{
				Inputs:  in.From.Inputs[0].From.Schema.Pick(reads),
				Compute: func(inputs *column.Batch) column.Vector { return evaluate(overReads, inputs) },
			}
		}
	}
	return formulas
}

// evaluate gives null where the expression fails.
func evaluate(e *scalar.Expr, rows *column.Batch) column.Vector {
	values := column.Vector{Type: e.Type}
	program, err := scalar.Compile(e)
	if err != nil {
		values.Repeat(column.NullOf(e.Type), rows.Len())
		return values
	}
	var some column.Batch
	var env scalar.Env
	for from := 0; from < rows.Len(); from += column.BatchRows {
		values.AppendAll(program.Eval(some.View(rows, from, min(from+column.BatchRows, rows.Len())), &env))
	}
	return values
}

// isCrippled reports whether held rows lack a computed value without which they would never match again.
func (m *match) isCrippled(fit state.Fit) bool {
	switch m.to.Spec.(type) {
	case *pattern.Spec, probe.Join:
		return slices.ContainsFunc(fit.Lacking, func(name string) bool { return m.Formulas[name].Compute != nil })
	}
	return false
}
