package let

import (
	"strconv"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
)

// follower is a stream function of one value. next takes the value of a window's next row, and returns the result.
type follower interface {
	next(window int32, value column.Value) column.Value
}

// addFollower adds a call of a stream function, with any constant arguments after the value.
func (p *Plan) addFollower(g *Grouping, op operation, result column.Type, name string, value *scalar.Expr, constants ...string) *scalar.Expr {
	in := []int{p.columnOf(value)}
	n := p.addOver(g, &node{op: op, meaning: p.describeCall(name, in, constants...), reads: in})
	return p.addResult(n, n.meaning, result)
}

// follow returns the step that gives a function each row's value.
func follow(n *node, function follower) step {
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
		l := &lastValue{}
		o.keepCells(n, &l.cells, t)
		return follow(n, l), nil
	}
	l := &lastValues{back: op.back, none: column.NullOf(t)}
	o.keepLists(n, &l.lists, t)
	return follow(n, l), nil
}

// lastValue keeps the value of each window's latest row.
type lastValue struct{ cells }

func (l *lastValue) next(window int32, value column.Value) column.Value {
	previous := l.get(window)
	l.put(window, value)
	return previous
}

// lastValues keeps the values of each window's latest rows, no more than back.
type lastValues struct {
	lists
	back int
	none column.Value // the result while there are too few
}

func (l *lastValues) next(window int32, value column.Value) column.Value {
	values := l.of.At(window)
	values.PushBack(value)
	if values.Len() > l.back {
		return values.PopFront()
	}
	return l.none
}

// Smooth returns the exponential moving average of a double. It starts at the first value and passes over nulls.
func (p *Plan) Smooth(g *Grouping, value *scalar.Expr, alpha float64) *scalar.Expr {
	return p.addFollower(g, smoothOp{alpha}, column.Double, "ema", value, column.DoubleValue(alpha).String())
}

type smoothOp struct{ alpha float64 }

func (op smoothOp) start(o *operator, n *node) (step, error) {
	s := &smoothed{alpha: op.alpha}
	o.keepCells(n, &s.cells, column.Double)
	return follow(n, s), nil
}

// smoothed keeps each window's average, once it has had a value.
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
