package let

import (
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
	set := aggregate.NewSet([]*aggregate.Call{call}, aggregate.Never, o.ctx.Env())
	a := &aggregated{set: set, grouping: n.grouping, args: view{columns: n.reads}}
	scope := o.keep(n, a)
	set.Declare(scope)
	return a
}

func (a *aggregated) run(f *frame, from, to int) {
	a.set.Add(a.args.of(f, from, to), f.windows[a.grouping][from:to])
}

func (a *aggregated) reset(window int32) { a.set.Reset(window) }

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
	r := &result{from: o.started[n.after[0]].(*aggregated), out: out, fresh: []column.Vector{{Type: t}}}
	o.keepCells(n, &r.cells, t)
	return r, nil
}

// result works out an aggregate once for each window, and gives it to all its rows.
type result struct {
	cells
	from  *aggregated
	out   int
	slot  [1]int32        // scratch
	fresh []column.Vector // scratch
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
			r.isSet[window] = false // so that each row of the window fails
		}
	}
	f.cols[r.out].Gather(r.vector(), windows)
}
