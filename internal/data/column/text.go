package column

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"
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
	case Timestamp:
		return append(appendTimestamp(dst, v.Word, ' '), "+00"...)
	case Date:
		return appendDate(dst, v.Word)
	case Time:
		return appendTimeOfDay(dst, v.Word)
	case Interval:
		return UnpackSpan(v.Text).appendText(dst)
	}
	if v.Type.IsArray() {
		return appendArray(dst, v)
	}
	return append(dst, v.Text...)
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
	case Timestamp, Date, Time:
		v.Word, err = parseTemporal(t, trimmed)
	case Interval:
		var span Span
		span, err = ParseSpan(trimmed)
		v.Text = span.Pack()
	case Object:
		if v.Text = trimmed; !json.Valid(bytesOf(trimmed)) {
			err = errors.New("it is not JSON")
		}
	case String, Unknown:
		if v.Type, v.Text = String, text; !utf8.ValidString(text) {
			err = errors.New("it is not UTF-8")
		}
	default:
		v.Text, err = parseArray(t.Elem(), trimmed)
	}
	if err != nil {
		return NullOf(t), parseError(t, text, err)
	}
	return v, nil
}

func parseError(t Type, text string, cause error) error {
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
