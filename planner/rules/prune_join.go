package rules

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/operators/aggregate"
	"github.com/freshet-sql/freshet/operators/join"
	"github.com/freshet-sql/freshet/operators/row"
	"github.com/freshet-sql/freshet/planner/plan"
)

// pruneJoinOutput has a join hold and emit only the columns that the later clauses name.
// Those clauses are filters and then a selection, which are moved over to the remaining columns.
func pruneJoinOutput(p *plan.Plan) *plan.Plan {
	narrowed := map[*plan.Node][]int{} // the old places of the columns that a node still has
	return p.Edit(func(n *plan.Node) {
		if engine, isJoin := n.Op.(join.Engine); isJoin && n.Named != nil {
			narrowed[n] = n.Named
			n.Op = engine.WithCommon(keepOutput(engine.Common(), n.Named))
			n.Schema = n.Schema.Pick(n.Named)
			n.Named = nil
			return
		}
		if len(n.Inputs) == 0 || narrowed[n.Input()] == nil {
			return
		}
		kept := narrowed[n.Input()]
		switch op := n.Op.(type) {
		case row.Filter:
			op.Condition = op.Condition.Remap(placeIn(kept))
			n.Op = op
			n.Schema = n.Input().Schema
			narrowed[n] = kept
		case row.Project:
			n.Op = row.Project(remapAll(op, placeIn(kept)))
		case aggregate.Selector:
			op.Selection = narrowInput(op.Selection, kept)
			n.Op = op
			n.Groups = remapGroups(n.Groups, placeIn(kept))
		}
	})
}

// keepOutput keeps some of a join's columns, which are those of the left side and then those of the right.
func keepOutput(spec join.Spec, kept []int) join.Spec {
	left, right := spec.Sides[join.Left].Output, spec.Sides[join.Right].Output
	spec.Sides[join.Left].Output = nil
	spec.Sides[join.Right].Output = nil
	for _, col := range kept {
		if col < len(left) {
			spec.Sides[join.Left].Output = append(spec.Sides[join.Left].Output, left[col])
		} else {
			spec.Sides[join.Right].Output = append(spec.Sides[join.Right].Output, right[col-len(left)])
		}
	}
	return spec
}

// narrowInput moves a selection over to some of its input's columns.
func narrowInput(s aggregate.Selection, kept []int) aggregate.Selection {
	width := len(s.Input)
	move := func(col int) int {
		if col >= width { // a key or an aggregate, which are numbered after the input
			return col - width + len(kept)
		}
		return placeIn(kept)(col)
	}
	s.Input = s.Input.Pick(kept)
	s.GroupBy = remapAll(s.GroupBy, move)
	s.Columns = remapAll(s.Columns, move)
	s.Calls = slices.Clone(s.Calls)
	for i, call := range s.Calls {
		moved := *call
		moved.Args = remapAll(call.Args, move)
		s.Calls[i] = &moved
	}
	return s
}

func placeIn(kept []int) func(col int) int {
	return func(col int) int {
		place, _ := slices.BinarySearch(kept, col)
		return place
	}
}

func remapAll(list []*scalar.Expr, move func(int) int) []*scalar.Expr {
	list = slices.Clone(list)
	for i, e := range list {
		list[i] = e.Remap(move)
	}
	return list
}

func remapGroups(groups [][]plan.Origin, move func(int) int) [][]plan.Origin {
	groups = slices.Clone(groups)
	for i, key := range groups {
		groups[i] = nil
		for _, origin := range key {
			groups[i] = append(groups[i], plan.Origin{Column: move(origin.Column)})
		}
	}
	return groups
}
