package relation

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/operators/aggregate"
	"github.com/freshet-sql/freshet/operators/relational"
	"github.com/freshet-sql/freshet/planner/internal/lists"
	"github.com/freshet-sql/freshet/sql"
)

// Aggregate has a row for each group: its keys, which stay the columns that they were, and the results
// of the calls. Without keys it always has one row.
type Aggregate struct {
	properties
	Input Node
	Keys  Columns
	Calls []AggregateCall // by ascending id
}

// AggregateCall is an aggregate and the column of its result.
type AggregateCall struct {
	ID   int
	Call *aggregate.Call
}

// Aggregates returns the calls without their columns.
func (n *Aggregate) Aggregates() []*aggregate.Call {
	return lists.Map(n.Calls, func(c AggregateCall) *aggregate.Call { return c.Call })
}

// Results returns the column of each call.
func (n *Aggregate) Results() Columns {
	return lists.Map(n.Calls, func(c AggregateCall) int { return c.ID })
}

func (n *Aggregate) Inputs() []Node        { return []Node{n.Input} }
func (n *Aggregate) Exprs() []*scalar.Expr { return aggregate.Arguments(n.Aggregates()) }

func (n Aggregate) with(inputs []Node) Node {
	n.Input = inputs[0]
	return &n
}

func (n *Aggregate) derive(p *properties) {
	p.columns = n.Keys.Plus(n.Results())
	p.setKey(n.Keys, true)
	p.appends = p.appends && len(n.Calls) == 0
}

// Distinct keeps the first row of each key. Over a Sort, it is distinct on.
type Distinct struct {
	properties
	Input Node
	Keys  Columns
}

func (n *Distinct) Inputs() []Node        { return []Node{n.Input} }
func (n *Distinct) Exprs() []*scalar.Expr { return nil }

func (n Distinct) with(inputs []Node) Node {
	n.Input = inputs[0]
	return &n
}

func (n *Distinct) derive(p *properties) {
	p.setKey(n.Keys, true)
	p.appends = p.appends && !isSorted(n.Input)
}

// isSorted reports whether a new row of n may come before the old ones.
func isSorted(n Node) bool {
	switch n := n.(type) {
	case *Sort:
		return true
	case *Filter, *Extend:
		return isSorted(n.Inputs()[0])
	}
	return false
}

// Window adds the results of window functions that have the same partition and order.
type Window struct {
	properties
	Input     Node
	Partition []*scalar.Expr
	Order     []SortKey
	Calls     []WindowCall // by ascending id
}

// WindowCall is a call with over, and the column of its result.
type WindowCall struct {
	ID        int
	Function  relational.WindowFunction
	Aggregate *aggregate.Call // if Function is relational.Aggregate
	Args      []*scalar.Expr
	Frame     Frame
}

// Frame is the rows of its partition that a row's call sees.
type Frame struct {
	Unit       sql.FrameUnit
	Start, End FrameBound
	Exclude    sql.Exclusion
}

// FrameBound is one end of a Frame.
type FrameBound struct {
	Kind   sql.BoundKind
	Offset *scalar.Expr // nil if it has none; it reads only outer columns
	// For a range with an offset, Key is the value that orders the rows, and Limit
	// is the value of the same type at which a row's frame ends.
	Key, Limit *scalar.Expr
}

// RowValues returns what a call reads of each row: its arguments, then the Key and Limit of each bound that has them.
func (c WindowCall) RowValues() []*scalar.Expr {
	values := slices.Clone(c.Args)
	for _, bound := range []FrameBound{c.Frame.Start, c.Frame.End} {
		if bound.Key != nil {
			values = append(values, bound.Key, bound.Limit)
		}
	}
	return values
}

// SortKeys returns the order that brings each partition together, with its rows in their order.
func (n *Window) SortKeys() []SortKey {
	partition := lists.Map(n.Partition, func(value *scalar.Expr) SortKey { return SortKey{Value: value} })
	return append(partition, n.Order...)
}

// Results returns the column of each call.
func (n *Window) Results() Columns { return lists.Map(n.Calls, func(c WindowCall) int { return c.ID }) }

func (n *Window) Inputs() []Node { return []Node{n.Input} }

func (n *Window) Exprs() []*scalar.Expr {
	all := ValuesOf(n.SortKeys())
	for _, call := range n.Calls {
		all = append(all, call.RowValues()...)
		all = append(all, call.Frame.Start.Offset, call.Frame.End.Offset)
	}
	return all
}

func (n Window) with(inputs []Node) Node {
	n.Input = inputs[0]
	return &n
}

func (n *Window) derive(p *properties) {
	p.columns = p.columns.Plus(n.Results())
	p.setKey(n.Input.Key())
	p.appends = false
}
