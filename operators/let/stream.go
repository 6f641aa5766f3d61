package let

import (
	"strconv"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
)

// follower is a stream function of one value.
type follower interface {
	windowState
	next(window int32, value column.Value) column.Value
}

// addFollower adds a call of a stream function, with any constant arguments after the value.
func (p *Plan) addFollower(g *Grouping, op operation, result column.Type, name string, value *scalar.Expr, constants ...string) *scalar.Expr {
	in := []int{p.columnOf(value)}
	n := p.addOver(g, &node{op: op, meaning: p.describeCall(name, in, constants...), reads: in})
	return p.addResult(n, n.meaning, result)
}

// follow returns the step that gives a function each row's value.
func (o *operator) follow(n *node, function follower) step {
	o.keep(n, function)
	in, out, grouping := n.reads[0], n.writes[0], n.grouping
	return stepFunc(func(f *frame, from, to int) {
		values, results, windows := &f.cols[in], &f.cols[out], f.windows[grouping]
		for row := from; row < to; row++ {
			results.Append(function.next(windows[row], values.Value(row)))
		}
	})
}

// Previous returns the value of the row that is some rows back in the window, or null.
func (p *Plan) Previous(g *Grouping, value *scalar.Expr, back int) *scalar.Expr {
	return p.addFollower(g, previousOp{back}, value.Type, "previous", value, strconv.Itoa(back))
}

type previousOp struct{ back int }

func (op previousOp) start(o *operator, n *node) (step, error) {
	t := o.columns[n.writes[0]].Type
	if op.back == 1 {
		return o.follow(n, &lastValue{newCells(t)}), nil
	}
	return o.follow(n, &lastValues{lists{typ: t}, op.back}), nil
}

type lastValue struct{ cells }

func (l *lastValue) next(window int32, value column.Value) column.Value {
	previous := l.get(window)
	l.put(window, value)
	return previous
}

type lastValues struct {
	lists
	back int
}

func (l *lastValues) next(window int32, value column.Value) column.Value {
	values := column.At(&l.of, window)
	if values.PushBack(value); values.Len() > l.back {
		return values.PopFront()
	}
	return column.NullOf(l.typ)
}

// Smooth returns the exponential moving average of a double. It starts at the first value and passes over nulls.
func (p *Plan) Smooth(g *Grouping, value *scalar.Expr, alpha float64) *scalar.Expr {
	return p.addFollower(g, smoothOp{alpha}, column.Double, "ema", value, column.DoubleValue(alpha).String())
}

type smoothOp struct{ alpha float64 }

func (op smoothOp) start(o *operator, n *node) (step, error) {
	return o.follow(n, &smoothed{newCells(column.Double), op.alpha}), nil
}

type smoothed struct {
	cells
	alpha float64
}

func (s *smoothed) next(window int32, value column.Value) column.Value {
	mean := s.get(window)
	if value.Null {
		return mean
	}
	if !mean.Null {
		// The conversions keep processors with a fused multiply-add from rounding differently.
		value = column.DoubleValue(float64(s.alpha*value.Float()) + float64((1-s.alpha)*mean.Float()))
	}
	s.put(window, value)
	return value
}

// Scan returns a value that is carried from row to row, as init in a window's first row,
// and the function that says what is carried on. That has the type of init.
func (p *Plan) Scan(g *Grouping, init *scalar.Expr) (acc *scalar.Expr, carry func(next *scalar.Expr) *scalar.Expr) {
	first := p.columnOf(init)
	opener := p.addOver(g, &node{op: scanOp{}, meaning: p.describeCall("scan", []int{first}), reads: []int{first}, fixed: true})
	acc = p.read(p.newColumn("acc", init.Type, opener))
	return acc, func(next *scalar.Expr) *scalar.Expr {
		result := p.columnOf(next)
		opener.meaning = p.describeCall("scan", []int{first, result})
		p.add(&node{op: carryOp{}, grouping: g.index, reads: []int{result}, after: []*node{opener}, opener: opener})
		return p.read(result)
	}
}

// scanOp gives each row the value that its window carries.
type scanOp struct{}

func (scanOp) start(o *operator, n *node) (step, error) {
	out := n.writes[0]
	c := &carried{cells: newCells(o.columns[out].Type), grouping: n.grouping, first: n.reads[0], out: out}
	o.keep(n, c)
	return c, nil
}

// carryOp keeps a row's result for the next row of its window. It runs row by row.
type carryOp struct{}

func (carryOp) start(o *operator, n *node) (step, error) {
	c, result := o.started[n.opener].(*carried), n.reads[0]
	return stepFunc(func(f *frame, row, _ int) {
		if f.failure(row) == "" {
			c.put(f.windows[c.grouping][row], f.cols[result].Value(row))
		}
	}), nil
}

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
