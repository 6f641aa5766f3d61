package scalar

import (
	"math"
	"strings"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/decimal"
	"github.com/freshet-sql/freshet/sql"
)

// decimalConverter converts between a decimal and another number.
func decimalConverter(from, to column.Type, d Dialect) converter {
	switch {
	case to.IsDecimal() && from.IsFloating():
		bitSize := map[column.Type]int{column.Float: 32, column.Double: 64}[from]
		return func(s *site, v column.Value) (column.Value, error) {
			n, ok := decimal.FromFloat(v.Float(), bitSize, to.Scale())
			if !ok {
				return null, problem(sql.NumericValueOutOfRange, "%s is out of range for type %s", v, to)
			}
			return s.decimal(to, n)
		}
	case to.IsDecimal():
		return func(s *site, v column.Value) (column.Value, error) { return s.decimal(to, v.Decimal()) }
	case !to.IsInteger():
		return func(_ *site, v column.Value) (column.Value, error) {
			return convertNumber(column.DoubleValue(v.Float()), to, d, false)
		}
	}
	mode := map[Dialect]decimal.Rounding{Streaming: decimal.TowardZero, SQL: decimal.HalfAway}[d]
	return func(_ *site, v column.Value) (column.Value, error) {
		n, fits := v.Decimal().Round(0, mode).Whole()
		if !fits || to == column.Int && n != int64(int32(n)) {
			return null, problem(sql.NumericValueOutOfRange, "%s is out of range for type %s", v, to)
		}
		return column.LongValue(n), nil
	}
}

// nanosConverter converts from or to a type of nanoseconds, by way of its type of microseconds.
func nanosConverter(from, to column.Type, d Dialect) converter {
	convert := converterFor(from.InMicros(), to.InMicros(), d, false)
	if convert == nil {
		return nil
	}
	return func(s *site, v column.Value) (column.Value, error) {
		var nanos int64
		v.Word, nanos = v.SplitTime()
		v.Type = from.InMicros()
		result, err := convert(s, v)
		if err != nil || !to.IsNanos() {
			return result, err
		}
		word, err := withNanos(timestamp(result.Word), nanos)
		return column.LongValue(int64(word)), err
	}
}

func charConverter(from column.Type, d Dialect) converter {
	asText := converterFor(from, column.String, d, false)
	return func(s *site, v column.Value) (column.Value, error) {
		text, err := asText(s, v)
		text.Text = strings.TrimRight(text.Text, " ")
		return text, err
	}
}

// forComparison converts e to the type that it is compared as. A value that lies outside
// that type becomes one just beyond its range, so that it compares rightly and does not fail.
func (b *Binder) forComparison(e *Expr, t column.Type) (*Expr, error) {
	var err error
	switch {
	case t.IsDecimal() && wholeDigits(e.besideDecimal()) > wholeDigits(t):
		e, err = b.coerce(e, e.besideDecimal())
	case t == column.TimestampNanos && (e.Type == column.Timestamp || e.Type == column.Date || e.untyped && b.cost(e, t) == unreadable):
		e, err = b.coerce(e, column.Timestamp)
	default:
		return e, nil
	}
	if err != nil {
		return nil, err
	}
	return b.invoke(e.Pos, saturatingCast{e.Type, t}.overload(), column.Unknown, []*Expr{e})
}

// saturatingCast converts to a TimestampNanos or to a decimal of the most digits, for forComparison.
type saturatingCast struct{ from, to column.Type }

func (c saturatingCast) overload() *overload {
	return general(c.to, of(c.from), func(s *site, args []column.Value) (column.Value, error) {
		if c.to.IsNanos() {
			return column.LongValue(column.Nanos.FromMicros(args[0].Word)), nil
		}
		n := args[0].Decimal()
		if value, fits := s.arena.Decimal(c.to, n); fits {
			return value, nil
		}
		return column.Value{Text: s.arena.WideDecimal(int64(n.Sign())*math.MaxInt64, 0)}, nil
	}).implements(c, castName)
}
