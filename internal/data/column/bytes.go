package column

import (
	"encoding/base64"
	"encoding/hex"
	"errors"
	"strconv"
	"strings"
)

const hexPrefix = `\x`

var (
	errBytes  = errors.New(`write \x and two hexadecimal digits for each byte`)
	errBase64 = errors.New(`in JSON, bytes are written in Base64`)
)

// parseBytes reads PostgreSQL's two forms: hexadecimal digits after \x, or text with escapes.
func parseBytes(text string) (string, error) {
	digits, isHex := strings.CutPrefix(text, hexPrefix)
	if !isHex {
		return UnescapeBytes(text)
	}
	data, err := hex.DecodeString(strings.Join(strings.Fields(digits), ""))
	if err != nil {
		return "", errBytes
	}
	return Borrow(data), nil
}

// UnescapeBytes reads text in which \\ is a backslash, and \ with three octal digits any byte.
func UnescapeBytes(text string) (string, error) {
	var data []byte
	for {
		plain, rest, found := strings.Cut(text, `\`)
		data = append(data, plain...)
		if !found {
			return Borrow(data), nil
		}
		if strings.HasPrefix(rest, `\`) {
			data = append(data, '\\')
			text = rest[1:]
			continue
		}
		const digits = 3
		code, err := strconv.ParseUint(rest[:min(len(rest), digits)], 8, 8)
		if err != nil || len(rest) < digits {
			return "", errBytes
		}
		data = append(data, byte(code))
		text = rest[digits:]
	}
}

// ParseBase64 reads the content of a JSON string as Bytes. It also takes the form with \x, which no Base64 starts with.
func ParseBase64(text string) (Value, error) {
	if strings.HasPrefix(text, hexPrefix) {
		return Parse(Bytes, text)
	}
	data, err := base64.StdEncoding.DecodeString(text)
	if err != nil {
		return NullOf(Bytes), ParseError(Bytes, text, errBase64)
	}
	return Value{Type: Bytes, Text: Borrow(data)}, nil
}
