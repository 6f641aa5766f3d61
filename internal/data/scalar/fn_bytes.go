package scalar

import (
	"encoding/base64"
	"encoding/hex"
	"strings"

	"github.com/freshet-sql/freshet/sql"
)

// There is no type for bytes. They are held in a string as PostgreSQL prints a bytea:
// this prefix, and then two hexadecimal digits for each byte.
const bytesPrefix = `\x`

func bytesFunctions() []*function {
	return []*function{
		def("decode(s, format)", `The bytes that s gives in 'base64' or 'hex', as a text of \x and hexadecimal digits.`,
			"decode('AWf/', 'base64')", `\x0167ff`, try2(decodeBytes)).since(sql.Level2),
		def("encode(bytes, format)", "The bytes of decode, or of any other text, in 'base64' or 'hex'.",
			"encode(decode('AWf/', 'base64'), 'hex')", "0167ff", try2(encodeBytes)).since(sql.Level2),
		def("get_byte(bytes, n)", "Byte number n, counted from 0.", "get_byte(decode('AWf/', 'base64'), 2)", "255", try2(byteAt)).since(sql.Level2),
	}
}

func errBytesFormat(format string) error {
	return problem(sql.InvalidParameterValue, "the format of bytes is 'base64' or 'hex', not %.80q", format)
}

func decodeBytes(text, format string) (string, error) {
	var data []byte
	var err error
	switch digits := strings.Join(strings.Fields(text), ""); sql.Fold(format) {
	case "base64":
		data, err = base64.StdEncoding.DecodeString(digits)
	case "hex":
		data, err = hex.DecodeString(digits)
	default:
		return "", errBytesFormat(format)
	}
	if err != nil {
		return "", unfit(sql.InvalidParameterValue, "%.80q is not %s", text, format)
	}
	return withinLimit(bytesPrefix + hex.EncodeToString(data))
}

func encodeBytes(text, format string) (string, error) {
	data, err := bytesIn(text)
	if err != nil {
		return "", err
	}
	switch sql.Fold(format) {
	case "base64":
		return withinLimit(inLines(base64.StdEncoding.EncodeToString(data)))
	case "hex":
		return withinLimit(hex.EncodeToString(data))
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

func byteAt(text string, n int64) (int32, error) {
	data, err := bytesIn(text)
	if err != nil {
		return 0, err
	}
	if n < 0 || n >= int64(len(data)) {
		return 0, unfit(sql.DataException, "index %d out of valid range, 0..%d", n, len(data)-1)
	}
	return int32(data[n]), nil
}

// bytesIn returns the bytes that a text stands for. One without the prefix stands for its own.
func bytesIn(text string) ([]byte, error) {
	digits, isHex := strings.CutPrefix(text, bytesPrefix)
	if !isHex {
		return []byte(text), nil
	}
	data, err := hex.DecodeString(digits)
	if err != nil {
		return nil, unfit(sql.InvalidParameterValue, "%.80q is not hex", digits)
	}
	return data, nil
}
