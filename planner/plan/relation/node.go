package relation

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/data/scalar"
)

// Node is a step of a query: a pointer to one of the structs of this package, which has been through [New].
type Node interface {
	// Inputs returns the nodes that it reads.
	Inputs() []Node
	// Exprs returns the expressions that it evaluates. Some may be nil.
	Exprs() []*scalar.Expr

	// Columns returns those that its reader may use.
	Columns() Columns
	// Outer returns the columns of enclosing queries that it or its inputs read.
	Outer() Columns
	// Key returns columns in which no two rows are the same, if any are known. An empty key means at most one row.
	Key() (key Columns, known bool)
	// Appends reports whether rows are only ever added to it while its sources change.
	Appends() bool

	// with returns a copy that has other inputs, and still the old properties.
	with(inputs []Node) Node
	// derive works out the properties, starting from those that follow from the inputs alone.
	derive(p *properties)
	stored() *properties
}

// properties are what is known of a node's rows. They are kept in the node, so that asking costs nothing.
type properties struct {
	columns Columns
	outer   Columns
	key     Columns
	hasKey  bool
	appends bool
}

func (p *properties) Columns() Columns     { return p.columns }
func (p *properties) Outer() Columns       { return p.outer }
func (p *properties) Key() (Columns, bool) { return p.key, p.hasKey }
func (p *properties) Appends() bool        { return p.appends }
func (p *properties) stored() *properties  { return p }

func (p *properties) setKey(key Columns, known bool) {
	p.key = key
	p.hasKey = known
}

// New completes a node whose exported fields are set, and returns it.
func New[N Node](n N) N {
	p := n.stored()
	*p = properties{appends: true}
	for _, input := range n.Inputs() {
		p.columns = p.columns.Plus(input.Columns())
		p.outer = p.outer.Plus(input.Outer())
		p.appends = p.appends && input.Appends()
	}
	exprs := n.Exprs()
	p.outer = p.outer.Plus(ReadBy(exprs...).Minus(p.columns))
	if slices.ContainsFunc(exprs, isVolatile) {
		p.appends = false // the clock or a subquery can change the outcome for an old row
	}
	n.derive(p)
	return n
}

func isVolatile(e *scalar.Expr) bool { return e != nil && e.Volatile() }

// WithInputs returns a node like n over other inputs. If they are the same, it returns n.
func WithInputs(n Node, inputs ...Node) Node {
	if slices.Equal(inputs, n.Inputs()) {
		return n
	}
	return New(n.with(inputs))
}

// Narrowed returns a node like n that has only the needed ones of its columns.
func Narrowed(n Node, needed Columns) Node {
	if n.Columns().Within(needed) {
		return n
	}
	narrow := n.with(n.Inputs())
	p := narrow.stored()
	p.columns = p.columns.Among(needed)
	if !p.key.Within(needed) {
		p.setKey(nil, false)
	}
	return narrow
}
