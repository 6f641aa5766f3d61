package relation

import (
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/sql"
)

// Target is the rows of the live table that a statement changes.
type Target struct {
	properties
	Source *Source
	Handle int   // the column that says where the table holds the row
	IDs    []int // of each column of Source
	Lookup Lookup
}

// Lookup narrows a Target down by an index. The Filter above it still tests the rows. The zero Lookup reads them all.
type Lookup struct {
	By    []int          // columns of the table
	Equal []column.Value // what each of them equals
	// Without Equal, the one column of By is between these. A null is no bound.
	Low, High column.Value
}

func (n *Target) Inputs() []Node        { return nil }
func (n *Target) Exprs() []*scalar.Expr { return nil }
func (n Target) with([]Node) Node       { return &n }

func (n *Target) derive(p *properties) {
	p.columns = Columns{n.Handle}.Plus(n.IDs)
	p.setKey(Columns{n.Handle}, true)
	p.appends = false
}

// Conflicts adds to each row that an insert proposes the row of the live table that has one of its keys, or nulls.
type Conflicts struct {
	properties
	Proposed Query
	Keys     [][]int // of the table, by the places of their columns
	Handle   int
	IDs      []int // of each column of the table's row
	Skip     bool  // drop the rows whose key is in the table or has come before
	Pos      sql.Pos
}

func (n *Conflicts) Inputs() []Node        { return []Node{n.Proposed.Root} }
func (n *Conflicts) Exprs() []*scalar.Expr { return nil }

func (n Conflicts) with(inputs []Node) Node {
	n.Proposed.Root = inputs[0]
	return &n
}

func (n *Conflicts) derive(p *properties) {
	p.columns = SetOf(n.Proposed.Outputs...).Plus(Columns{n.Handle}).Plus(n.IDs)
	p.appends = false
}
