package relation

import (
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/sql"
)

// SetOp is union all, intersect all or except all. Both sides have its columns, under the same ids.
type SetOp struct {
	properties
	Op          sql.SetOperator
	Left, Right Node
	IDs         Columns
}

func (n *SetOp) Inputs() []Node        { return []Node{n.Left, n.Right} }
func (n *SetOp) Exprs() []*scalar.Expr { return nil }

func (n SetOp) with(inputs []Node) Node {
	n.Left, n.Right = inputs[0], inputs[1]
	return &n
}

func (n *SetOp) derive(p *properties) {
	p.columns = n.IDs
	p.appends = p.appends && n.Op != sql.Except
	if key, known := n.Left.Key(); known && n.Op != sql.Union && key.Within(n.IDs) {
		p.setKey(key, true)
	}
}

// Shared is rows that are computed once for all their readers: a query named by with, or what grouping
// sets group. It is the only node that several others may have as their input. Readers that are joined
// first give its columns ids of their own, with an Extend.
type Shared struct {
	properties
	Name   string
	Number int // tells it from the others of its plan
	Input  Node
	IDs    Columns // those of Input that are kept
}

func (n *Shared) Inputs() []Node        { return []Node{n.Input} }
func (n *Shared) Exprs() []*scalar.Expr { return nil }

func (n Shared) with(inputs []Node) Node {
	n.Input = inputs[0]
	return &n
}

func (n *Shared) derive(p *properties) {
	p.columns = n.IDs
	if key, known := n.Input.Key(); known && key.Within(n.IDs) {
		p.setKey(key, true)
	}
}

// Recursive has the rows of Start, and those that Step makes of the rows of the last round, until it makes none.
type Recursive struct {
	properties
	Name        string
	IDs         Columns
	Start, Step Query
	Round       int  // the column by which the LastRound within Step refers to it
	Distinct    bool // a row that has come before is dropped
}

func (n *Recursive) Inputs() []Node        { return []Node{n.Start.Root, n.Step.Root} }
func (n *Recursive) Exprs() []*scalar.Expr { return nil }

func (n Recursive) with(inputs []Node) Node {
	n.Start.Root, n.Step.Root = inputs[0], inputs[1]
	return &n
}

func (n *Recursive) derive(p *properties) {
	p.columns = n.IDs
	p.outer = p.outer.Minus(Columns{n.Round})
	if n.Distinct {
		p.setKey(n.IDs, true)
	}
}

// LastRound is a Recursive as its Step sees it. Round counts as an outer column, because the rows change with it.
type LastRound struct {
	properties
	Name  string
	IDs   Columns
	Round int
}

func (n *LastRound) Inputs() []Node        { return nil }
func (n *LastRound) Exprs() []*scalar.Expr { return nil }
func (n LastRound) with([]Node) Node       { return &n }

func (n *LastRound) derive(p *properties) {
	p.columns = n.IDs
	p.outer = Columns{n.Round}
}
