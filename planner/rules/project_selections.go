package rules

import (
	"github.com/freshet-sql/freshet/operators/aggregate"
	"github.com/freshet-sql/freshet/operators/row"
	"github.com/freshet-sql/freshet/planner/plan"
)

// projectPlainSelections replaces a selection that only computes columns by a projection, which keeps no state.
func projectPlainSelections(p *plan.Plan) *plan.Plan {
	return p.Rewrite(func(n *plan.Node) []*plan.Node {
		selector, isSelection := n.Op.(aggregate.Selector)
		if !isSelection || !selector.IsPlain() {
			return []*plan.Node{n}
		}
		var nodes []*plan.Node
		if input := n.Input(); !input.Appends() {
			kinds := &plan.Node{
				Op: selector.Kinds, Name: "keep kinds", Inputs: []plan.Input{n.Inputs[0]}, Schema: input.Schema,
				Query: n.Query, Partition: n.Partition, Searches: n.Searches,
			}
			n.Inputs[0].From = kinds
			nodes = append(nodes, kinds)
		}
		n.MakeProjection(row.Project(selector.Columns))
		return append(nodes, n)
	})
}
