package pgvalue

import (
	"encoding/binary"
	"math"

	"github.com/freshet-sql/freshet/internal/data/calendar"
	"github.com/freshet-sql/freshet/internal/data/column"
)

// postgresEpoch is 2000-01-01, from which binary times count.
const postgresEpoch = 10957 * calendar.Day

const (
	nullLength   = -1
	jsonbVersion = 1
)

var order = binary.BigEndian

// Format says how the values of a column are written.
type Format struct {
	Binary bool
	Zone   calendar.Zone // of a timestamp's text
	// OIDArrays sends a long[] as an oid[].
	OIDArrays bool
}

// AppendField appends a value with its length, as rows, binary copy and arrays hold it.
func AppendField(dst []byte, v column.Value, format Format) []byte {
	if v.Null {
		return appendInt32(dst, nullLength)
	}
	dst = appendInt32(dst, 0)
	start := len(dst)
	switch {
	case format.Binary && v.Type.IsArray():
		dst = appendArray(dst, v, format)
	case format.Binary:
		dst = appendBinary(dst, v)
	case v.Type.InMicros() == column.Timestamp:
		dst = v.AppendTimestamp(dst, format.Zone)
	default:
		dst = v.AppendText(dst)
	}
	order.PutUint32(dst[start-4:], uint32(len(dst)-start))
	return dst
}

func appendInt32(dst []byte, n int64) []byte { return order.AppendUint32(dst, uint32(n)) }
func appendInt64(dst []byte, n int64) []byte { return order.AppendUint64(dst, uint64(n)) }

func appendBinary(dst []byte, v column.Value) []byte {
	switch v.Type {
	case column.Bool:
		return append(dst, byte(v.Word))
	case column.Int:
		return appendInt32(dst, v.Word)
	case column.Long, column.Double, column.Time:
		return appendInt64(dst, v.Word)
	case column.Float:
		return order.AppendUint32(dst, math.Float32bits(float32(v.Float())))
	case column.Timestamp:
		return appendInt64(dst, v.Word-postgresEpoch)
	case column.TimestampNanos, column.TimeNanos: // the binary forms have only microseconds
		return appendBinary(dst, column.Value{Type: v.Type.InMicros(), Word: column.Nanos.Micros(v.Word)})
	case column.Date:
		return appendInt32(dst, (v.Word-postgresEpoch)/calendar.Day)
	case column.Object:
		return append(append(dst, jsonbVersion), v.Text...)
	case column.Interval:
		span := calendar.UnpackSpan(v.Text)
		return appendInt32(appendInt32(appendInt64(dst, span.Micros), span.Days), span.Months)
	}
	if v.Type.IsDecimal() {
		return appendNumeric(dst, v)
	}
	return append(dst, v.Text...)
}

func appendArray(dst []byte, array column.Value, format Format) []byte {
	var length, hasNull int64
	for element := range array.Elements() {
		length++
		hasNull |= column.BoolWord(element.Null)
	}
	dimensions := min(length, 1)
	dst = appendInt32(appendInt32(dst, dimensions), hasNull)
	elements := format.elementType(array.Type)
	dst = order.AppendUint32(dst, elements.OID)
	if length > 0 {
		const firstIndex = 1
		dst = appendInt32(appendInt32(dst, length), firstIndex)
	}
	for element := range array.Elements() {
		if elements.OID == oidOID {
			element.Type = column.Int // of the same size
		}
		dst = AppendField(dst, element, Format{Binary: true})
	}
	return dst
}
