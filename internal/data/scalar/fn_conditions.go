package scalar

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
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
		if err != nil {
			return nil, err
		}
		if _, clash := commonType(args); clash == nil && (x.open() || b.widensToCompare(x, args[1])) {
			both, err := b.Unify(x, args[1])
			if err != nil {
				return nil, err
			}
			x = both[0]
		}
		return b.firstTrue(pos, []*Expr{equal}, []*Expr{Constant(null), x})
	})
}

// widensToCompare reports whether PostgreSQL converts x to compare it with other. The result of nullif then has that type.
func (b *Binder) widensToCompare(x, other *Expr) bool {
	return b.Dialect == SQL && !isOfFirstLevel(other) && x.Type.IsInteger() && (other.Type.IsFloating() || other.isDecimal())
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
