package sqlrules

import (
	"github.com/freshet-sql/freshet/planner/internal/lists"
	"github.com/freshet-sql/freshet/planner/plan/relation"
	"github.com/freshet-sql/freshet/sql"
)

// pruneColumns leaves each node only the columns that are read above it, and drops the work for all others.
func pruneColumns(p *relation.Plan) *relation.Plan {
	return p.WithRoots(pruner{shared: map[*relation.Shared]relation.Node{}}.query)
}

type pruner struct {
	shared map[*relation.Shared]relation.Node // those that are done
}

func (r pruner) query(q relation.Query) relation.Node {
	return r.prune(q.Root, relation.SetOf(q.Outputs...))
}

// prune returns n with those of its columns that are needed. A Shared keeps all, for its other readers.
func (r pruner) prune(n relation.Node, needed relation.Columns) relation.Node {
	needed = needed.Among(n.Columns())
	n = withoutUnused(n, needed)
	switch n := n.(type) {
	case *relation.Shared:
		if r.shared[n] == nil {
			r.shared[n] = relation.WithInputs(n, r.prune(n.Input, n.IDs))
		}
		return r.shared[n]
	case *relation.Recursive:
		return relation.Narrowed(relation.WithInputs(n, r.query(n.Start), r.query(n.Step)), needed)
	case *relation.Lateral:
		right := r.prune(n.Right, needed)
		left := r.prune(n.Left, needed.Plus(right.Outer()))
		return relation.Narrowed(relation.WithInputs(n, left, right), needed)
	}
	reads := needed.Plus(relation.ReadBy(n.Exprs()...)).Plus(comparedBy(n))
	inputs := lists.Map(n.Inputs(), func(input relation.Node) relation.Node { return r.prune(input, reads) })
	return relation.Narrowed(relation.WithInputs(n, inputs...), needed)
}

// comparedBy returns the columns of its inputs that a node uses other than in expressions.
func comparedBy(n relation.Node) relation.Columns {
	switch n := n.(type) {
	case *relation.Aggregate:
		return n.Keys
	case *relation.Distinct:
		return n.Keys
	case *relation.SetOp:
		return n.IDs
	case *relation.Conflicts:
		return relation.SetOf(n.Proposed.Outputs...)
	}
	return nil
}

// withoutUnused drops the values and calls of n that are not needed, or n itself if that leaves it no job.
func withoutUnused(n relation.Node, needed relation.Columns) relation.Node {
	switch n := n.(type) {
	case *relation.Extend:
		used, _ := lists.Split(n.Computed, func(c relation.Computed) bool { return needed.Has(c.ID) })
		if len(used) == 0 {
			return withoutUnused(n.Input, needed)
		}
		return relation.New(&relation.Extend{Input: n.Input, Computed: used})
	case *relation.Window:
		used, _ := lists.Split(n.Calls, func(c relation.WindowCall) bool { return needed.Has(c.ID) })
		if len(used) == 0 {
			return withoutUnused(n.Input, needed)
		}
		return relation.New(&relation.Window{Input: n.Input, Partition: n.Partition, Order: n.Order, Calls: used})
	case *relation.Aggregate:
		used, _ := lists.Split(n.Calls, func(c relation.AggregateCall) bool { return needed.Has(c.ID) })
		if len(used) == 0 && len(n.Keys) == 0 {
			return relation.New(&relation.OneRow{})
		}
		return relation.New(&relation.Aggregate{Input: n.Input, Keys: n.Keys, Calls: used})
	case *relation.SetOp:
		if n.Op != sql.Union {
			return n
		}
		if len(needed) == 0 {
			needed = n.IDs[:1] // the sides must still agree on a column to count their rows by
		}
		return relation.New(&relation.SetOp{Op: sql.Union, Left: n.Left, Right: n.Right, IDs: needed})
	}
	return n
}
