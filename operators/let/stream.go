package let

import (
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
)

// follower is a stream function of one value.
type follower interface {
	state
	next(window int32, value column.Value) column.Value
}

func (p *Plan) follow(g *Grouping, value *scalar.Expr, result column.Type, start func() follower) *scalar.Expr {
	in := p.columnOf(value)
	return p.addColumn(&node{reads: []int{in}, after: []*node{g.cut}}, result, func(o *operator, out int) (step, error) {
		function := start()
		o.keep(g, function)
		return stepFunc(func(f *frame, from, to int) {
			values, results, windows := &f.cols[in], &f.cols[out], f.windows[g.index]
			for row := from; row < to; row++ {
				results.Append(function.next(windows[row], values.Value(row)))
			}
		}), nil
	})
}

// Previous returns the value of the row that is some rows back in the window, or null.
func (p *Plan) Previous(g *Grouping, value *scalar.Expr, back int) *scalar.Expr {
	return p.follow(g, value, value.Type, func() follower {
		if back == 1 {
			return &lastValue{newCells(value.Type)}
		}
		return &lastValues{lists{typ: value.Type}, back}
	})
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
	return p.follow(g, value, column.Double, func() follower { return &smoothed{newCells(column.Double), alpha} })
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
	opener := &node{reads: []int{first}, after: []*node{g.cut}, fixed: true}
	acc = p.addColumn(opener, init.Type, func(o *operator, out int) (step, error) {
		c := &carried{newCells(init.Type), g.index, first, out}
		o.keep(g, c)
		return c, nil
	})
	return acc, func(next *scalar.Expr) *scalar.Expr {
		result := p.columnOf(next)
		p.add(&node{reads: []int{result}, after: []*node{opener}, opener: opener, start: func(o *operator) (step, error) {
			c := o.started[opener].(*carried)
			return stepFunc(func(f *frame, row, _ int) {
				if f.failure(row) == "" {
					c.put(f.windows[g.index][row], f.cols[result].Value(row))
				}
			}), nil
		}})
		return p.read(result)
	}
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
