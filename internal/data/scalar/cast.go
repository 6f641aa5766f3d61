package scalar

import (
	"bytes"
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/freshet-sql/freshet/internal/data/calendar"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/sql"
)

const castName = "::"

func parse(t column.Type, text string) (column.Value, error) {
	value, err := column.Parse(t, text)
	switch {
	case err == nil:
		return value, nil
	case errors.Is(err, column.ErrRange) && t.Elem().IsDecimal():
		return null, problem(sql.NumericValueOutOfRange, "%v", err)
	case errors.Is(err, column.ErrRange):
		return null, unfit(sql.NumericValueOutOfRange, "%v", err)
	case t.IsTemporal() || t == column.Interval:
		return null, unfit(sql.InvalidDatetimeFormat, "%v", err)
	}
	return null, unfit(sql.InvalidTextRepresentation, "%v", err)
}

// converter converts a value that is not null.
type converter func(s *site, v column.Value) (column.Value, error)

// castCallee converts a value from one type to another.
type castCallee struct {
	from, to column.Type
	dialect  Dialect
	decimal  bool // ties round away from zero
	try      bool // it was written as try_cast
}

// newCast returns the cast of e to a type. What makes no difference to the
// result is left out, so that casts that do the same are equal.
func newCast(e *Expr, to column.Type, d Dialect) castCallee {
	c := castCallee{from: e.Type, to: to, dialect: d}
	if c.widening() != nil {
		c.dialect = SQL
	}
	c.decimal = d == SQL && e.isDecimal() && c.from.Elem().IsFloating() && to.Elem().IsInteger()
	return c
}

// widening returns the loop of a cast that cannot fail, or nil for any other.
func (c castCallee) widening() loop {
	switch from, to := c.from, c.to; {
	case from == column.Int && to == column.Long, from == column.Float && to == column.Double,
		from == column.Date && to == column.Timestamp:
		return copyLoop
	case from == column.Char && to == column.String:
		return copyLoop
	case to.IsDecimal():
		return rescalingLoop(from, to)
	case from.IsDecimal() && !from.InTexts() && to == column.Double:
		return decimalToDoubleLoop(from.Scale())
	case from.IsInteger() && to == column.Double:
		return toDoubleLoop
	case from.IsInteger() && to == column.Float:
		return loop(toDoubleLoop).and(func(out *column.Vector, args []*column.Vector) bool {
			// A wider number would be rounded twice.
			return fit(args[0].Words, 53) && roundToFloats(out.Floats())
		})
	}
	return nil
}

// overload returns nil if there is no such cast.
func (c castCallee) overload() *overload {
	convert := converterFor(c.from, c.to, c.dialect, c.decimal)
	if convert == nil {
		return nil
	}
	o := general(c.to, of(c.from), func(s *site, args []column.Value) (column.Value, error) {
		value, err := convert(s, args[0])
		if err != nil && c.try {
			return null, errNull
		}
		return value, err
	})
	if quick := c.widening(); quick != nil {
		o.cheap().fast(quick)
	}
	if c.try {
		return o.implements(c, "try_cast")
	}
	return o.implements(c, castName)
}

// Convert casts a value as SQL does.
func Convert(v column.Value, to column.Type) (column.Value, error) {
	convert := converterFor(v.Type, to, SQL, false)
	switch {
	case convert == nil:
		return null, problem(sql.CannotCoerce, "cannot convert %s to %s", v.Type, to)
	case v.Null:
		return column.NullOf(to), nil
	}
	result, err := convert(&site{}, v)
	result.Type = to
	return result, err
}

func converterFor(from, to column.Type, d Dialect, decimal bool) converter {
	switch {
	case from == to:
		return func(_ *site, v column.Value) (column.Value, error) { return v, nil }
	case from == column.Char:
		return converterFor(column.String, to, d, decimal)
	case to == column.Char:
		return charConverter(from, d)
	case from == column.Object && (to != column.String || d == Streaming):
		return func(_ *site, v column.Value) (column.Value, error) { return fromJSON(gjson.Parse(v.Text), to) }
	case to == column.String:
		return func(s *site, v column.Value) (column.Value, error) { return s.text(appendAsText(s.buf[:0], v, d)) }
	case from == column.String && to == column.Bool && d == Streaming:
		return func(_ *site, v column.Value) (column.Value, error) {
			return column.BoolValue(strings.EqualFold(v.Text, "true")), nil
		}
	case from == column.String:
		return func(_ *site, v column.Value) (column.Value, error) {
			if d == Streaming && to.IsInteger() && strings.TrimSpace(v.Text) != v.Text {
				return null, nil
			}
			return parse(to, v.Text)
		}
	case to == column.Object:
		return func(s *site, v column.Value) (column.Value, error) { return s.text(v.AppendJSON(s.buf[:0])) }
	case from.IsArray() && to.IsArray():
		return arrayConverter(to.Elem(), converterFor(from.Elem(), to.Elem(), d, decimal))
	case from.IsDecimal() && (to.IsNumber() || to == column.Bool), to.IsDecimal() && (from.IsNumber() || from == column.Bool):
		return decimalConverter(from, to, d)
	case from.IsNanos() || to.IsNanos():
		return nanosConverter(from, to, d)
	case from <= column.Double && to <= column.Double:
		return func(_ *site, v column.Value) (column.Value, error) { return convertNumber(v, to, d, decimal) }
	}
	return timeConverter(from, to)
}

func arrayConverter(to column.Type, convert converter) converter {
	if convert == nil {
		return nil
	}
	return func(s *site, array column.Value) (column.Value, error) {
		var packed []byte
		for v := range array.Elements() {
			if !v.Null {
				var err error
				v, err = convert(s, v)
				if err != nil {
					return null, err
				}
			}
			v.Type = to
			packed = column.PackElement(packed, v)
		}
		return column.Value{Text: column.Borrow(packed)}, nil
	}
}

// appendAsText is the text of a cast, where Siddhi gives a whole float one decimal.
func appendAsText(dst []byte, v column.Value, d Dialect) []byte {
	if v.Type == column.Bool {
		return strconv.AppendBool(dst, v.True())
	}
	start := len(dst)
	dst = v.AppendText(dst)
	if d == Streaming && v.Type.IsFloating() && isFinite(v.Float()) && !bytes.ContainsRune(dst[start:], '.') {
		if exponent := bytes.IndexByte(dst[start:], 'e'); exponent >= 0 {
			return slices.Insert(dst, start+exponent, '.', '0')
		}
		return append(dst, ".0"...)
	}
	return dst
}

// convertNumber converts among the numbers and Bool.
func convertNumber(v column.Value, to column.Type, d Dialect, decimal bool) (column.Value, error) {
	f := v.Float()
	switch {
	case to == column.Bool:
		return column.BoolValue(f == 1 || d == SQL && f != 0), nil
	case to == column.Double:
		return column.DoubleValue(f), nil
	case to == column.Float:
		narrow := float64(float32(f))
		if !v.Type.IsFloating() {
			narrow = float64(float32(v.Word))
		}
		if d == SQL && isFinite(f) && !isFinite(narrow) {
			return null, errUnfitNumber(v, to)
		}
		return column.DoubleValue(narrow), nil
	case !v.Type.IsFloating():
		if to == column.Long {
			return column.LongValue(v.Word), nil
		}
		if d == SQL && v.Word != int64(int32(v.Word)) {
			return null, errUnfitNumber(v, to)
		}
		return column.IntValue(int32(v.Word)), nil
	case d == Streaming:
		n, _ := saturate(f, to)
		return column.LongValue(n), nil
	case decimal:
		f = math.Round(f)
	}
	n, exact := saturate(math.RoundToEven(f), to)
	if !exact {
		return null, errUnfitNumber(v, to)
	}
	return column.LongValue(n), nil
}

func errUnfitNumber(v column.Value, to column.Type) error {
	return unfit(sql.NumericValueOutOfRange, "%s is out of range for type %s", v, to)
}

// saturate drops f's fraction and, as Java does, stops at the ends of the type and takes NaN for 0.
func saturate(f float64, t column.Type) (n int64, fits bool) {
	most := int64(math.MaxInt64)
	if t == column.Int {
		most = math.MaxInt32
	}
	switch {
	case math.IsNaN(f):
		return 0, false
	case f >= float64(most)+1:
		return most, false
	case f < -float64(most)-1:
		return -most - 1, false
	}
	return int64(f), true
}

// timeConverter converts among times, and between times and numbers of milliseconds.
func timeConverter(from, to column.Type) converter {
	word := func(f func(int64) int64) converter {
		return func(_ *site, v column.Value) (column.Value, error) { return column.LongValue(f(v.Word)), nil }
	}
	switch {
	case from == column.Date && to == column.Timestamp, from == column.Timestamp && to == column.Date:
		return word(func(t int64) int64 { return calendar.FloorTo(t, calendar.Day) })
	case from == column.Timestamp && to == column.Time:
		return word(calendar.SinceMidnight)
	case from.IsTemporal() && to == column.Long:
		return word(calendar.Millis)
	case from.IsNumber() && to == column.Timestamp:
		return func(_ *site, v column.Value) (column.Value, error) {
			t, err := instant(v.Float(), calendar.Millisecond)
			return column.TimestampValue(int64(t)), err
		}
	case from.IsNumber() && to == column.Interval:
		return func(s *site, v column.Value) (column.Value, error) {
			span, err := scaleSpan(calendar.Span{Micros: calendar.Millisecond}, v.Float())
			if err != nil {
				return null, err
			}
			return s.text(span.AppendPacked(s.buf[:0]))
		}
	case from == column.Time && to == column.Interval:
		return func(s *site, v column.Value) (column.Value, error) {
			return s.text(calendar.Span{Micros: v.Word}.AppendPacked(s.buf[:0]))
		}
	case from == column.Interval && to == column.Time:
		return func(_ *site, v column.Value) (column.Value, error) {
			return column.LongValue(calendar.SinceMidnight(calendar.UnpackSpan(v.Text).Micros)), nil
		}
	case from == column.Interval && to == column.Long:
		return func(_ *site, v column.Value) (column.Value, error) {
			return column.LongValue(calendar.Millis(calendar.UnpackSpan(v.Text).Length())), nil
		}
	}
	return nil
}

// fromJSON reads a JSON value as a t. JSON's null is null.
func fromJSON(value gjson.Result, t column.Type) (column.Value, error) {
	switch {
	case value.Type == gjson.Null:
		return column.NullOf(t), nil
	case t == column.Object:
		return column.Value{Type: t, Text: value.Raw}, nil
	case value.Type == gjson.String && t == column.Bytes:
		data, err := column.ParseBase64(value.Str)
		if err != nil {
			return null, unfit(sql.InvalidTextRepresentation, "%v", err)
		}
		return data, nil
	case value.Type == gjson.String:
		return parse(t, value.Str)
	case value.Type == gjson.Number && t.IsInteger() && strings.ContainsAny(value.Raw, ".eE"):
		return convertNumber(column.DoubleValue(value.Num), t, SQL, true)
	}
	return parse(t, value.Raw)
}
