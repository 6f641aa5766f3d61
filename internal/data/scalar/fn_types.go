package scalar

import (
	"math"

	"github.com/freshet-sql/freshet/internal/data/calendar"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/decimal"
	"github.com/freshet-sql/freshet/sql"
)

func typeFunctions() []*function {
	return []*function{
		def("convert_type(x, type)", "x as another type, with fractions dropped.",
			"convert_type(2.9, 'int')", "2").also("convert").rewritten(2, 2, convertType),
		operator("cast").rewritten(2, 2, convertType),
		def("try_cast(x, type)", "Like a cast in SQL, but null where that would fail.",
			"try_cast('abc', 'long')", "NULL").rewritten(2, 2, tryCast),
		def("type_of(x)", "The name of x's type.",
			"type_of(1.5)", "double").rewritten(1, 1, func(_ *Binder, pos sql.Pos, args []*Expr) (*Expr, error) {
			return constantAt(pos, column.StringValue(args[0].Type.String())), nil
		}),
		def("zero_value(type)", "The type's zero: 0, false, empty text or the epoch.",
			"zero_value('long')", "0").rewritten(1, 1, valueOfType(nil)),
		def("minimum_value(type)", "The type's least finite value.",
			"minimum_value('int')", "-2147483648").rewritten(1, 1, valueOfType(map[column.Type]int64{
			column.Bool: 0, column.Int: math.MinInt32, column.Long: math.MinInt64,
			column.Timestamp: calendar.FirstInstant, column.Date: calendar.FirstInstant, column.Time: 0,
			column.Float: column.FloatWord(-math.MaxFloat32), column.Double: column.FloatWord(-math.MaxFloat64), column.String: 0,
		})),
		def("maximum_value(type)", "The type's greatest finite value.",
			"maximum_value('int')", "2147483647").rewritten(1, 1, valueOfType(map[column.Type]int64{
			column.Bool: 1, column.Int: math.MaxInt32, column.Long: math.MaxInt64,
			column.Timestamp: calendar.LastInstant, column.Date: calendar.LastInstant + 1 - calendar.Day, column.Time: calendar.Day - 1,
			column.Float: column.FloatWord(math.MaxFloat32), column.Double: column.FloatWord(math.MaxFloat64),
		})),
		instanceOf("Boolean", column.Bool, "true"), instanceOf("Integer", column.Int, "1"), instanceOf("Long", column.Long, "5000000000"),
		instanceOf("Float", column.Float, "cast(1 as float4)"), instanceOf("Double", column.Double, "1.5"),
		instanceOf("String", column.String, "'a'"),
		def("is_finite(x)", "Whether x is neither infinite nor NaN.", "is_finite(1.5)", "t", fn1(isFinite).cheap()),
		def("is_infinite(x)", "Whether x is one of the infinities.",
			"is_infinite('-Infinity')", "t", fn1(func(x float64) bool { return math.IsInf(x, 0) }).cheap()),
		def("is_nan(x)", "Whether x is NaN.", "is_nan('NaN')", "t", fn1(math.IsNaN).cheap()),
		def("is_zero(x)", "Whether x is zero.", "is_zero(0.0)", "t", fn1(func(x float64) bool { return x == 0 }).cheap()),
		operator("math:parseInt").rewritten(1, 1, convertTo(column.Int)),
		operator("math:parseLong").rewritten(1, 1, convertTo(column.Long)),
		operator("math:parseFloat").rewritten(1, 1, convertTo(column.Float)),
		operator("math:parseDouble").rewritten(1, 1, convertTo(column.Double)),
	}
}

func convertTo(t column.Type) rewrite {
	return func(b *Binder, pos sql.Pos, args []*Expr) (*Expr, error) { return b.cast(pos, args[0], t) }
}

func convertType(b *Binder, pos sql.Pos, args []*Expr) (*Expr, error) {
	t, err := typeArgument(args[1])
	x := args[0]
	if err == nil && b.Dialect == SQL && (x.Type.IsFloating() || x.Type.IsDecimal()) && t.IsInteger() {
		x, err = b.builtin(pos, "trunc", x)
	}
	if err != nil {
		return nil, err
	}
	return b.cast(pos, x, t)
}

func tryCast(b *Binder, pos sql.Pos, args []*Expr) (*Expr, error) {
	t, err := typeArgument(args[1])
	if err != nil {
		return nil, err
	}
	if args[0].givesDigitsTo(t) {
		args = []*Expr{Constant(column.StringValue(args[0].digits))}
	}
	cast := newCast(args[0], t, SQL)
	cast.try = true
	o := cast.overload()
	if o == nil {
		return b.cast(pos, args[0], t)
	}
	call := newCall(pos, o, t, args[0])
	call.lenient = true
	return fold(call, o)
}

// valueOfType gives a word from the table, or without one the type's zero.
func valueOfType(table map[column.Type]int64) rewrite {
	return func(_ *Binder, pos sql.Pos, args []*Expr) (*Expr, error) {
		t, err := typeArgument(args[0])
		if err != nil {
			return nil, err
		}
		word, ok := table[t]
		if !ok && table != nil {
			return nil, sql.Errorf(args[0].Pos, sql.InvalidParameterValue, "type %s has no such value", t)
		}
		if t.IsDecimal() {
			zero, _ := column.DecimalValue(t, decimal.Number{})
			return constantAt(pos, zero), nil
		}
		text := map[column.Type]string{column.Object: "{}", column.Interval: calendar.Span{}.Pack()}[t]
		return constantAt(pos, column.Value{Type: t, Word: word, Text: text}), nil
	}
}

func instanceOf(name string, t column.Type, example string) *function {
	name = "instanceOf" + name
	return def(name+"(x)", "Whether x has the type "+t.String()+" and is not null.", name+"("+example+")", "t",
		general(column.Bool, of(anyType), func(_ *site, args []column.Value) (column.Value, error) {
			if args[0].Type == column.Object {
				held, _ := plainValue(toBody(args[0]))
				return column.BoolValue(held.Type == t), nil
			}
			return column.BoolValue(args[0].Type == t), nil
		}).orElse(false))
}
