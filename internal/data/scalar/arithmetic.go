package scalar

import (
	"math"

	"github.com/freshet-sql/freshet/internal/data/calendar"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/sql"
)

// operation is an arithmetic operator.
type operation struct {
	whole     func(a, b int64) (result int64, exact bool) // wraps around if it is not exact
	real      func(a, b float64) float64
	wholeLoop func(out, x, y []int64) bool
	realLoop  func(out, x, y []float64) bool
	safeWidth int // operands of so many bits cannot overflow
	divides   bool
}

var (
	addition = operation{
		whole: func(a, b int64) (int64, bool) { return a + b, a+b > a == (b > 0) },
		real:  func(a, b float64) float64 { return a + b }, wholeLoop: addAll[int64], realLoop: addAll[float64], safeWidth: 62,
	}
	subtraction = operation{
		whole: func(a, b int64) (int64, bool) { return a - b, a-b < a == (b > 0) },
		real:  func(a, b float64) float64 { return a - b }, wholeLoop: subtractAll[int64], realLoop: subtractAll[float64], safeWidth: 62,
	}
	multiplication = operation{
		whole: func(a, b int64) (int64, bool) { return a * b, a == 0 || a*b/a == b && (a != -1 || b != math.MinInt64) },
		real:  func(a, b float64) float64 { return a * b }, wholeLoop: multiplyAll[int64], realLoop: multiplyAll[float64], safeWidth: 32,
	}
	division = operation{
		whole: func(a, b int64) (int64, bool) { return a / b, a != math.MinInt64 || b != -1 },
		real:  func(a, b float64) float64 { return a / b }, wholeLoop: divideAll[int64],
		realLoop: divideAll[float64], safeWidth: 63, divides: true,
	}
	remainder = operation{
		whole: func(a, b int64) (int64, bool) { return a % b, true },
		real:  math.Mod, wholeLoop: remainderAll, realLoop: func(_, _, _ []float64) bool { return false }, safeWidth: 63, divides: true,
	}
)

func errRange(t column.Type) error {
	return unfit(sql.NumericValueOutOfRange, "the result is out of range for type %s", t)
}

// arithmetic returns an operator's overloads for all types of numbers, in both dialects.
func arithmetic(op operation) (all []*overload) {
	for _, d := range []Dialect{Streaming, SQL} {
		for _, o := range []*overload{
			wholeArithmetic[int32](op, d), wholeArithmetic[int64](op, d), realArithmetic[float32](op, d), realArithmetic[float64](op, d),
		} {
			if d == Streaming { // where no arithmetic fails
				o.cheap()
			}
			all = append(all, o.only(d))
		}
	}
	return all
}

// wholeArithmetic wraps around in a streaming expression, and fails in SQL.
func wholeArithmetic[T int32 | int64](op operation, d Dialect) *overload {
	t := codecOf[T]().typ
	quick := binaryLoop(words, words, op.wholeLoop)
	if t == column.Int {
		quick = quick.and(func(out *column.Vector, _ []*column.Vector) bool { return fit(out.Words, 32) })
	} else if d == SQL {
		quick = quick.and(func(_ *column.Vector, args []*column.Vector) bool {
			return fit(args[0].Words, op.safeWidth) && fit(args[1].Words, op.safeWidth)
		})
	}
	return try2(func(a, b T) (T, error) {
		if op.divides && b == 0 {
			return 0, errDivision
		}
		result, exact := op.whole(int64(a), int64(b))
		if d == SQL && (!exact || int64(T(result)) != result) {
			return 0, errRange(t)
		}
		return T(result), nil
	}).fast(quick)
}

func realArithmetic[T float32 | float64](op operation, d Dialect) *overload {
	t := codecOf[T]().typ
	quick := binaryLoop(floats, floats, op.realLoop)
	if t == column.Float {
		quick = quick.and(func(out *column.Vector, _ []*column.Vector) bool { return roundToFloats(out.Floats()) })
	}
	if d == SQL {
		quick = quick.and(func(out *column.Vector, _ []*column.Vector) bool { return finite(out.Words) })
	}
	return try2(func(a, b T) (T, error) {
		if op.divides && b == 0 {
			return 0, errDivision
		}
		result := T(op.real(float64(a), float64(b)))
		if d == SQL && !isFinite(float64(result)) && isFinite(float64(a)) && isFinite(float64(b)) {
			return 0, errRange(t)
		}
		return result, nil
	}).fast(quick)
}

// isFinite is cheaper than asking for NaN and both infinities, for which x-x is NaN.
func isFinite(x float64) bool { return x-x == 0 }

func negations() []*overload {
	return []*overload{
		fn1(negate[int32]).cheap().only(Streaming), fn1(negate[int64]).cheap().only(Streaming),
		try1(negateExactly[int32]).only(SQL), try1(negateExactly[int64]).only(SQL),
		fn1(negate[float32]).cheap(), fn1(negate[float64]).cheap(), fn1(calendar.Span.Neg),
	}
}

func negate[T int32 | int64 | float32 | float64](x T) T { return -x }

func negateExactly[T int32 | int64](x T) (T, error) {
	if x != 0 && x == -x {
		return 0, errRange(codecOf[T]().typ)
	}
	return -x, nil
}

// divide keeps the fraction if an operand is a long that PostgreSQL would hold as a numeric.
func (b *Binder) divide(pos sql.Pos, args []*Expr) (*Expr, error) {
	args, err := mapAll(args, func(e *Expr) (*Expr, error) {
		if b.Dialect != SQL || e.Type != column.Long || !e.isDecimal() {
			return e, nil
		}
		wide, err := b.coerce(e, column.Double)
		if err != nil {
			return nil, err
		}
		return wide.WithFlavor(Decimal), nil
	})
	if err != nil {
		return nil, err
	}
	return b.resolve(pos, lookup("/"), args)
}
