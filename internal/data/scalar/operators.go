package scalar

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/data/calendar"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/sql"
)

func operators() []*function {
	all := []*function{
		operator("+", slices.Concat(arithmetic(addition), timeSums(), fineSums())...),
		operator("-", slices.Concat(arithmetic(subtraction), negations(), timeDifferences(), fineDifferences(), onlyIn(SQL, jsonRemovals()))...),
		operator("*", append(arithmetic(multiplication),
			try2(scaleSpan), try2(func(f float64, s calendar.Span) (calendar.Span, error) { return scaleSpan(s, f) }))...),
		operator("/", append(arithmetic(division), try2(divideSpan))...).rewritten(2, 2, (*Binder).divide),
		operator("%", arithmetic(remainder)...),
		operator("and", connective(andLoop, false, Streaming), connective(andLoop, false, SQL)),
		operator("or", connective(orLoop, true, Streaming), connective(orLoop, true, SQL)),
		operator("not", negation().orElse(true).only(Streaming), negation().only(SQL)),
		operator(isNullName, general(column.Bool, of(anyType), func(_ *site, args []column.Value) (column.Value, error) {
			return column.BoolValue(args[0].Null), nil
		}).with(seesNulls).cheap().fast(isNullLoop)),
		operator(string(sql.IsDistinct), distinctness(true)),
		operator(string(sql.IsNotDistinct), distinctness(false)),
		assignPart(),
		operator("||").rewritten(2, 2, (*Binder).concatenate),
	}
	all = append(all, castOperators()...)
	for op := range comparisons {
		all = append(all, operator(string(op)).rewritten(2, 2, func(b *Binder, pos sql.Pos, args []*Expr) (*Expr, error) {
			return b.compare(pos, op, args[0], args[1])
		}))
	}
	return all
}

const isNullName = "is_null"

func negation() *overload { return fn1(func(b bool) bool { return !b }).cheap().fast(notLoop) }

// connective is and or or, which one operand with the decisive value settles.
func connective(quick loop, decisive bool, d Dialect) *overload {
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
				pair = [2]column.Value{args[0].Value(i), args[1].Value(i)}
				value, _ := row(nil, pair[:])
				out.Set(i, value)
			}
		}
		return true
	}
	return general(column.Bool, of(column.Bool, column.Bool), row).
		with(seesNulls).cheap().fast(quick.and(mendNulls)).only(d)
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
	case left.Type == column.Bytes && b.cost(right, column.Bytes) != never, right.Type == column.Bytes && left.open():
	case !left.Type.IsText() && !right.Type.IsText() && left.Type != column.Unknown && right.Type != column.Unknown:
		return nil, mismatch(pos, "||", args)
	default:
		return b.builtin(pos, name, b.asText(left), b.asText(right))
	}
	return b.builtin(pos, name, args...)
}
