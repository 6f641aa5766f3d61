package let

import "github.com/freshet-sql/freshet/internal/data/scalar"

// Scan returns a value that is carried from row to row, as init in a window's first row,
// and the function that says what is carried on. That has the type of init.
func (p *Plan) Scan(g *Grouping, init *scalar.Expr) (acc *scalar.Expr, carry func(next *scalar.Expr) *scalar.Expr) {
	first := p.columnOf(init)
	loopStart := p.addOver(g, &node{op: scanOp{}, meaning: p.describeCall("scan", []int{first}), reads: []int{first}, fixed: true})
	acc = p.read(p.newColumn("acc", init.Type, loopStart))
	return acc, func(next *scalar.Expr) *scalar.Expr {
		result := p.columnOf(next)
		loopStart.meaning = p.describeCall("scan", []int{first, result})
		p.add(&node{op: carryOp{}, grouping: g.index, reads: []int{result}, after: []*node{loopStart}, loopStart: loopStart})
		return p.read(result)
	}
}

// scanOp gives each row the value that its window carries.
type scanOp struct{}

func (scanOp) start(o *operator, n *node) (step, error) {
	out := n.writes[0]
	c := &carried{grouping: n.grouping, first: n.reads[0], out: out}
	o.keepCells(n, &c.cells, o.columns[out].Type)
	return c, nil
}

// carryOp keeps a row's result for the next row of its window. It runs row by row.
type carryOp struct{}

func (carryOp) start(o *operator, n *node) (step, error) {
	c, result := o.started[n.loopStart].(*carried), n.reads[0]
	return stepFunc(func(f *frame, row, _ int) {
		if f.failure(row) == "" {
			c.put(f.windows[c.grouping][row], f.cols[result].Value(row))
		}
	}), nil
}

// carried keeps the result for each window's latest row. A window without one starts from the column first.
type carried struct {
	cells
	grouping, first, out int
}

func (c *carried) run(f *frame, from, to int) {
	for row := from; row < to; row++ {
		if window := f.windows[c.grouping][row]; c.has(window) {
			f.cols[c.out].Append(c.get(window))
		} else {
			f.cols[c.out].Append(f.cols[c.first].Value(row))
		}
	}
}
