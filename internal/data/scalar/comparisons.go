package scalar

import (
	"math"
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/sql"
)

func distinctness(wanted bool) *overload {
	return general(column.Bool, of(anyElement, anyElement), func(_ *site, args []column.Value) (column.Value, error) {
		return column.BoolValue(column.Compare(args[0], args[1]) != 0 == wanted), nil
	}).with(seesNulls)
}

// comparisons says for each operator whether less, equal and greater meet it.
var comparisons = map[sql.Operator][3]bool{
	sql.Eq: {false, true, false}, sql.Ne: {true, false, true},
	sql.Lt: {true, false, false}, sql.Le: {true, true, false},
	sql.Gt: {false, false, true}, sql.Ge: {false, true, true},
}

// comparisonCallee compares two values of one type. It follows IEEE 754 for NaN
// in a streaming expression, and sorts NaN last in SQL.
type comparisonCallee struct {
	op       sql.Operator
	operands column.Type
	dialect  Dialect
}

func (c comparisonCallee) overload() *overload {
	op, t, d := c.op, c.operands, c.dialect
	meets := comparisons[op]
	o := general(column.Bool, of(t, t), func(_ *site, args []column.Value) (column.Value, error) {
		if d == Streaming && t.IsFloating() && (math.IsNaN(args[0].Float()) || math.IsNaN(args[1].Float())) {
			return column.BoolValue(op == sql.Ne), nil
		}
		return column.BoolValue(meets[column.Compare(args[0], args[1])+1]), nil
	}).implements(c, string(op))
	if d == Streaming {
		o.orElse(op == sql.Ne)
	}
	switch {
	case t.IsFloating() && d == SQL:
		return o.cheap().fast(compareLoop(op, floats).and(func(_ *column.Vector, args []*column.Vector) bool {
			return finite(args[0].Words) && finite(args[1].Words)
		}))
	case t.IsFloating():
		return o.cheap().fast(compareLoop(op, floats))
	case !t.InTexts():
		return o.cheap().fast(compareLoop(op, words))
	case t.ComparesByBytes():
		return o.cheap().fast(compareLoop(op, texts))
	}
	return o
}

func (b *Binder) compare(pos sql.Pos, op sql.Operator, left, right *Expr) (*Expr, error) {
	t, ok := b.comparedAs(left, right)
	if !ok {
		return nil, mismatch(pos, string(op), []*Expr{left, right})
	}
	operands, err := mapAll([]*Expr{left, right}, func(e *Expr) (*Expr, error) { return b.forComparison(e, t) })
	if err != nil {
		return nil, err
	}
	return b.invoke(pos, comparisonCallee{op, t, b.Dialect}.overload(), column.Unknown, operands)
}

// comparedAs is the common type, except that SQL compares a whole number and a
// float exactly, and a stream may compare a time with milliseconds.
func (b *Binder) comparedAs(all ...*Expr) (column.Type, bool) {
	t, clash := commonType(all)
	if clash == nil {
		if t == column.Float && b.Dialect == SQL && slices.ContainsFunc(all, func(e *Expr) bool { return e.Type.IsInteger() }) {
			return column.Double, true
		}
		return t, true
	}
	for _, t := range of(column.TimestampNanos, column.Timestamp, column.Interval, column.Object) {
		if slices.ContainsFunc(all, func(e *Expr) bool { return e.Type == t }) &&
			!slices.ContainsFunc(all, func(e *Expr) bool { return b.cost(e, t) == never }) {
			return t, true
		}
	}
	return t, false
}
