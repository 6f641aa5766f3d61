package let

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/operators"
	"github.com/freshet-sql/freshet/operators/aggregate"
)

// aggregated is an aggregate of each window's rows so far.
type aggregated struct {
	set      *aggregate.Set
	grouping int
	args     view
}

func (o *operator) newAggregated(n *node, call *aggregate.Call) *aggregated {
	a := &aggregated{aggregate.NewSet([]*aggregate.Call{call}, aggregate.Never, o.ctx.Env()), n.grouping, view{columns: n.reads}}
	o.keep(n, a)
	return a
}

func (a *aggregated) run(f *frame, from, to int) {
	a.set.Add(a.args.of(f, from, to), f.windows[a.grouping][from:to])
}

func (a *aggregated) reset(window int32)                   { a.set.Reset(window) }
func (a *aggregated) save(e *column.Encoder, window int32) { a.set.Save(e, window) }
func (a *aggregated) load(d *column.Decoder, window int32) { a.set.Load(d, window) }
func (a *aggregated) bytes() int                           { return a.set.Bytes() }

func (p *Plan) argumentsOf(call *aggregate.Call) []int {
	p.draws = p.draws || call.Name == "k_random_rows"
	return p.columnsOf(call.Args)
}

// Running returns an aggregate of the window's rows up to the current one.
func (p *Plan) Running(g *Grouping, call *aggregate.Call) *scalar.Expr {
	args := p.argumentsOf(call)
	if g.Slides() {
		return p.slide(g, call, args)
	}
	n := p.addOver(g, &node{op: runningOp{call}, meaning: "prefix(" + call.Meaning + ")", reads: args})
	return p.addResult(n, n.meaning, call.Type)
}

// runningOp adds each row to an aggregate, and gives the result so far.
type runningOp struct{ call *aggregate.Call }

func (op runningOp) start(o *operator, n *node) (step, error) {
	a, out := o.newAggregated(n, op.call), n.writes[0]
	var everyRow []int32
	return stepFunc(func(f *frame, from, to int) {
		for len(everyRow) < to-from {
			everyRow = append(everyRow, int32(len(everyRow)))
		}
		a.set.Run(a.args.of(f, from, to), f.windows[a.grouping][from:to], everyRow[:to-from], f.cols[out:out+1])
		f.failAll(a.set.Failures(), 0)
	}), nil
}

// Whole returns an aggregate of the whole window.
func (p *Plan) Whole(g *Grouping, call *aggregate.Call) *scalar.Expr {
	args := p.argumentsOf(call)
	accumulate := p.addOver(g, &node{op: accumulateOp{call}, meaning: call.Meaning, reads: args})
	n := p.add(&node{grouping: g.index, after: []*node{accumulate}, waits: g})
	if call.PerRow {
		n.op = rowResultOp{}
		n.reads = args
	} else {
		n.op = windowResultOp{}
		n.meaning = "result of " + call.Meaning
	}
	return p.addResult(n, call.Meaning, call.Type)
}

// accumulateOp adds each row to an aggregate, whose result is read once the window has closed.
type accumulateOp struct{ call *aggregate.Call }

func (op accumulateOp) start(o *operator, n *node) (step, error) {
	return o.newAggregated(n, op.call), nil
}

// rowResultOp reads an aggregate whose result depends on the row that asks, as that of rank does.
type rowResultOp struct{}

func (rowResultOp) start(o *operator, n *node) (step, error) {
	a, out := o.started[n.after[0]].(*aggregated), n.writes[0]
	return stepFunc(func(f *frame, from, to int) {
		a.set.ResultsFor(a.args.of(f, from, to), f.windows[a.grouping][from:to], f.cols[out:out+1])
		f.failAll(a.set.Failures(), 0)
	}), nil
}

// windowResultOp reads an aggregate that is the same for all rows of a window.
type windowResultOp struct{}

func (windowResultOp) start(o *operator, n *node) (step, error) {
	out := n.writes[0]
	t := o.columns[out].Type
	r := &result{cells: newCells(t), from: o.started[n.after[0]].(*aggregated), out: out, fresh: []column.Vector{{Type: t}}}
	o.keep(n, r)
	return r, nil
}

// result works out an aggregate once for each window, and gives it to all its rows.
type result struct {
	cells
	from  *aggregated
	out   int
	slot  [1]int32
	fresh []column.Vector
}

func (r *result) run(f *frame, from, to int) {
	windows := f.windows[r.from.grouping][from:to]
	for i, window := range windows {
		if r.has(window) {
			continue
		}
		r.slot[0] = window
		r.fresh[0].Reset()
		r.from.set.Results(r.slot[:], r.fresh)
		r.put(window, r.fresh[0].Value(0))
		for _, failure := range r.from.set.Failures() {
			f.fail(from+i, operators.DetailOf(failure.Err))
			r.set[window] = false // so that each row of the window fails
		}
	}
	f.cols[r.out].Gather(&r.values, windows)
}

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
	c := &collected{lists: lists{typ: o.columns[in].Type}, grouping: n.grouping, in: in}
	o.keep(n, c)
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
		column.At(&c.of, f.windows[c.grouping][row]).PushBack(f.cols[c.in].Value(row))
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
