package sql

import (
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

func (p *parser) isString(t token) bool {
	return t.kind == stringToken || t.kind == escapedToken || t.kind == dollarToken || t.kind == quotedToken && p.streaming
}

func (p *parser) atString() bool { return p.isString(p.peek(0)) }

func (p *parser) stringLiteral() *Literal {
	if !p.atString() {
		panic(p.expected("a string in quotes"))
	}
	pos, kind, text := p.pos(), p.kind(), p.text()
	switch {
	case kind == escapedToken:
		text = unescape(pos, text[2:len(text)-1])
	case kind == dollarToken || strings.HasPrefix(text, tripleQuote):
		width := delimiterWidth(text)
		text = text[width : len(text)-width]
	default:
		text = unquote(text)
	}
	p.advance()
	return p.newLiteral(pos, StringLiteral, text)
}

// delimiterWidth measures the {, """ or $tag$ that starts text.
func delimiterWidth(text string) int {
	switch text[0] {
	case '{':
		return 1
	case '"':
		return len(tripleQuote)
	}
	return strings.IndexByte(text[1:], '$') + 2
}

func unquote(text string) string {
	quote, inner := text[:1], text[1:len(text)-1]
	if !strings.Contains(inner, quote) {
		return inner
	}
	return strings.ReplaceAll(inner, quote+quote, quote)
}

// unescape returns the value of the inside of an E'...' string.
func unescape(pos Pos, s string) string {
	out := make([]byte, 0, len(s))
	for s != "" {
		switch s[0] {
		case '\\':
			out, s = appendEscape(pos, out, s[1:])
		case '\'':
			out, s = append(out, '\''), s[2:]
		default:
			out, s = append(out, s[0]), s[1:]
		}
	}
	text := string(out)
	if i := invalidByte(text); i >= 0 {
		panic(notUTF8(pos, text[i]))
	}
	return text
}

// appendEscape decodes what follows a backslash, and returns the rest of s.
func appendEscape(pos Pos, out []byte, s string) ([]byte, string) {
	if i := strings.IndexByte("bfnrt", s[0]); i >= 0 {
		return append(out, "\b\f\n\r\t"[i]), s[1:]
	}
	if value, n := leadingDigits(s, 8, 3); n > 0 {
		return append(out, byte(value)), s[n:]
	}
	if value, n := leadingDigits(s[1:], 16, 2); s[0] == 'x' && n > 0 {
		return append(out, byte(value)), s[1+n:]
	}
	if s[0] != 'u' && s[0] != 'U' {
		return append(out, s[0]), s[1:]
	}
	r, s := unicodeEscape(s)
	if utf16.IsSurrogate(r) && strings.HasPrefix(s, `\u`) {
		var low rune
		low, s = unicodeEscape(s[1:])
		if pair := utf16.DecodeRune(r, low); pair != utf8.RuneError {
			r = pair
		}
	}
	if !utf8.ValidRune(r) {
		panic(Errorf(pos, SyntaxError, "invalid Unicode escape").WithHint(`write \uXXXX or \UXXXXXXXX`))
	}
	return utf8.AppendRune(out, r), s
}

// unicodeEscape decodes uXXXX or UXXXXXXXX. The rune is negative if digits are missing.
func unicodeEscape(s string) (rune, string) {
	width := 4
	if s[0] == 'U' {
		width = 8
	}
	value, n := leadingDigits(s[1:], 16, width)
	if n < width {
		return -1, s
	}
	return rune(value), s[1+n:]
}

func leadingDigits(s string, base, most int) (value uint64, n int) {
	for n = min(most, len(s)); n > 0; n-- {
		if value, err := strconv.ParseUint(s[:n], base, 32); err == nil {
			return value, n
		}
	}
	return 0, 0
}
