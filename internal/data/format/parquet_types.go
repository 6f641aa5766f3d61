package format

import (
	"encoding/binary"
	"math"
	"math/big"
	"strconv"
	"time"
	"unsafe"

	"github.com/google/uuid"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"
	thrift "github.com/parquet-go/parquet-go/format"

	"github.com/freshet-sql/freshet/internal/data/calendar"
	"github.com/freshet-sql/freshet/internal/data/column"
)

// fromParquet returns the type that suits a Parquet type, and how to read a value that
// is not null. The value may be of another type, and its text may be borrowed.
func fromParquet(t parquet.Type) (column.Type, func(parquet.Value) column.Value) {
	switch logical := logicalType(t).(type) {
	case *thrift.DateType:
		return words(column.Date, func(v parquet.Value) int64 { return toMicros(integer(v), 24*time.Hour) })
	case *thrift.TimeType:
		return words(column.Time, func(v parquet.Value) int64 { return toMicros(integer(v), logical.Unit.Value.Duration()) })
	case *thrift.TimestampType:
		return words(column.Timestamp, func(v parquet.Value) int64 { return toMicros(integer(v), logical.Unit.Value.Duration()) })
	case *thrift.DecimalType:
		return texts(column.Double, func(v parquet.Value) string { return decimalText(v, int(logical.Scale)) })
	case *thrift.UUIDType:
		return texts(column.String, func(v parquet.Value) string { return uuid.UUID(v.ByteArray()).String() })
	case *thrift.JsonType:
		return texts(column.Object, borrowedText)
	case *thrift.Float16Type, *thrift.BsonType:
		return column.Unknown, nil
	case *thrift.IntType:
		if !logical.IsSigned && logical.BitWidth == 32 {
			return words(column.Long, func(v parquet.Value) int64 { return int64(v.Uint32()) })
		} else if !logical.IsSigned && logical.BitWidth == 64 {
			return texts(column.Long, func(v parquet.Value) string { return strconv.FormatUint(v.Uint64(), 10) })
		}
	}
	if converted := t.ConvertedType(); converted != nil && *converted == deprecated.Interval {
		return column.Interval, interval
	}
	return fromPhysical(t.Kind())
}

func fromPhysical(kind parquet.Kind) (column.Type, func(parquet.Value) column.Value) {
	switch kind {
	case parquet.Boolean:
		return words(column.Bool, func(v parquet.Value) int64 { return column.BoolWord(v.Boolean()) })
	case parquet.Int32:
		return words(column.Int, integer)
	case parquet.Int64:
		return words(column.Long, parquet.Value.Int64)
	case parquet.Int96:
		return words(column.Timestamp, julianMicros)
	case parquet.Float:
		return words(column.Float, func(v parquet.Value) int64 { return column.FloatWord(float64(v.Float())) })
	case parquet.Double:
		return words(column.Double, func(v parquet.Value) int64 { return column.FloatWord(v.Double()) })
	}
	return texts(column.String, borrowedText)
}

func logicalType(t parquet.Type) thrift.LogicalTypeValue {
	if logical := t.LogicalType(); logical != nil {
		return logical.Value
	}
	return nil
}

func isLocalTime(t parquet.Type) bool {
	stamp, ok := logicalType(t).(*thrift.TimestampType)
	return ok && !stamp.IsAdjustedToUTC
}

func words(t column.Type, word func(parquet.Value) int64) (column.Type, func(parquet.Value) column.Value) {
	return t, func(v parquet.Value) column.Value { return column.Value{Type: t, Word: word(v)} }
}

func texts(t column.Type, text func(parquet.Value) string) (column.Type, func(parquet.Value) column.Value) {
	return t, func(v parquet.Value) column.Value { return column.StringValue(text(v)) }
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
	switch {
	case scale == 0:
		return calendar.FloorTo(n, 1000) / 1000
	case n*scale/scale != n:
		return math.MaxInt64
	}
	return n * scale
}

// julianMicros reads the timestamps of Spark and Impala.
func julianMicros(v parquet.Value) int64 {
	const epochDay = 2440588
	parts := v.Int96()
	return toMicros(int64(parts[2])-epochDay, 24*time.Hour) + (int64(parts[1])<<32|int64(parts[0]))/1000
}

func decimalText(v parquet.Value, scale int) string {
	const mostDigits = 100
	n := new(big.Int)
	if v.Kind() == parquet.Int32 || v.Kind() == parquet.Int64 {
		n.SetInt64(integer(v))
	} else if digits := v.ByteArray(); n.SetBytes(digits).BitLen() == 8*len(digits) && len(digits) > 0 {
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(digits))))
	}
	if scale < 0 || scale > mostDigits {
		return n.String() + "e" + strconv.Itoa(-scale)
	}
	return new(big.Rat).SetFrac(n, new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale)), nil)).FloatString(scale)
}

func interval(v parquet.Value) column.Value {
	part := func(i int) int64 { return int64(binary.LittleEndian.Uint32(v.ByteArray()[4*i:])) }
	return column.Value{Type: column.Interval,
		Text: calendar.Span{Months: part(0), Days: part(1), Micros: part(2) * calendar.Millisecond}.Pack()}
}

// toParquet returns the Parquet type of values or elements. An interval is
// written as text, since Parquet's has neither signs nor microseconds.
func toParquet(t column.Type) parquet.Node {
	switch t {
	case column.Bool:
		return parquet.Leaf(parquet.BooleanType)
	case column.Int:
		return parquet.Int(32)
	case column.Long:
		return parquet.Int(64)
	case column.Float:
		return parquet.Leaf(parquet.FloatType)
	case column.Double:
		return parquet.Leaf(parquet.DoubleType)
	case column.Timestamp:
		return parquet.Timestamp(parquet.Microsecond)
	case column.Date:
		return parquet.Date()
	case column.Time:
		return parquet.TimeAdjusted(parquet.Microsecond, false)
	case column.Object:
		return parquet.JSON()
	}
	return parquet.String()
}

func parquetValue(v column.Value) parquet.Value {
	switch v.Type {
	case column.Bool:
		return parquet.BooleanValue(v.True())
	case column.Int:
		return parquet.Int32Value(int32(v.Word))
	case column.Date:
		return parquet.Int32Value(int32(v.Word / calendar.Day))
	case column.Long, column.Timestamp, column.Time:
		return parquet.Int64Value(v.Word)
	case column.Float:
		return parquet.FloatValue(float32(v.Float()))
	case column.Double:
		return parquet.DoubleValue(v.Float())
	case column.String, column.Object:
		return parquet.ByteArrayValue(unsafe.Slice(unsafe.StringData(v.Text), len(v.Text)))
	}
	return parquet.ByteArrayValue(v.AppendText(nil))
}
