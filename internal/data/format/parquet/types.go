package parquet

import (
	"encoding/binary"
	"math"
	"math/big"
	"strconv"
	"time"

	"github.com/google/uuid"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"
	meta "github.com/parquet-go/parquet-go/format"

	"github.com/freshet-sql/freshet/internal/data/calendar"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/decimal"
)

// valueType says how the values or elements of a leaf are read.
type valueType struct {
	typ column.Type // the one that suits them; Unknown if there is none
	// convert takes a value that is not null. The result may be of another type, and its text may be borrowed.
	convert  func(parquet.Value) column.Value
	isBinary bool // they are bytes that are read as text, though the file does not say that they are
}

func fromParquet(t parquet.Type, hexBinary bool) valueType {
	switch logical := logicalType(t).(type) {
	case *meta.DateType:
		return words(column.Date, func(v parquet.Value) int64 { return toMicros(integer(v), 24*time.Hour) })
	case *meta.TimeType:
		return times(column.Time, logical.Unit.Value.Duration())
	case *meta.TimestampType:
		return times(column.Timestamp, logical.Unit.Value.Duration())
	case *meta.DecimalType:
		return decimals(int(logical.Precision), int(logical.Scale))
	case *meta.UUIDType:
		return texts(column.String, func(v parquet.Value) string { return uuid.UUID(v.ByteArray()).String() })
	case *meta.JsonType:
		return texts(column.Object, borrowedText)
	case *meta.StringType, *meta.EnumType:
		return texts(column.String, borrowedText)
	case *meta.Float16Type:
		return words(column.Float, func(v parquet.Value) int64 { return column.FloatWord(halfFloat(v.ByteArray())) })
	case *meta.BsonType:
		return valueType{}
	case *meta.IntType:
		switch {
		case logical.IsSigned:
		case logical.BitWidth == 32:
			return words(column.Long, func(v parquet.Value) int64 { return int64(v.Uint32()) })
		case logical.BitWidth == 64:
			return texts(column.Long, func(v parquet.Value) string { return strconv.FormatUint(v.Uint64(), 10) })
		}
	}
	if converted := t.ConvertedType(); converted != nil && *converted == deprecated.Interval {
		return valueType{typ: column.Interval, convert: interval}
	}
	return fromPhysical(t.Kind(), hexBinary)
}

func fromPhysical(kind parquet.Kind, hexBinary bool) valueType {
	switch kind {
	case parquet.Boolean:
		return words(column.Bool, func(v parquet.Value) int64 { return column.BoolWord(v.Boolean()) })
	case parquet.Int32:
		return words(column.Int, integer)
	case parquet.Int64:
		return words(column.Long, parquet.Value.Int64)
	case parquet.Int96:
		return valueType{typ: column.Timestamp, convert: julianTime}
	case parquet.Float:
		return words(column.Float, func(v parquet.Value) int64 { return column.FloatWord(float64(v.Float())) })
	case parquet.Double:
		return words(column.Double, func(v parquet.Value) int64 { return column.FloatWord(v.Double()) })
	}
	if hexBinary {
		return valueType{typ: column.String, convert: rawBytes}
	}
	bytes := texts(column.String, borrowedText) // older programs write their strings so
	bytes.isBinary = true
	return bytes
}

// halfFloat reads IEEE 754's 16 bits: a sign, five of the exponent and ten of the fraction.
func halfFloat(data []byte) float64 {
	bits := binary.LittleEndian.Uint16(data)
	exponent, fraction := int(bits>>10&0x1f), float64(bits&0x3ff)/0x400
	var size float64
	switch {
	case exponent == 0:
		size = math.Ldexp(fraction, -14)
	case exponent < 0x1f:
		size = math.Ldexp(1+fraction, exponent-15)
	case fraction == 0:
		size = math.Inf(1)
	default:
		return math.NaN()
	}
	if bits>>15 == 1 {
		return -size
	}
	return size
}

func logicalType(t parquet.Type) meta.LogicalTypeValue {
	if logical := t.LogicalType(); logical != nil {
		return logical.Value
	}
	return nil
}

func isLocalTime(t parquet.Type) bool {
	stamp, ok := logicalType(t).(*meta.TimestampType)
	return ok && !stamp.IsAdjustedToUTC
}

func words(t column.Type, word func(parquet.Value) int64) valueType {
	return valueType{typ: t, convert: func(v parquet.Value) column.Value { return column.Value{Type: t, Word: word(v)} }}
}

func texts(t column.Type, text func(parquet.Value) string) valueType {
	return valueType{typ: t, convert: func(v parquet.Value) column.Value { return column.StringValue(text(v)) }}
}

func times(t column.Type, unit time.Duration) valueType {
	if unit == time.Nanosecond {
		return words(t.InNanos(), integer)
	}
	return words(t, func(v parquet.Value) int64 { return toMicros(integer(v), unit) })
}

// decimals are read from their text, unless a word holds them. Those of more digits than a decimal has suit a double.
func decimals(precision, scale int) valueType {
	asText := texts(column.Double, func(v parquet.Value) string { return decimalText(v, scale) })
	if scale < 0 || precision < max(scale, 1) || precision > decimal.MaxDigits {
		return asText
	}
	t := column.DecimalOf(precision, scale)
	return valueType{typ: t, convert: func(v parquet.Value) column.Value {
		isWord := v.Kind() == parquet.Int32 || v.Kind() == parquet.Int64
		if isWord && !t.InTexts() && integer(v) < decimal.Pow10(precision) && integer(v) > -decimal.Pow10(precision) {
			return column.Value{Type: t, Word: integer(v)}
		}
		return asText.convert(v)
	}}
}

func rawBytes(v parquet.Value) column.Value {
	return column.Value{Type: column.Bytes, Text: borrowedText(v)}
}

func borrowedText(v parquet.Value) string { return column.Borrow(v.ByteArray()) }

func integer(v parquet.Value) int64 {
	if v.Kind() == parquet.Int32 {
		return int64(v.Int32())
	}
	return v.Int64()
}

// toMicros gives the largest time in place of one that overflows.
func toMicros(n int64, unit time.Duration) int64 {
	scale := unit.Microseconds()
	if n*scale/scale != n {
		return math.MaxInt64
	}
	return n * scale
}

// julianTime reads the timestamps of Spark and Impala, with their nanoseconds if they have any.
func julianTime(v parquet.Value) column.Value {
	const epochDay = 2440588
	parts := v.Int96()
	micros, nanos := column.SplitNanos(int64(parts[1])<<32 | int64(parts[0]))
	micros += toMicros(int64(parts[2])-epochDay, 24*time.Hour)
	if word, ok := column.JoinNanos(micros, nanos); ok && nanos != 0 {
		return column.Value{Type: column.TimestampNanos, Word: word}
	}
	return column.TimestampValue(micros)
}

func decimalText(v parquet.Value, scale int) string {
	const mostDigits = 100
	n := unscaledDecimal(v)
	if scale < 0 || scale > mostDigits {
		return n.String() + "e" + strconv.Itoa(-scale)
	}
	return new(big.Rat).SetFrac(n, new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale)), nil)).FloatString(scale)
}

func unscaledDecimal(v parquet.Value) *big.Int {
	if v.Kind() == parquet.Int32 || v.Kind() == parquet.Int64 {
		return big.NewInt(integer(v))
	}
	twosComplement := v.ByteArray()
	n := new(big.Int).SetBytes(twosComplement)
	if bits := 8 * len(twosComplement); bits > 0 && n.BitLen() == bits {
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(bits)))
	}
	return n
}

func interval(v parquet.Value) column.Value {
	part := func(i int) int64 { return int64(binary.LittleEndian.Uint32(v.ByteArray()[4*i:])) }
	return column.Value{Type: column.Interval,
		Text: calendar.Span{Months: part(0), Days: part(1), Micros: part(2) * calendar.Millisecond}.Pack()}
}
