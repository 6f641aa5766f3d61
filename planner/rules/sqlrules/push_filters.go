package sqlrules

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/planner/internal/lists"
	"github.com/freshet-sql/freshet/planner/plan/relation"
	"github.com/freshet-sql/freshet/sql"
)

// pushFilters moves each condition as far towards the scans as it can go. Conditions that end up together keep their order.
func pushFilters(p *relation.Plan) *relation.Plan {
	f := pusher{shared: map[*relation.Shared]relation.Node{}}
	return p.WithRoots(func(q relation.Query) relation.Node { return f.push(q.Root, nil) })
}

type pusher struct {
	shared map[*relation.Shared]relation.Node // those that are done
}

// push returns the rows of n that meet the conditions. It holds conditions on outer columns back
// from a node that reads none, so that its rows can be computed and indexed once for all outer rows.
func (f pusher) push(n relation.Node, conditions []*scalar.Expr) relation.Node {
	own, correlated := lists.Split(conditions, func(e *scalar.Expr) bool { return relation.ReadBy(e).Within(n.Columns()) })
	if len(correlated) == 0 || len(n.Outer()) > 0 || isProduct(n, own) {
		return f.pushInto(n, conditions)
	}
	return relation.Filtered(f.pushInto(n, own), correlated)
}

func (f pusher) pushInto(n relation.Node, conditions []*scalar.Expr) relation.Node {
	switch n := n.(type) {
	case *relation.Filter:
		return f.push(n.Input, slices.Concat(n.Conditions, conditions))
	case *relation.Extend:
		return f.pushPast(n, throughRenames(n, conditions), readsOnly(n, n.Input.Columns()))
	case *relation.Expand:
		return f.pushPast(n, conditions, readsOnly(n, n.Input.Columns()))
	case *relation.Lateral:
		return f.pushPast(n, conditions, readsOnly(n, n.Left.Columns()))
	case *relation.Distinct:
		return f.pushPast(n, conditions, readsOnly(n, n.Keys))
	case *relation.Window:
		return f.pushPast(n, conditions, readsOnly(n, bareColumns(n.Partition)))
	case *relation.Sort:
		return f.pushPast(n, conditions, func(*scalar.Expr) bool { return true })
	case *relation.Aggregate:
		// Without keys there is a row even if the input has none.
		onKeys := readsOnly(n, n.Keys)
		return f.pushPast(n, conditions, func(e *scalar.Expr) bool { return len(n.Keys) > 0 && onKeys(e) && !e.Volatile() })
	case *relation.SetOp:
		return f.pushIntoSetOp(n, conditions)
	case *relation.Join:
		return f.pushIntoJoin(n, conditions)
	case *relation.MultiJoin:
		return f.pushIntoMultiJoin(n, conditions)
	case *relation.Shared:
		if f.shared[n] == nil {
			f.shared[n] = f.pushBelow(n, nil)
		}
		return relation.Filtered(f.shared[n], conditions)
	}
	return relation.Filtered(f.pushBelow(n, nil), conditions)
}

// pushPast hands the conditions that can pass n to its first input, and tests the others above it.
func (f pusher) pushPast(n relation.Node, conditions []*scalar.Expr, passes func(*scalar.Expr) bool) relation.Node {
	below, above := lists.Split(conditions, passes)
	return relation.Filtered(f.pushBelow(n, below), above)
}

// pushBelow goes on with the inputs of n, of which the first takes some conditions.
func (f pusher) pushBelow(n relation.Node, conditions []*scalar.Expr) relation.Node {
	inputs := slices.Clone(n.Inputs())
	for i, input := range inputs {
		inputs[i] = f.push(input, conditions)
		conditions = nil
	}
	return relation.WithInputs(n, inputs...)
}

// readsOnly returns the test of whether a condition reads, of the columns of n, none but the given ones.
func readsOnly(n relation.Node, columns relation.Columns) func(*scalar.Expr) bool {
	return func(e *scalar.Expr) bool {
		own := relation.ReadBy(e).Among(n.Columns())
		// Moving random() < 0.5 would change how often it is drawn.
		return own.Within(columns) && (len(own) > 0 || !e.Volatile())
	}
}

// throughRenames puts the columns of the input in place of those that only rename them.
func throughRenames(n *relation.Extend, conditions []*scalar.Expr) []*scalar.Expr {
	original := func(id int) int {
		if value := n.ValueOf(id); value != nil {
			if source, bare := value.AsColumn(); bare {
				return source
			}
		}
		return id
	}
	return lists.Map(conditions, func(e *scalar.Expr) *scalar.Expr { return e.Remap(original) })
}

func bareColumns(values []*scalar.Expr) relation.Columns {
	var ids []int
	for _, value := range values {
		if id, bare := value.AsColumn(); bare {
			ids = append(ids, id)
		}
	}
	return relation.SetOf(ids...)
}

func (f pusher) pushIntoSetOp(n *relation.SetOp, conditions []*scalar.Expr) relation.Node {
	// Where the sides are compared, equal rows of both must pass or fail together.
	below, above := lists.Split(conditions, func(e *scalar.Expr) bool { return n.Op == sql.Union || !e.Volatile() })
	return relation.Filtered(relation.WithInputs(n, f.push(n.Left, below), f.push(n.Right, below)), above)
}

// pushIntoJoin filters a side that is kept by the conditions above the join, and the other by the join's own.
func (f pusher) pushIntoJoin(n *relation.Join, above []*scalar.Expr) relation.Node {
	readsLeft, readsRight := readsOnly(n, n.Left.Columns()), readsOnly(n, n.Right.Columns())
	pushed := *n
	var onLeft, onRight []*scalar.Expr
	switch {
	case !n.KeepRight:
		onLeft, above = lists.Split(above, readsLeft)
		onRight, pushed.Conditions = lists.Split(n.Conditions, readsRight)
	case !n.KeepLeft && !n.Asof:
		onLeft, pushed.Conditions = lists.Split(n.Conditions, readsLeft)
		onRight, above = lists.Split(above, readsRight)
	}
	pushed.Left = f.push(n.Left, onLeft)
	pushed.Right = f.push(n.Right, onRight)
	return relation.Filtered(relation.New(&pushed), above)
}

// pushIntoMultiJoin gives each condition to the one input that it reads. The join keeps those that read several.
func (f pusher) pushIntoMultiJoin(n *relation.MultiJoin, conditions []*scalar.Expr) relation.Node {
	pushed := &relation.MultiJoin{}
	byInput := make([][]*scalar.Expr, len(n.Joined))
	for _, l := range linksOf(n, slices.Concat(n.Conditions, conditions)) {
		switch len(l.inputs) {
		case 0:
			byInput[0] = append(byInput[0], l.condition)
		case 1:
			byInput[l.inputs[0]] = append(byInput[l.inputs[0]], l.condition)
		default:
			pushed.Conditions = append(pushed.Conditions, l.condition)
		}
	}
	for i, input := range n.Joined {
		pushed.Joined = append(pushed.Joined, f.push(input, byInput[i]))
	}
	return relation.New(pushed)
}

// isProduct reports whether n is a join of inputs that its equalities and the given ones do not all connect.
// Such rows are too many to index, so even conditions on outer columns go to the inputs.
func isProduct(n relation.Node, conditions []*scalar.Expr) bool {
	join, ok := n.(*relation.MultiJoin)
	if !ok {
		return false
	}
	_, connected := writtenOrder(len(join.Joined), linksOf(join, slices.Concat(join.Conditions, conditions)))
	return !connected
}
