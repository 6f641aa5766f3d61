package pgvalue

import (
	"errors"
	"math"
	"unicode/utf8"

	"github.com/google/uuid"

	"github.com/freshet-sql/freshet/internal/data/calendar"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/sql"
)

// The first and last day that a binary date or timestamp may have, those of
// the years 1 and 9999, counted from postgresEpoch.
const (
	firstDay = -730119
	lastDay  = 2921939
)

// Decoder reads the values of one OID.
type Decoder struct {
	wire  *Type
	typ   column.Type
	arena *column.Arena
	// keepsDigits gives each numeric the decimal type that holds it as it was sent.
	keepsDigits bool
}

// NewDecoder returns a decoder for an OID that [TypeOf] gives a known type for.
// An arena, which may be nil, saves allocations where there are many values.
func NewDecoder(oid OID, arena *column.Arena) *Decoder {
	t, _ := TypeOf(oid)
	return &Decoder{wire: incoming(oid), typ: t, arena: arena}
}

// NewColumnDecoder returns a decoder for the values of a column, in the OID that it goes out as.
func NewColumnDecoder(t column.Type, arena *column.Arena) *Decoder {
	oid, _ := Describe(t)
	return &Decoder{wire: incoming(oid), typ: t, arena: arena}
}

// NewParameterDecoder returns a decoder for a parameter of a type that is sent under an OID.
// A decimal is not rounded to the type, since it may only be compared with one.
func NewParameterDecoder(oid OID, t column.Type) *Decoder {
	d := NewDecoder(oid, nil)
	if t.IsRefined() {
		d.typ = t
		d.keepsDigits = t.IsDecimal()
	}
	return d
}

func (d *Decoder) keep(data []byte) string {
	if d.arena == nil {
		return string(data)
	}
	return d.arena.String(data)
}

// Text reads a value in the text format. Nil is null.
func (d *Decoder) Text(data []byte) (column.Value, error) {
	if data == nil {
		return column.NullOf(d.typ), nil
	}
	return d.parse(d.typ, d.keep(data))
}

func parseText(t column.Type, text string) (column.Value, error) {
	if !utf8.ValidString(text) {
		return column.Value{}, sql.Errorf(sql.Pos{}, sql.CharacterNotInRepertoire, "the text is not valid UTF-8")
	}
	v, err := column.Parse(t, text)
	switch {
	case errors.Is(err, column.ErrRange):
		return v, sql.Errorf(sql.Pos{}, sql.NumericValueOutOfRange, "%v", err)
	case err != nil:
		return v, sql.Errorf(sql.Pos{}, sql.InvalidTextRepresentation, "%v", err)
	}
	return v, nil
}

// Binary reads a value in the binary format. Nil is null.
func (d *Decoder) Binary(data []byte) (column.Value, error) {
	switch {
	case data == nil:
		return column.NullOf(d.typ), nil
	case d.typ.IsArray():
		return d.array(data)
	}
	return d.scalar(data)
}

func (d *Decoder) malformed() (column.Value, error) {
	return column.Value{}, sql.Errorf(sql.Pos{}, sql.InvalidBinaryRepresentation, "the binary data is not a valid %s", d.typ)
}

func int16At(data []byte) int64 { return int64(int16(order.Uint16(data))) }
func int32At(data []byte) int64 { return int64(int32(order.Uint32(data))) }
func int64At(data []byte) int64 { return int64(order.Uint64(data)) }

func (d *Decoder) scalar(data []byte) (column.Value, error) {
	if d.wire.Size != variableSize && len(data) != int(d.wire.Size) {
		return d.malformed()
	}
	v := column.Value{Type: d.typ.Elem()}
	switch d.wire.OID {
	case oidBool:
		v.Word = column.BoolWord(data[0] != 0)
	case oidInt2:
		v.Word = int16At(data)
	case oidInt4:
		v.Word = int32At(data)
	case oidOID:
		v.Word = int64(order.Uint32(data))
	case oidInt8, oidFloat8:
		v.Word = int64At(data)
	case oidFloat4:
		v.Word = column.FloatWord(float64(math.Float32frombits(order.Uint32(data))))
	case oidNumeric:
		return d.numeric(data)
	case oidTimestamp, oidTimestamptz:
		return within(v.Type, int64At(data), firstDay*calendar.Day, (lastDay+1)*calendar.Day-1, postgresEpoch)
	case oidDate:
		days := min(max(int32At(data), firstDay-1), lastDay+1)
		return within(v.Type, days*calendar.Day, firstDay*calendar.Day, lastDay*calendar.Day, postgresEpoch)
	case oidTime:
		return within(v.Type, int64At(data), 0, calendar.Day, 0)
	case oidInterval:
		v.Text = calendar.Span{Micros: int64At(data), Days: int32At(data[8:]), Months: int32At(data[12:])}.Pack()
	case oidBytea:
		v.Text = d.keep(data)
	case oidUUID:
		v.Text = uuid.UUID(data).String()
	case oidJSONB:
		if len(data) == 0 || data[0] != jsonbVersion {
			return d.malformed()
		}
		return parseText(v.Type, d.keep(data[1:]))
	default:
		return parseText(v.Type, d.keep(data))
	}
	return v, nil
}

func within(t column.Type, micros, least, most, epoch int64) (column.Value, error) {
	v, err := column.TimeValue(t, micros+epoch, 0)
	if micros < least || micros > most || err != nil {
		return column.Value{}, sql.Errorf(sql.Pos{}, sql.DatetimeFieldOverflow, "the %s is out of range", t)
	}
	return v, nil
}

// array reads the number of dimensions, flags, the elements' OID, each dimension's length and first index, and the elements.
func (d *Decoder) array(data []byte) (column.Value, error) {
	const header, dimension = 12, 8
	if len(data) < header || order.Uint32(data[8:]) != d.wire.OID {
		return d.malformed()
	}
	var length int64
	switch dimensions := int32At(data); {
	case dimensions == 0:
		data = data[header:]
	case dimensions == 1 && len(data) >= header+dimension && int32At(data[header:]) >= 0:
		length = int32At(data[header:])
		data = data[header+dimension:]
	case dimensions > 1:
		return column.Value{}, sql.Errorf(sql.Pos{}, sql.FeatureNotSupported, "arrays have one dimension")
	default:
		return d.malformed()
	}
	var packed []byte
	for range length {
		field, rest, ok := cutField(data)
		if !ok {
			return d.malformed()
		}
		element := column.NullOf(d.typ.Elem())
		if field != nil {
			var err error
			element, err = d.scalar(field)
			if err != nil {
				return element, err
			}
		}
		packed = column.PackElement(packed, element)
		data = rest
	}
	if len(data) > 0 {
		return d.malformed()
	}
	return column.Value{Type: d.typ, Text: d.keep(packed)}, nil
}

// cutField takes what AppendField wrote off the front of data.
func cutField(data []byte) (field, rest []byte, ok bool) {
	if len(data) < 4 {
		return nil, nil, false
	}
	length := int32At(data)
	data = data[4:]
	if length < 0 || length > int64(len(data)) {
		return nil, data, length == nullLength
	}
	return data[:length], data[length:], true
}
