package relation

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/planner/internal/lists"
)

// Join has the pairs of rows that meet all conditions.
type Join struct {
	properties
	Left, Right Node
	Conditions  []*scalar.Expr
	// KeepLeft and KeepRight add the rows of that side that have no partner, with nulls for the other.
	KeepLeft, KeepRight bool
	// Asof gives a left row only one partner: of those with its keys, the nearest under the first
	// inequality between the sides. The other conditions test that pair.
	Asof bool
}

func (n *Join) Inputs() []Node        { return []Node{n.Left, n.Right} }
func (n *Join) Exprs() []*scalar.Expr { return n.Conditions }

func (n Join) with(inputs []Node) Node {
	n.Left, n.Right = inputs[0], inputs[1]
	return &n
}

func (n *Join) derive(p *properties) {
	p.appends = p.appends && !n.KeepLeft && !n.KeepRight && !n.Asof
	switch {
	case n.KeepLeft && n.KeepRight:
	case n.Asof && !n.KeepRight:
		p.setKey(n.Left.Key())
	default:
		p.setKey(keyOfPairs(n.Inputs()))
	}
}

func keyOfPairs(inputs []Node) (Columns, bool) {
	var all Columns
	for _, input := range inputs {
		key, known := input.Key()
		if !known {
			return nil, false
		}
		all = all.Plus(key)
	}
	return all, true
}

// MultiJoin is the inner join of two or more nodes, whose order is still open.
type MultiJoin struct {
	properties
	Joined     []Node
	Conditions []*scalar.Expr
}

// InnerJoin returns one MultiJoin of two nodes, or of their inputs if they are such joins themselves.
func InnerJoin(left, right Node, on []*scalar.Expr) Node {
	n := &MultiJoin{}
	for _, side := range []Node{left, right} {
		if inner, ok := side.(*MultiJoin); ok {
			n.Joined = append(n.Joined, inner.Joined...)
			n.Conditions = append(n.Conditions, inner.Conditions...)
		} else {
			n.Joined = append(n.Joined, side)
		}
	}
	n.Conditions = append(n.Conditions, on...)
	return New(n)
}

// Chain returns Joins that take in the inputs at the given places one by one. Each condition
// goes to the first Join that has all of its columns.
func (n *MultiJoin) Chain(order []int) Node {
	type pending struct {
		condition *scalar.Expr
		reads     Columns
	}
	waiting := lists.Map(n.Conditions, func(e *scalar.Expr) pending { return pending{e, n.ReadsOf(e)} })
	chain := n.Joined[order[0]]
	for _, place := range order[1:] {
		join := &Join{Left: chain, Right: n.Joined[place]}
		joined := chain.Columns().Plus(join.Right.Columns())
		var ready []pending
		ready, waiting = lists.Split(waiting, func(c pending) bool { return c.reads.Within(joined) })
		join.Conditions = lists.Map(ready, func(c pending) *scalar.Expr { return c.condition })
		chain = New(join)
	}
	return chain
}

// ReadsOf returns the columns of the inputs that must be joined before a condition is tested.
// For one like random() < 0.5 that is all, since it is to be drawn once for each joined row.
func (n *MultiJoin) ReadsOf(condition *scalar.Expr) Columns {
	isJoined := func(id int) bool {
		return slices.ContainsFunc(n.Joined, func(input Node) bool { return input.Columns().Has(id) })
	}
	reads := ReadBy(condition).where(isJoined)
	if len(reads) == 0 && condition.Volatile() {
		return n.columns
	}
	return reads
}

func (n *MultiJoin) Inputs() []Node        { return n.Joined }
func (n *MultiJoin) Exprs() []*scalar.Expr { return n.Conditions }
func (n *MultiJoin) derive(p *properties)  { p.setKey(keyOfPairs(n.Joined)) }

func (n MultiJoin) with(inputs []Node) Node {
	n.Joined = inputs
	return &n
}

// Lateral joins each left row with the rows that Right has for it. Right reads its columns as outer ones.
type Lateral struct {
	properties
	Left, Right Node
	KeepLeft    bool // add the left rows for which Right has none
}

// Passed returns the columns of Left that Right reads.
func (n *Lateral) Passed() Columns { return n.Right.Outer().Among(n.Left.Columns()) }

func (n *Lateral) Inputs() []Node        { return []Node{n.Left, n.Right} }
func (n *Lateral) Exprs() []*scalar.Expr { return nil }

func (n Lateral) with(inputs []Node) Node {
	n.Left, n.Right = inputs[0], inputs[1]
	return &n
}

func (n *Lateral) derive(p *properties) {
	p.outer = p.outer.Minus(n.Passed())
	p.setKey(keyOfPairs(n.Inputs()))
	p.appends = p.appends && !n.KeepLeft
}
