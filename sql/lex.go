package sql

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

type tokenKind uint8

const (
	wordToken tokenKind = iota
	symbolToken
	numberToken
	stringToken     // 'text'
	escapedToken    // E'text'
	dollarToken     // $$text$$ or $tag$text$tag$
	quotedToken     // "text" or """text""": a string in streaming statements, a name in SQL
	backquotedToken // `name`
	paramToken      // $1
	bracesToken     // { a function's body }
	variableToken   // ${NAME}
	unclosedToken   // a quote, comment or brace that runs to the end of the text
	endToken
)

// token is a range of the source. Its value is worked out when a parser asks for it.
type token struct {
	start, end int32
	closer     int32 // for ( and [, the index of the matching token in the statement, or 0
	kind       tokenKind
}

// lexer cuts text into tokens. It serves both dialects and never fails: what
// is wrong comes out as an unclosed token or as a symbol that no parser takes.
type lexer struct {
	text string
	at   int
}

func (l *lexer) next() token {
	closed := l.skipSpace()
	start, kind := l.at, endToken
	switch {
	case !closed:
		kind = unclosedToken
		l.at = len(l.text)
	case start < len(l.text):
		var length int
		kind, length = scan(l.text[start:])
		if length < 0 {
			kind, length = unclosedToken, len(l.text)-start
		}
		l.at += length
	}
	return token{kind: kind, start: int32(start), end: int32(l.at)}
}

// skipSpace passes spaces and comments. It stops at a comment that never ends, and reports false.
func (l *lexer) skipSpace() bool {
	for l.at < len(l.text) {
		rest := l.text[l.at:]
		switch c := rest[0]; {
		case c == ' ' || '\t' <= c && c <= '\r':
			l.at++
		case c == '-' && strings.HasPrefix(rest, "--"):
			l.at += lineLength(rest)
		case c == '/' && strings.HasPrefix(rest, "/*"):
			length := commentLength(rest)
			if length < 0 {
				return false
			}
			l.at += length
		case c >= utf8.RuneSelf:
			r, size := utf8.DecodeRuneInString(rest)
			if !isSpace(r) {
				return true
			}
			l.at += size
		default:
			return true
		}
	}
	return true
}

const byteOrderMark = '\uFEFF'

func isSpace(r rune) bool { return unicode.IsSpace(r) || r == byteOrderMark }

// scan returns the kind and length of the token that starts s. Here and below,
// a negative length means that the end is missing.
func scan(s string) (tokenKind, int) {
	switch c := s[0]; {
	case c == ',' || c == '(' || c == ')':
		return symbolToken, 1
	case isDigit(c) || c == '.' && len(s) > 1 && isDigit(s[1]):
		return numberToken, numberLength(s)
	case c == '\'':
		return stringToken, quotedLength(s, 0, false)
	case (c == 'e' || c == 'E') && strings.HasPrefix(s[1:], "'"):
		return escapedToken, quotedLength(s, 1, true)
	case strings.HasPrefix(s, tripleQuote):
		return quotedToken, delimitedLength(s, tripleQuote)
	case c == '"':
		return quotedToken, quotedLength(s, 0, false)
	case c == '`':
		return backquotedToken, quotedLength(s, 0, false)
	case c == '{':
		return bracesToken, bracesLength(s)
	case c == '$':
		return scanDollar(s)
	}
	if length := wordLength(s, true); length > 0 {
		return wordToken, length
	}
	return symbolToken, symbolLength(s)
}

const tripleQuote = `"""`

func scanDollar(s string) (tokenKind, int) {
	if end := skipDigits(s, 1); end > 1 {
		return paramToken, end
	}
	if strings.HasPrefix(s, "${") {
		if end := strings.IndexAny(s[2:], "{}\n") + 2; s[end] == '}' {
			return variableToken, end + 1
		}
	}
	if end := 1 + wordLength(s[1:], false); strings.HasPrefix(s[end:], "$") {
		return dollarToken, delimitedLength(s, s[:end+1])
	}
	return symbolToken, 1
}

// longSymbols has the longer of two that start alike first.
var longSymbols = []string{
	"!~~*", "!~~", "!~*", "~~*", "->>", "#>>", "...",
	"::", "==", "!=", "<>", "<=", ">=", "->", "||", "<<", ">>", "#>", "#-", "@?", "@@", "@>", "<@", "&&", "!~", "~*", "~~", "?|", "?&", "^@", "=>",
}

func symbolLength(s string) int {
	for _, symbol := range longSymbols {
		if symbol[0] == s[0] && strings.HasPrefix(s, symbol) {
			return len(symbol)
		}
	}
	_, size := utf8.DecodeRuneInString(s)
	return size
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func skipDigits(s string, i int) int {
	for i < len(s) && isDigit(s[i]) {
		i++
	}
	return i
}

// wordLength measures letters, digits and underscores, and if asked dollar signs that start no ${NAME}.
func wordLength(s string, dollars bool) int {
	for i, r := range s {
		switch {
		case 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || r == '_' || '0' <= r && r <= '9':
		case r == '$' && dollars && !strings.HasPrefix(s[i:], "${") && !strings.HasPrefix(s[i:], "$$"):
		case r >= utf8.RuneSelf && unicode.In(r, unicode.Letter, unicode.Mark, unicode.Number):
		default:
			return i
		}
	}
	return len(s)
}

func numberLength(s string) int {
	i := skipDigits(s, 0)
	if i < len(s) && s[i] == '.' && !strings.HasPrefix(s[i:], "..") {
		i = skipDigits(s, i+1)
	}
	if i+1 < len(s) && (s[i] == 'e' || s[i] == 'E') {
		digits := i + 1
		if s[digits] == '+' || s[digits] == '-' {
			digits++
		}
		if end := skipDigits(s, digits); end > digits {
			i = end
		}
	}
	// The letter of 10L is a suffix, but that of 10days starts a word.
	if i < len(s) && isNumberSuffix(s[i]) && wordLength(s[i:min(i+1+utf8.UTFMax, len(s))], false) == 1 {
		i++
	}
	return i
}

func isNumberSuffix(c byte) bool { return strings.IndexByte("lLfFdD", c) >= 0 }

// quotedLength measures up to the quote that matches s[open]. A doubled quote stands for itself.
func quotedLength(s string, open int, backslashes bool) int {
	quote := s[open]
	for i := open + 1; i < len(s); i++ {
		switch {
		case s[i] == '\\' && backslashes:
			i++
		case s[i] != quote:
		case i+1 < len(s) && s[i+1] == quote:
			i++
		default:
			return i + 1
		}
	}
	return -1
}

func delimitedLength(s, delimiter string) int {
	inner := strings.Index(s[len(delimiter):], delimiter)
	if inner < 0 {
		return -1
	}
	return inner + 2*len(delimiter)
}

func lineLength(s string) int {
	if end := strings.IndexAny(s, "\r\n"); end >= 0 {
		return end
	}
	return len(s)
}

// commentLength measures a block comment. They nest, as in PostgreSQL.
func commentLength(s string) int {
	depth := 0
	for i := 0; i+1 < len(s); i++ {
		switch s[i : i+2] {
		case "/*":
			depth++
			i++
		case "*/":
			i++
			depth--
			if depth == 0 {
				return i + 1
			}
		}
	}
	return -1
}

// bracesLength measures a function's body, passing over the strings and comments of the expr language.
func bracesLength(s string) int {
	depth := 0
	for i := 0; i < len(s); {
		length := 1
		switch c := s[i]; {
		case c == '{':
			depth++
		case c == '}':
			depth--
			if depth == 0 {
				return i + 1
			}
		case c == '\'' || c == '"' || c == '`':
			length = quotedLength(s[i:], 0, c != '`')
		case strings.HasPrefix(s[i:], "//"):
			length = lineLength(s[i:])
		case strings.HasPrefix(s[i:], "/*"):
			length = commentLength(s[i:])
		}
		if length < 0 {
			break
		}
		i += length
	}
	return -1
}

// tokenLength returns the length of the token that starts text, or 1 if none does.
func tokenLength(text string) int {
	l := lexer{text: text}
	if t := l.next(); t.start == 0 && t.end > 0 {
		return int(t.end)
	}
	return 1
}
