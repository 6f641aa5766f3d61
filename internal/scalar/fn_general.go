package scalar

import (
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/freshet-sql/freshet/internal/column"
	"github.com/freshet-sql/freshet/sql"
)

func conditionFunctions() []*function {
	return []*function{
		def("if(condition, a, b)", "a if the condition is true, otherwise b. Only one of them is evaluated.",
			"if(1 < 2, 'yes', 'no')", "yes").
			also("ifThenElse").rewritten(3, 3, func(b *Binder, pos sql.Pos, args []*Expr) (*Expr, error) {
			test, err := b.condition(args[0])
			if err != nil {
				return nil, err
			}
			return b.firstTrue(pos, []*Expr{test}, args[1:])
		}),
		def("coalesce(a, ...)", "The first argument that is not null.", "coalesce(null, 2, 3)", "2").rewritten(1, many, (*Binder).coalesce),
		def("default_value(x, d)", "x, or d if x is null.",
			"default_value(null, 0)", "0").also("default", "ifnull").rewritten(2, 2, (*Binder).coalesce),
		def("nullif(a, b)", "Null if a equals b, otherwise a.", "nullif(0, 0)", "NULL").rewritten(2, 2, nullIf),
		def("maximum(a, ...)", "The greatest of the arguments that are not null.",
			"maximum(1, null, 3)", "3", extreme(1)).also("greatest", "math:max"),
		def("minimum(a, ...)", "The least of the arguments that are not null.",
			"minimum('pear', 'apple')", "apple", extreme(-1)).also("least", "math:min"),
		def("clamp(x, low, high)", "x, moved into the range from low to high.", "clamp(12, 0, 10)", "10",
			general(anyElement, of(anyElement, anyElement, anyElement), func(_ *site, args []column.Value) (column.Value, error) {
				return slices.MinFunc([]column.Value{slices.MaxFunc(args[:2], column.Compare), args[2]}, column.Compare), nil
			})),
		def("xor(a, b)", "Whether exactly one is true. Of whole numbers, the bits set in exactly one.", "xor(true, false)", "t",
			fn2(func(a, b bool) bool { return a != b }).cheap(), fn2(bitXor[int32]).cheap(), fn2(bitXor[int64]).cheap()),
		def("num_nulls(a, ...)", "How many arguments are null.", "num_nulls(1, null, 2)", "1", countNulls(true)),
		def("num_nonnulls(a, ...)", "How many arguments are not null.", "num_nonnulls(1, null, 2)", "2", countNulls(false)),
	}
}

func nullIf(b *Binder, pos sql.Pos, args []*Expr) (*Expr, error) {
	return share(pos, args[0], func(x *Expr) (*Expr, error) {
		equal, err := b.compare(pos, sql.Eq, x, args[1])
		if t, clash := commonType(args); err == nil && clash == nil && x.open() {
			x, err = b.coerce(x, t)
		}
		if err != nil {
			return nil, err
		}
		return b.firstTrue(pos, []*Expr{equal}, []*Expr{Constant(null), x})
	})
}

func extreme(direction int) *overload {
	return general(anyElement, of(anyElement, anyElement), func(_ *site, args []column.Value) (column.Value, error) {
		best := args[0]
		for _, arg := range args[1:] {
			if !arg.Null && (best.Null || column.Compare(arg, best) == direction) {
				best = arg
			}
		}
		return best, nil
	}).repeated().with(seesNulls)
}

func countNulls(wanted bool) *overload {
	return general(column.Int, of(anyType, anyType), func(_ *site, args []column.Value) (count column.Value, _ error) {
		for _, arg := range args {
			count.Word += column.BoolWord(arg.Null == wanted)
		}
		return count, nil
	}).repeated().with(seesNulls)
}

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
			column.Timestamp: firstInstant, column.Date: firstInstant, column.Time: 0,
			column.Float: column.FloatWord(-math.MaxFloat32), column.Double: column.FloatWord(-math.MaxFloat64), column.String: 0,
		})),
		def("maximum_value(type)", "The type's greatest finite value.",
			"maximum_value('int')", "2147483647").rewritten(1, 1, valueOfType(map[column.Type]int64{
			column.Bool: 1, column.Int: math.MaxInt32, column.Long: math.MaxInt64,
			column.Timestamp: lastInstant, column.Date: lastInstant + 1 - column.Day, column.Time: column.Day - 1,
			column.Float: column.FloatWord(math.MaxFloat32), column.Double: column.FloatWord(math.MaxFloat64),
		})),
		instanceOf("Boolean", column.Bool, "true"), instanceOf("Integer", column.Int, "1"), instanceOf("Long", column.Long, "5000000000"),
		instanceOf("Float", column.Float, "cast(1 as float4)"), instanceOf("Double",
			column.Double, "1.5"), instanceOf("String", column.String, "'a'"),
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
	if err == nil && b.Dialect == SQL && x.Type.IsFloating() && t.IsInteger() {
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
	o := conversion(args[0].Type, t, SQL, args[0].decimal)
	if o == nil {
		return b.cast(pos, args[0], t)
	}
	call := newCall(pos, o.named("try_cast", "try_cast"), t, args[0])
	call.lenient = true
	return fold(call)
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
		text := map[column.Type]string{column.Object: "{}", column.Interval: column.Span{}.Pack()}[t]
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

// ambient makes a function without arguments that reads its site.
func ambient(result column.Type, t traits, word func(s *site) int64) *overload {
	return general(result, nil, func(s *site, _ []column.Value) (column.Value, error) {
		return column.Value{Word: word(s)}, nil
	}).with(volatile | t)
}

// uniform is at least 0 and below 1.
func (s *site) uniform() float64 { return float64(s.draw()>>11) / (1 << 53) }

func rowFunctions() []*function {
	return []*function{
		def("eventTimestamp()", "When the row arrived, in epoch milliseconds.", "eventTimestamp() >= 0", "t",
			ambient(column.Long, 0, func(s *site) int64 { return toMillis(s.meta().Stamp) })),
		def("row_id()", "The row's place in the order of all input.", "row_id() >= 0", "t",
			ambient(column.Long, 0, func(s *site) int64 { return s.meta().ID })),
		def("random()", "A double from 0 up to, but not including, 1.", "random() < 1", "t",
			ambient(column.Double, draws, func(s *site) int64 { return column.FloatWord(s.uniform()) })).also("rand"),
		def("random_int(low, high)", "A whole number from low to high, both included.",
			"random_int(4, 4)", "4", randomInt(column.Int), randomInt(column.Long)),
		def("random_normal([mean, stddev])", "A draw from a normal distribution, by default the standard one.", "random_normal(5, 0)", "5",
			general(column.Double, of(column.Double, column.Double), func(s *site, args []column.Value) (column.Value, error) {
				z := math.Sqrt(-2*math.Log(1-s.uniform())) * math.Cos(2*math.Pi*s.uniform())
				return column.DoubleValue(args[0].Float() + z*args[1].Float()), nil
			}).with(volatile|draws)).defaults(column.DoubleValue(0), column.DoubleValue(1)),
		def("uuid()", "A random UUID as text. It comes from the engine's seed, so it is no secret.", "length(uuid())", "36",
			general(column.String, nil, func(s *site, _ []column.Value) (column.Value, error) {
				high, low := s.draw()&^0xf000|0x4000, s.draw()>>2|1<<63
				return s.text(fmt.Appendf(s.buf[:0], "%08x-%04x-%04x-%04x-%012x",
					high>>32, high>>16&0xffff, high&0xffff, low>>48, low<<16>>16))
			}).with(volatile|draws)).also("gen_random_uuid"),
	}
}

func randomInt(t column.Type) *overload {
	return general(t, of(t, t), func(s *site, args []column.Value) (column.Value, error) {
		low, high := args[0].Word, args[1].Word
		if low > high {
			return null, unfit(sql.InvalidParameterValue, "random_int needs low <= high, not %d and %d", low, high)
		}
		offset := s.draw()
		if count := uint64(high-low) + 1; count != 0 {
			offset, _ = bits.Mul64(offset, count)
		}
		return column.LongValue(low + int64(offset)), nil
	}).with(volatile | draws)
}
