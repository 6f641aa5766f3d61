package scalar

import (
	"math"
	"slices"

	"github.com/freshet-sql/freshet/internal/column"
	"github.com/freshet-sql/freshet/sql"
)

func operators() []*function {
	all := []*function{
		operator("+", slices.Concat(arithmetic(addition), timeSums())...),
		operator("-", slices.Concat(arithmetic(subtraction), negations(), timeDifferences(), []*overload{fn2(jsonRemove).only(SQL)})...),
		operator("*", append(arithmetic(multiplication),
			try2(scaleSpan), try2(func(f float64, s column.Span) (column.Span, error) { return scaleSpan(s, f) }))...),
		operator("/", append(arithmetic(division), try2(divideSpan))...).rewritten(2, 2, (*Binder).divide),
		operator("%", arithmetic(remainder)...),
		operator("and", connective("and", andLoop, false, Streaming), connective("and", andLoop, false, SQL)),
		operator("or", connective("or", orLoop, true, Streaming), connective("or", orLoop, true, SQL)),
		operator("not", negation().orElse(true).only(Streaming), negation().only(SQL)),
		operator(isNullName, general(column.Bool, of(anyType), func(_ *site, args []column.Value) (column.Value, error) {
			return column.BoolValue(args[0].Null), nil
		}).with(seesNulls).cheap().fast(isNullLoop)),
		operator(string(sql.IsDistinct), distinctness(true)),
		operator(string(sql.IsNotDistinct), distinctness(false)),
		operator("||").rewritten(2, 2, (*Binder).concatenate),
	}
	for op := range comparisons {
		all = append(all, operator(string(op)).rewritten(2, 2, func(b *Binder, pos sql.Pos, args []*Expr) (*Expr, error) {
			return b.compare(pos, op, args[0], args[1])
		}))
	}
	return all
}

// divide keeps the fraction if an operand is a long that PostgreSQL would hold as a numeric.
func (b *Binder) divide(pos sql.Pos, args []*Expr) (*Expr, error) {
	args, err := mapAll(args, func(e *Expr) (*Expr, error) {
		if b.Dialect != SQL || e.Type != column.Long || !e.decimal {
			return e, nil
		}
		wide, err := b.coerce(e, column.Double)
		if err != nil {
			return nil, err
		}
		return wide.AsDecimal(true), nil
	})
	if err != nil {
		return nil, err
	}
	return b.resolve(pos, lookup("/"), args)
}

const isNullName = "is_null"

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

func arithmetic(op operation) (all []*overload) {
	for _, d := range []Dialect{Streaming, SQL} {
		for _, o := range []*overload{
			wholeArithmetic[int32](op, d), wholeArithmetic[int64](op, d), realArithmetic[float32](op, d), realArithmetic[float64](op, d),
		} {
			if all = append(all, o.only(d)); d == Streaming {
				o.cheap()
			}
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

func isFinite(x float64) bool { return x-x == 0 }

func negations() []*overload {
	return []*overload{
		fn1(negate[int32]).cheap().only(Streaming), fn1(negate[int64]).cheap().only(Streaming),
		try1(negateExactly[int32]).only(SQL), try1(negateExactly[int64]).only(SQL),
		fn1(negate[float32]).cheap(), fn1(negate[float64]).cheap(), fn1(negateSpan),
	}
}

func negate[T int32 | int64 | float32 | float64](x T) T { return -x }

func negateExactly[T int32 | int64](x T) (T, error) {
	if x != 0 && x == -x {
		return 0, errRange(codecOf[T]().typ)
	}
	return -x, nil
}

func negation() *overload { return fn1(func(b bool) bool { return !b }).cheap().fast(notLoop) }

// connective is and or or, which one operand with the decisive value settles.
func connective(name string, quick loop, decisive bool, d Dialect) *overload {
	row := func(_ *site, args []column.Value) (column.Value, error) {
		unknown := false
		for _, arg := range args {
			if arg.Null && d == SQL {
				unknown = true
			} else if arg.True() == decisive {
				return column.BoolValue(decisive), nil
			}
		}
		return column.Value{Null: unknown, Word: column.BoolWord(!decisive)}, nil
	}
	mendNulls := func(out *column.Vector, args []*column.Vector) bool {
		var pair [2]column.Value
		for i := range max(len(args[0].Nulls), len(args[1].Nulls)) {
			if args[0].IsNull(i) || args[1].IsNull(i) {
				pair[0], pair[1] = args[0].Value(i), args[1].Value(i)
				value, _ := row(nil, pair[:])
				out.Set(i, value)
			}
		}
		return true
	}
	return general(column.Bool, of(column.Bool, column.Bool), row).named(name,
		name).with(seesNulls).cheap().fast(quick.and(mendNulls)).only(d)
}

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

// comparison follows IEEE 754 for NaN in a streaming expression, and sorts it last in SQL.
func comparison(op sql.Operator, t column.Type, d Dialect) *overload {
	meets := comparisons[op]
	o := general(column.Bool, of(t, t), func(_ *site, args []column.Value) (column.Value, error) {
		if d == Streaming && t.IsFloating() && (math.IsNaN(args[0].Float()) || math.IsNaN(args[1].Float())) {
			return column.BoolValue(op == sql.Ne), nil
		}
		return column.BoolValue(meets[column.Compare(args[0], args[1])+1]), nil
	}).named(string(op), string(op))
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
	case t == column.String:
		return o.cheap().fast(compareLoop(op, texts))
	}
	return o
}

func (b *Binder) compare(pos sql.Pos, op sql.Operator, left, right *Expr) (*Expr, error) {
	t, ok := b.comparedAs(left, right)
	if !ok {
		return nil, mismatch(pos, string(op), []*Expr{left, right})
	}
	return b.invoke(pos, comparison(op, t, b.Dialect), column.Unknown, []*Expr{left, right})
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
	for _, t := range of(column.Timestamp, column.Interval, column.Object) {
		if slices.ContainsFunc(all, func(e *Expr) bool { return e.Type == t }) &&
			!slices.ContainsFunc(all, func(e *Expr) bool { return b.cost(e, t) == never }) {
			return t, true
		}
	}
	return t, false
}

func (b *Binder) concatenate(pos sql.Pos, args []*Expr) (*Expr, error) {
	left, right := args[0], args[1]
	whole := func(e *Expr, t column.Type) bool {
		return e.Type.IsArray() || e.Type == column.Unknown || e.untyped && b.cost(e, t) < unreadable
	}
	name := "append"
	switch {
	case left.Type.IsArray() && whole(right, left.Type), right.Type.IsArray() && whole(left, right.Type):
		name = "array_cat"
	case left.Type.IsArray():
		name = "array_append"
	case right.Type.IsArray():
		name = "array_prepend"
	case left.Type == column.Object && b.cost(right, column.Object) < unreadable:
		name = "json_concat"
	case left.Type != column.String && right.Type != column.String && left.Type != column.Unknown && right.Type != column.Unknown:
		return nil, mismatch(pos, "||", args)
	default:
		return b.builtin(pos, name, b.asText(left), b.asText(right))
	}
	return b.builtin(pos, name, args...)
}
