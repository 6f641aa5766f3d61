package scalar

import (
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"strings"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/sql"
)

// bytea is the Go type of column.Bytes.
type bytea string

func bytesFunctions() []*function {
	return []*function{
		def("decode(s, format)", "The bytes that s gives in 'base64', 'hex' or 'escape'.",
			"decode('AWf/', 'base64')", `\x0167ff`, try2(decodeBytes)).since(sql.Level2),
		def("encode(bytes, format)", "Bytes as text, in 'base64', 'hex' or 'escape'. A string is first cast to bytea.",
			"encode(decode('AWf/', 'base64'), 'hex')", "0167ff", try2(encodeBytes), try2(ofString(encodeBytes))).since(sql.Level2),
		def("get_byte(bytes, n)", "Byte number n, counted from 0.",
			"get_byte(decode('AWf/', 'base64'), 2)", "255", try2(byteAt), try2(ofString(byteAt))).since(sql.Level2),
		def("convert_from(bytes, 'UTF8')", "The text that has these bytes.",
			`convert_from('\xc3a9', 'UTF8')`, "é", try2(textOfBytes)).since(sql.Level2),
		def("convert_to(s, 'UTF8')", "The bytes of a text.",
			"convert_to('é', 'UTF8')", `\xc3a9`, try2(bytesOfText)).since(sql.Level2),
	}
}

// ofString lets a function of bytes take a string that spells them.
func ofString[A, R any](f func(bytea, A) (R, error)) func(string, A) (R, error) {
	return func(text string, arg A) (result R, _ error) {
		value, err := parse(column.Bytes, text)
		if err != nil {
			return result, err
		}
		return f(bytea(value.Text), arg)
	}
}

func errBytesFormat(format string) error {
	return problem(sql.InvalidParameterValue, "the format of bytes is 'base64', 'hex' or 'escape', not %.80q", format)
}

func decodeBytes(text, format string) (bytea, error) {
	var data []byte
	var err error
	switch digits := strings.Join(strings.Fields(text), ""); sql.Fold(format) {
	case "base64":
		data, err = base64.StdEncoding.DecodeString(digits)
	case "hex":
		data, err = hex.DecodeString(digits)
	case "escape":
		var unescaped string
		unescaped, err = column.UnescapeBytes(text)
		data = []byte(unescaped)
	default:
		return "", errBytesFormat(format)
	}
	if err != nil {
		return "", unfit(sql.InvalidParameterValue, "%.80q is not %s", text, format)
	}
	return bytea(data), nil
}

func encodeBytes(data bytea, format string) (string, error) {
	switch sql.Fold(format) {
	case "base64":
		return withinLimit(inLines(base64.StdEncoding.EncodeToString([]byte(data))))
	case "hex":
		return withinLimit(hex.EncodeToString([]byte(data)))
	case "escape":
		return withinLimit(escapeBytes(data))
	}
	return "", errBytesFormat(format)
}

// inLines ends each full line of Base64, as PostgreSQL does.
func inLines(text string) string {
	const lineLength = 76
	var lines strings.Builder
	for ; len(text) >= lineLength; text = text[lineLength:] {
		lines.WriteString(text[:lineLength])
		lines.WriteByte('\n')
	}
	return lines.String() + text
}

func escapeBytes(data bytea) string {
	var text []byte
	for _, c := range []byte(data) {
		switch {
		case c == '\\':
			text = append(text, `\\`...)
		case c == 0 || c > 0x7f:
			text = fmt.Appendf(text, `\%03o`, c)
		default:
			text = append(text, c)
		}
	}
	return string(text)
}

func byteAt(data bytea, n int64) (int32, error) {
	if n < 0 || n >= int64(len(data)) {
		return 0, unfit(sql.DataException, "index %d out of valid range, 0..%d", n, len(data)-1)
	}
	return int32(data[n]), nil
}

func checkEncoding(name string) error {
	if !strings.EqualFold(strings.ReplaceAll(name, "-", ""), "UTF8") {
		return problem(sql.FeatureNotSupported, "the only encoding is 'UTF8', not %.80q", name)
	}
	return nil
}

func textOfBytes(data bytea, encoding string) (string, error) {
	err := checkEncoding(encoding)
	if err == nil && !isText(string(data)) {
		err = unfit(sql.CharacterNotInRepertoire, "the bytes are not text in UTF-8")
	}
	return string(data), err
}

func bytesOfText(text, encoding string) (bytea, error) { return bytea(text), checkEncoding(encoding) }

func byteCount(data bytea) int32 { return int32(len(data)) }

func joinBytes(a, b bytea) (bytea, error) {
	joined, err := withinLimit(string(a + b))
	return bytea(joined), err
}

func bytesFrom(data bytea, start int64) bytea { return data[min(max(start, 1)-1, int64(len(data))):] }

func bytesBetween(data bytea, start, count int64) (bytea, error) {
	if count < 0 {
		return "", unfit(sql.DataException, "negative substring length not allowed")
	}
	if start < 1 { // the places before the first count too
		count = max(count+start, 1) - 1
	}
	rest := bytesFrom(data, start)
	return rest[:min(count, int64(len(rest)))], nil
}
