package rules

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/operators/aggregate"
	"github.com/freshet-sql/freshet/operators/window"
	"github.com/freshet-sql/freshet/planner/plan"
)

// pruneExpiredRows has a window fill in only the columns of an expired row that its aggregates need
// to take the row back. It does not if an argument can fail, since the rejection would show the whole row.
func pruneExpiredRows(p *plan.Plan) *plan.Plan {
	return p.Edit(func(n *plan.Node) {
		selector, isSelection := n.Op.(aggregate.Selector)
		if !isSelection || selector.IsPlain() || selector.Kinds.Has(column.Expired) {
			return
		}
		definition, followsWindow := n.Input().Op.(window.Definition)
		read := slices.Concat(aggregate.Arguments(selector.Calls), selector.GroupBy)
		if !followsWindow || slices.ContainsFunc(read, canFail) {
			return
		}
		definition.Retracted = append([]int{}, plan.ColumnsOf(read...)...) // nil would mean all
		n.Input().Op = definition
	})
}

// canFail reports whether an expression does more than add, subtract, multiply and widen numbers.
func canFail(e *scalar.Expr) bool {
	name, args := e.AsCall()
	if name != "" && e.Type.IsDecimal() {
		return true
	}
	for _, arg := range args {
		if !arg.Type.IsNumber() || canFail(arg) {
			return true
		}
	}
	widens := name == "::" && e.Type == column.Double
	return !widens && !slices.Contains([]string{"", "+", "-", "*"}, name)
}
