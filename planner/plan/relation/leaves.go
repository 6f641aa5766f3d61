package relation

import (
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/planner/internal/lists"
)

// OneRow is the input of a query without from: one row that has no columns.
type OneRow struct{ properties }

func (n *OneRow) Inputs() []Node        { return nil }
func (n *OneRow) Exprs() []*scalar.Expr { return nil }
func (n OneRow) with([]Node) Node       { return &n }
func (n *OneRow) derive(p *properties)  { p.setKey(nil, true) }

// Scan is the rows of a source.
type Scan struct {
	properties
	Source   *Source
	Snapshot int   // the place of Source in Plan.Reads
	IDs      []int // of each column of Source
	RowID    int   // the column of row_id()
	Arrival  int   // the column of eventTimestamp()
}

func (n *Scan) Inputs() []Node        { return nil }
func (n *Scan) Exprs() []*scalar.Expr { return nil }
func (n Scan) with([]Node) Node       { return &n }

func (n *Scan) derive(p *properties) {
	p.columns = Columns(n.IDs).Plus(SetOf(n.RowID, n.Arrival))
	p.appends = n.Source.Appends
	key := lists.Map(n.Source.Key, func(col int) int { return n.IDs[col] })
	p.setKey(SetOf(key...), len(key) > 0)
}

// Values is rows that are written out.
type Values struct {
	properties
	IDs      []int
	Rows     *column.Batch // with a null in place of each computed cell
	Computed []Cell
}

// Cell is a value among Values that is no constant.
type Cell struct {
	Row, Column int
	Value       *scalar.Expr
}

func (n *Values) Inputs() []Node  { return nil }
func (n Values) with([]Node) Node { return &n }

func (n *Values) Exprs() []*scalar.Expr {
	return lists.Map(n.Computed, func(cell Cell) *scalar.Expr { return cell.Value })
}

func (n *Values) derive(p *properties) {
	p.columns = n.IDs
	p.setKey(nil, n.Rows.Len() <= 1)
}
