package column

import (
	"encoding/base64"
	"math"
	"strconv"
	"unicode/utf8"

	"github.com/freshet-sql/freshet/internal/data/calendar"
)

// AppendJSON appends a value as JSON. NaN and the infinities, which JSON has no
// number for, become strings.
func (v Value) AppendJSON(dst []byte) []byte {
	switch {
	case v.Null:
		return append(dst, "null"...)
	case v.Type == Bool:
		return strconv.AppendBool(dst, v.Word != 0)
	case v.Type.IsText():
		return AppendJSONString(dst, v.Text)
	case v.Type == Object, v.Type.IsDecimal(), v.Type.IsNumber() && !math.IsNaN(v.Float()) && !math.IsInf(v.Float(), 0):
		return v.AppendText(dst)
	case v.Type.InMicros() == Timestamp:
		micros, nanos := v.SplitTime()
		dst = calendar.AppendWall(append(dst, '"'), micros, 'T')
		return append(calendar.AppendNanos(dst, micros, nanos), `+00:00"`...)
	case v.Type == Bytes:
		return append(base64.StdEncoding.AppendEncode(append(dst, '"'), bytesOf(v.Text)), '"')
	case v.Type.IsArray():
		dst = append(dst, '[')
		start := len(dst)
		for element := range v.Elements() {
			if len(dst) > start {
				dst = append(dst, ',')
			}
			dst = element.AppendJSON(dst)
		}
		return append(dst, ']')
	}
	return append(v.AppendText(append(dst, '"')), '"')
}

// AppendJSONRow appends a row as a JSON object with the schema's names.
func AppendJSONRow(dst []byte, schema Schema, cell func(col int) Value) []byte {
	dst = append(dst, '{')
	for col, f := range schema {
		if col > 0 {
			dst = append(dst, ',')
		}
		dst = cell(col).AppendJSON(append(AppendJSONString(dst, f.Name), ':'))
	}
	return append(dst, '}')
}

// AppendJSONString appends text as a JSON string. Bytes that are not UTF-8 become U+FFFD.
func AppendJSONString(dst []byte, text string) []byte {
	const hex = "0123456789abcdef"
	dst = append(dst, '"')
	plain := 0
	for plain < len(text) && text[plain]-' ' < utf8.RuneSelf-' ' && text[plain] != '"' && text[plain] != '\\' {
		plain++
	}
	dst = append(dst, text[:plain]...)
	for _, r := range text[plain:] {
		switch {
		case r == '"' || r == '\\':
			dst = append(dst, '\\', byte(r))
		case r == '\n':
			dst = append(dst, `\n`...)
		case r == '\t':
			dst = append(dst, `\t`...)
		case r < ' ':
			dst = append(dst, '\\', 'u', '0', '0', hex[r>>4], hex[r&15])
		default:
			dst = utf8.AppendRune(dst, r)
		}
	}
	return append(dst, '"')
}
