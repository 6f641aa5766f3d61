package relation

import (
	"cmp"
	"maps"
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/operators/relational"
	"github.com/freshet-sql/freshet/planner/internal/lists"
)

// Filter keeps the rows that meet all conditions. A condition sees only the rows that met those before it.
type Filter struct {
	properties
	Input      Node
	Conditions []*scalar.Expr
}

// Filtered returns the rows of input that meet the conditions, of which there may be none.
func Filtered(input Node, conditions []*scalar.Expr) Node {
	if len(conditions) == 0 {
		return input
	}
	return New(&Filter{Input: input, Conditions: conditions})
}

func (n *Filter) Inputs() []Node        { return []Node{n.Input} }
func (n *Filter) Exprs() []*scalar.Expr { return n.Conditions }
func (n *Filter) derive(p *properties)  { p.setKey(n.Input.Key()) }

func (n Filter) with(inputs []Node) Node {
	n.Input = inputs[0]
	return &n
}

// Extend adds computed columns to those of its input.
type Extend struct {
	properties
	Input    Node
	Computed []Computed // by ascending id
}

// Computed is a column and its value.
type Computed struct {
	ID    int
	Value *scalar.Expr
}

// Extended returns input with more columns, of which there may be none.
func Extended(input Node, values map[int]*scalar.Expr) Node {
	if len(values) == 0 {
		return input
	}
	computed := lists.Map(slices.Sorted(maps.Keys(values)), func(id int) Computed { return Computed{id, values[id]} })
	return New(&Extend{Input: input, Computed: computed})
}

// ValueOf returns the expression of a column, or nil if the node does not compute it.
func (n *Extend) ValueOf(id int) *scalar.Expr {
	i, found := slices.BinarySearchFunc(n.Computed, id, func(c Computed, id int) int { return cmp.Compare(c.ID, id) })
	if !found {
		return nil
	}
	return n.Computed[i].Value
}

func (n *Extend) Inputs() []Node { return []Node{n.Input} }

func (n *Extend) Exprs() []*scalar.Expr {
	return lists.Map(n.Computed, func(c Computed) *scalar.Expr { return c.Value })
}

func (n Extend) with(inputs []Node) Node {
	n.Input = inputs[0]
	return &n
}

func (n *Extend) derive(p *properties) {
	p.columns = p.columns.Plus(lists.Map(n.Computed, func(c Computed) int { return c.ID }))
	key, known := n.Input.Key()
	p.setKey(SetOf(lists.Map(key, n.copyOf)...), known)
}

// copyOf returns the new column that only renames a column of the input, since readers use that one, or else id.
func (n *Extend) copyOf(id int) int {
	for _, c := range n.Computed {
		if source, bare := c.Value.AsColumn(); bare && source == id {
			return c.ID
		}
	}
	return id
}

// Expand repeats each row for the rows that some calls make of it. The calls go in step, and one that has ended gives nulls.
type Expand struct {
	properties
	Input   Node
	Calls   []SetCall
	Ordinal int // the column that numbers the rows made of each from 1, or NoColumn
}

// NoColumn stands where a node may have a column and has none.
const NoColumn = -1

// SetCall is a call of a function that returns rows.
type SetCall struct {
	Function relational.SetFunction
	Args     []*scalar.Expr
	IDs      []int  // of the columns of its rows
	Text     string // as it was written
}

func (n *Expand) Inputs() []Node { return []Node{n.Input} }

func (n *Expand) Exprs() []*scalar.Expr {
	var all []*scalar.Expr
	for _, call := range n.Calls {
		all = append(all, call.Args...)
	}
	return all
}

func (n Expand) with(inputs []Node) Node {
	n.Input = inputs[0]
	return &n
}

func (n *Expand) derive(p *properties) {
	for _, call := range n.Calls {
		p.columns = p.columns.Plus(call.IDs)
	}
	if n.Ordinal != NoColumn {
		p.columns = p.columns.Plus(Columns{n.Ordinal})
		key, known := n.Input.Key()
		p.setKey(key.Plus(Columns{n.Ordinal}), known)
	}
}

// SortKey orders rows by a value.
type SortKey struct {
	Value            *scalar.Expr
	Desc, NullsFirst bool
}

// At returns the key for an operator that has its value in a column.
func (k SortKey) At(place int) column.SortKey {
	return column.SortKey{Column: place, Desc: k.Desc, NullsFirst: k.NullsFirst}
}

// ValuesOf returns the value of each key.
func ValuesOf(order []SortKey) []*scalar.Expr {
	return lists.Map(order, func(key SortKey) *scalar.Expr { return key.Value })
}

// Sort orders rows. Those that tie stay in the order they came.
type Sort struct {
	properties
	Input Node
	Order []SortKey
}

func (n *Sort) Inputs() []Node        { return []Node{n.Input} }
func (n *Sort) Exprs() []*scalar.Expr { return ValuesOf(n.Order) }
func (n *Sort) derive(p *properties)  { p.setKey(n.Input.Key()) }

func (n Sort) with(inputs []Node) Node {
	n.Input = inputs[0]
	return &n
}

// Limit sorts rows by Order, which may be empty, skips Offset of them and keeps Count.
type Limit struct {
	properties
	Input         Node
	Order         []SortKey
	Count, Offset *scalar.Expr // either may be nil; they read only outer columns
	WithTies      bool         // the rows that tie with the last one are kept too
}

func (n *Limit) Inputs() []Node        { return []Node{n.Input} }
func (n *Limit) Exprs() []*scalar.Expr { return append(ValuesOf(n.Order), n.Count, n.Offset) }

func (n Limit) with(inputs []Node) Node {
	n.Input = inputs[0]
	return &n
}

func (n *Limit) derive(p *properties) {
	p.setKey(n.Input.Key())
	p.appends = false
}
