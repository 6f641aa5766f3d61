package rules

import (
	"slices"

	"github.com/freshet-sql/freshet/operators/row"
	"github.com/freshet-sql/freshet/planner/plan"
)

// dropCopies fuses a projection into the step before it, if it gives the same columns under the same names.
func dropCopies(p *plan.Plan) *plan.Plan {
	return p.Rewrite(func(n *plan.Node) []*plan.Node {
		if isCopy(n) {
			return nil
		}
		return []*plan.Node{n}
	})
}

func isCopy(n *plan.Node) bool {
	values, isProjection := n.Op.(row.Project)
	if !isProjection || !slices.Equal(n.Schema, n.Input().Schema) {
		return false
	}
	for i, value := range values {
		if plan.OriginOf(value) != (plan.Origin{Column: i}) {
			return false
		}
	}
	return true
}
