package let

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
)

// arrangement is an order for the values of a window.
type arrangement string

const (
	reversed arrangement = "reverse"
	sorted   arrangement = "sort"
)

// Reverse gives the i-th row of a window the i-th value from its end.
func (p *Plan) Reverse(g *Grouping, value *scalar.Expr) *scalar.Expr {
	return p.rearrange(g, value, reversed)
}

// Sort gives the i-th row of a window its i-th least value, with nulls last.
func (p *Plan) Sort(g *Grouping, value *scalar.Expr) *scalar.Expr {
	return p.rearrange(g, value, sorted)
}

func (p *Plan) rearrange(g *Grouping, value *scalar.Expr, order arrangement) *scalar.Expr {
	in := []int{p.columnOf(value)}
	collect := p.addOver(g, &node{op: collectOp{}, meaning: p.describeCall(string(order), in), reads: in})
	n := p.add(&node{op: order, grouping: g.index, reads: []int{g.position}, after: []*node{collect}, waits: g})
	return p.addResult(n, collect.meaning, value.Type)
}

// collectOp keeps every value of each window.
type collectOp struct{}

func (collectOp) start(o *operator, n *node) (step, error) {
	in := n.reads[0]
	c := &collected{grouping: n.grouping, in: in}
	o.keepLists(n, &c.lists, o.columns[in].Type)
	return c, nil
}

// start returns the step that arranges a window's values when its first row asks, and hands them out.
func (order arrangement) start(o *operator, n *node) (step, error) {
	c, positions, out := o.started[n.after[0]].(*collected), n.reads[0], n.writes[0]
	return stepFunc(func(f *frame, from, to int) {
		for row := from; row < to; row++ {
			values, position := &c.of[f.windows[c.grouping][row]], f.cols[positions].Words[row]
			if position == 1 {
				c.rearrange(values, order)
			}
			f.cols[out].Append(*values.At(int(position - 1)))
		}
	}), nil
}

// collected keeps every value of each window.
type collected struct {
	lists
	grouping, in int
	scratch      []column.Value
}

func (c *collected) run(f *frame, from, to int) {
	for row := from; row < to; row++ {
		c.of.At(f.windows[c.grouping][row]).PushBack(f.cols[c.in].Value(row))
	}
}

func (c *collected) rearrange(values *column.Ring[column.Value], order arrangement) {
	c.scratch = c.scratch[:0]
	for values.Len() > 0 {
		c.scratch = append(c.scratch, values.PopFront())
	}
	if order == sorted {
		slices.SortStableFunc(c.scratch, column.Compare)
	} else {
		slices.Reverse(c.scratch)
	}
	for _, value := range c.scratch {
		values.PushBack(value)
	}
}
