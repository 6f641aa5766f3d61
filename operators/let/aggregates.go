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

func (o *operator) newAggregated(g *Grouping, call *aggregate.Call, args []int) *aggregated {
	a := &aggregated{aggregate.NewSet([]*aggregate.Call{call}, aggregate.Never, o.ctx.Env()), g.index, view{columns: args}}
	o.keep(g, a)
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
	return p.addColumn(&node{reads: args, after: []*node{g.cut}}, call.Type, func(o *operator, out int) (step, error) {
		a := o.newAggregated(g, call, args)
		var every []int32
		return stepFunc(func(f *frame, from, to int) {
			for len(every) < to-from {
				every = append(every, int32(len(every)))
			}
			a.set.Run(a.args.of(f, from, to), f.windows[g.index][from:to], every[:to-from], f.cols[out:out+1])
			f.failAll(a.set.Failures(), 0)
		}), nil
	})
}

// Whole returns an aggregate of the whole window.
func (p *Plan) Whole(g *Grouping, call *aggregate.Call) *scalar.Expr {
	args := p.argumentsOf(call)
	collect := p.add(&node{reads: args, after: []*node{g.cut},
		start: func(o *operator) (step, error) { return o.newAggregated(g, call, args), nil }})
	n := &node{after: []*node{collect}, waits: g}
	if call.PerRow {
		n.reads = args
	}
	return p.addColumn(n, call.Type, func(o *operator, out int) (step, error) {
		a := o.started[collect].(*aggregated)
		if call.PerRow {
			return stepFunc(func(f *frame, from, to int) {
				a.set.ResultsFor(a.args.of(f, from, to), f.windows[g.index][from:to], f.cols[out:out+1])
				f.failAll(a.set.Failures(), 0)
			}), nil
		}
		r := &result{cells: newCells(call.Type), from: a, out: out, fresh: []column.Vector{{Type: call.Type}}}
		o.keep(g, r)
		return r, nil
	})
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

// Reverse gives the i-th row of a window the i-th value from its end.
func (p *Plan) Reverse(g *Grouping, value *scalar.Expr) *scalar.Expr {
	return p.rearrange(g, value, slices.Reverse)
}

// Sort gives the i-th row of a window its i-th least value, with nulls last.
func (p *Plan) Sort(g *Grouping, value *scalar.Expr) *scalar.Expr {
	return p.rearrange(g, value, func(values []column.Value) { slices.SortStableFunc(values, column.Compare) })
}

func (p *Plan) rearrange(g *Grouping, value *scalar.Expr, order func([]column.Value)) *scalar.Expr {
	in := p.columnOf(value)
	collect := p.add(&node{reads: []int{in}, after: []*node{g.cut}, start: func(o *operator) (step, error) {
		c := &collected{lists: lists{typ: value.Type}, grouping: g.index, in: in}
		o.keep(g, c)
		return c, nil
	}})
	return p.addColumn(&node{reads: []int{g.position}, after: []*node{collect}, waits: g}, value.Type, func(o *operator, out int) (step, error) {
		c := o.started[collect].(*collected)
		return stepFunc(func(f *frame, from, to int) {
			for row := from; row < to; row++ {
				values, position := &c.of[f.windows[g.index][row]], f.cols[g.position].Words[row]
				if position == 1 {
					c.rearrange(values, order)
				}
				f.cols[out].Append(*values.At(int(position - 1)))
			}
		}), nil
	})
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

func (c *collected) rearrange(values *column.Ring[column.Value], order func([]column.Value)) {
	c.scratch = c.scratch[:0]
	for values.Len() > 0 {
		c.scratch = append(c.scratch, values.PopFront())
	}
	order(c.scratch)
	for _, value := range c.scratch {
		values.PushBack(value)
	}
}
