package column

import (
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/freshet-sql/freshet/internal/data/calendar"
)

// AppendText appends a value that is not null as PostgreSQL prints it.
func (v Value) AppendText(dst []byte) []byte {
	switch v.Type {
	case Bool:
		return append(dst, "ft"[v.Word&1])
	case Int, Long:
		return AppendInt(dst, v.Word)
	case Float:
		return appendFloat(dst, WordFloat(v.Word), 32)
	case Double:
		return AppendDouble(dst, WordFloat(v.Word))
	case Timestamp, TimestampNanos:
		return v.AppendTimestamp(dst, calendar.Zone{})
	case Date:
		return calendar.AppendDate(dst, v.Word)
	case Time, TimeNanos:
		micros, nanos := v.SplitTime()
		return calendar.AppendNanos(calendar.AppendTimeOfDay(dst, micros), micros, nanos)
	case Bytes:
		return hex.AppendEncode(append(dst, hexPrefix...), bytesOf(v.Text))
	case Interval:
		return calendar.UnpackSpan(v.Text).AppendText(dst)
	}
	switch {
	case v.Type.IsArray():
		return appendArray(dst, v)
	case v.Type.IsDecimal() && v.Type.InTexts():
		return v.Decimal().Append(dst)
	case v.Type.IsDecimal():
		return AppendScaled(dst, v.Word, v.Type.Scale())
	}
	return append(dst, v.Text...)
}

// AppendTimestamp appends a timestamp as PostgreSQL shows it in a zone: 2024-03-31 09:30:00+05:30.
func (v Value) AppendTimestamp(dst []byte, zone calendar.Zone) []byte {
	micros, nanos := v.SplitTime()
	offset := zone.Offset(micros)
	dst = calendar.AppendWall(dst, micros+offset, ' ')
	dst = calendar.AppendNanos(dst, micros, nanos)
	return calendar.AppendOffset(dst, offset)
}

// ErrRange is wrapped by the error for a value that its type cannot hold.
var ErrRange = errors.New("out of range")

// Parse reads the text of a value, in the forms that PostgreSQL and its drivers
// use. The result may share memory with text.
func Parse(t Type, text string) (Value, error) {
	v := Value{Type: t}
	trimmed := strings.TrimSpace(text)
	var err error
	switch t {
	case Bool:
		v.Word, err = parseBool(trimmed)
	case Int:
		v.Word, err = strconv.ParseInt(trimmed, 10, 32)
	case Long:
		v.Word, err = strconv.ParseInt(trimmed, 10, 64)
	case Float:
		v.Word, err = parseFloat(trimmed, 32)
	case Double:
		v.Word, err = parseFloat(trimmed, 64)
	case Timestamp, Date, Time, TimestampNanos, TimeNanos:
		v, err = parseTime(t, trimmed)
	case Bytes:
		v.Text, err = parseBytes(text)
	case Char:
		v.Text = strings.TrimRight(text, " ")
		err = checkUTF8(text)
	case Interval:
		var span calendar.Span
		span, err = calendar.ParseSpan(trimmed)
		v.Text = span.Pack()
	case Object:
		v.Text = trimmed
		if !json.Valid(bytesOf(trimmed)) {
			err = errors.New("it is not JSON")
		}
	case String, Unknown:
		v.Type, v.Text = String, text
		err = checkUTF8(text)
	default:
		if t.IsDecimal() {
			v, err = parseDecimal(t, trimmed)
		} else {
			v.Text, err = parseArray(t.Elem(), trimmed)
		}
	}
	if err != nil {
		return NullOf(t), ParseError(t, text, err)
	}
	return v, nil
}

// ParseError is the error for a text that is no value of type t.
func ParseError(t Type, text string, cause error) error {
	const shown = 80
	if len(text) > shown {
		text = strings.ToValidUTF8(text[:shown], "") + "..."
	}
	switch {
	case errors.Is(cause, strconv.ErrRange):
		return fmt.Errorf("%q is %w for type %s", text, ErrRange, t)
	case errors.Is(cause, strconv.ErrSyntax):
		return fmt.Errorf("%q is not a valid %s", text, t)
	}
	return fmt.Errorf("%q is not a valid %s: %w", text, t, cause)
}

func checkUTF8(text string) error {
	if !utf8.ValidString(text) {
		return errors.New("it is not UTF-8")
	}
	return nil
}

func parseBool(text string) (int64, error) {
	for i, spelling := range [...]string{"f", "t", "false", "true", "0", "1", "n", "y", "no", "yes", "off", "on"} {
		if strings.EqualFold(text, spelling) {
			return int64(i % 2), nil
		}
	}
	return 0, strconv.ErrSyntax
}

func parseFloat(text string, bitSize int) (int64, error) {
	if strings.ContainsAny(text, "xX_") { // Go's own spellings
		return 0, strconv.ErrSyntax
	}
	f, err := strconv.ParseFloat(text, bitSize)
	return FloatWord(f), err
}
