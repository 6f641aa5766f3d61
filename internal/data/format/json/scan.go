package json

import (
	"bytes"
	"errors"
	"fmt"
	"math/bits"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/freshet-sql/freshet/internal/data/format/internal/cells"
)

// maxNesting is how deep objects and arrays may lie in each other.
const maxNesting = 100

var (
	errLineEnds = errors.New("the JSON is cut short")
	errDataEnds = errors.New("the JSON is cut short")
	errTooDeep  = fmt.Errorf("the JSON is nested more than %d deep", maxNesting)
)

// scanner checks the syntax of JSON as it passes over it. Each method takes a place and
// returns a later one. After a fault, err is set and all places are past the end.
type scanner struct {
	data cells.Padded
	err  error
}

func (s *scanner) peek(at int) byte {
	if uint(at) < uint(len(s.data)) {
		return s.data[at]
	}
	return 0
}

func (s *scanner) fail(err error) int {
	if s.err == nil {
		s.err = err
	}
	return len(s.data)
}

func (s *scanner) expected(what string, at int) int {
	switch {
	case at >= len(s.data):
		return s.fail(errDataEnds)
	case s.data[at] == '\n' || s.data[at] == '\r':
		return s.fail(errLineEnds)
	}
	found, _ := utf8.DecodeRune(s.data[at:])
	return s.fail(fmt.Errorf("the JSON has %q in place of %s", string(found), what))
}

func isSpace(c byte) bool { return c <= ' ' && (c == ' ' || c == '\n' || c == '\r' || c == '\t') }

func (s *scanner) space(at int) int {
	for isSpace(s.peek(at)) {
		at++
	}
	return at
}

func (s *scanner) value(at, depth int) int {
	switch c := s.peek(at); {
	case c == '"':
		return s.string(at)
	case cells.IsDigit(c), c == '.', c == '-' && s.peek(at+1) != 'I':
		return s.number(at)
	case c == '{':
		return s.members(at, depth, func(_ []byte, at int) int { return s.value(at, depth+1) })
	case c == '[':
		return s.elements(at, depth, func(at int) int { return s.value(at, depth+1) })
	}
	// The last three are not JSON, but Python writes them.
	for _, word := range [...]string{"null", "true", "false", "NaN", "Infinity", "-Infinity"} {
		if s.has(word, at) {
			return at + len(word)
		}
	}
	return s.expected("a value", at)
}

func (s *scanner) has(text string, at int) bool {
	return len(text) <= len(s.data)-at && string(s.data[at:at+len(text)]) == text
}

// members calls value with each key of an object, in its quotes, and the place of its value.
func (s *scanner) members(at, depth int, value func(key []byte, at int) int) int {
	at, more := s.open(at, depth, '}')
	for more {
		keyEnd, afterColon := s.key(at)
		if s.err != nil {
			return afterColon
		}
		end := value(s.data[at:keyEnd], s.space(afterColon))
		at, more = s.after(end, '}')
	}
	return at
}

// elements calls value with the place of each element of an array.
func (s *scanner) elements(at, depth int, value func(at int) int) int {
	at, more := s.open(at, depth, ']')
	for more {
		end := value(at)
		at, more = s.after(end, ']')
	}
	return at
}

// rowsAt calls row with each element of the array at a path in a value that has been
// scanned, or with the object there. It reports whether there is either.
func (s *scanner) rowsAt(at int, path []string, row func(at int) int) (found bool) {
	switch c := s.peek(at); {
	case len(path) == 0 && c == '[':
		s.elements(at, 0, row)
		return true
	case len(path) == 0 && c == '{':
		row(at)
		return true
	case len(path) > 0 && c == '{':
		s.members(at, 0, func(key []byte, at int) int {
			if bytes.EqualFold(unquote(key, new([]byte)), []byte(path[0])) {
				foundHere := s.rowsAt(at, path[1:], row)
				found = found || foundHere
			}
			return s.value(at, 0)
		})
	}
	return found
}

// open passes an opening bracket, and the closing one if nothing is between them.
func (s *scanner) open(at, depth int, closing byte) (next int, more bool) {
	if depth >= maxNesting {
		next = s.fail(errTooDeep)
		return next, false
	}
	at = s.space(at + 1)
	if s.peek(at) == closing {
		return at + 1, false
	}
	return at, true
}

// after passes the comma or the closing bracket after a value.
func (s *scanner) after(at int, closing byte) (next int, more bool) {
	at = s.space(at)
	switch s.peek(at) {
	case ',':
		return s.space(at + 1), true
	case closing:
		return at + 1, false
	}
	next = s.expected("a comma or "+string(closing), at)
	return next, false
}

// key returns where a key ends, and the place after its colon.
func (s *scanner) key(at int) (end, next int) {
	if s.peek(at) != '"' {
		next = s.expected("a name in quotes", at)
		return at, next
	}
	end = s.string(at)
	colon := s.space(end)
	if s.peek(colon) != ':' {
		next = s.expected("a colon", colon)
		return end, next
	}
	return end, colon + 1
}

func (s *scanner) string(at int) int {
	at++
	for at < len(s.data) {
		word := s.data.Word(at)
		stops := cells.EqualBytes(word, '"') | cells.EqualBytes(word, '\\') | cells.EqualBytes(word, '\n')
		at += bits.TrailingZeros64(stops) >> 3
		if stops == 0 {
			continue
		}
		switch c := s.peek(at); {
		case c == '"':
			return at + 1
		case c != '\\':
			return s.expected("a closing quote", at)
		}
		_, size := unescapeOne(s.data[at:])
		if size == 0 {
			return s.expected("an escape", at)
		}
		at += size
	}
	return s.fail(errDataEnds)
}

// number also takes .5 and 5., which are not JSON but can mean nothing else.
func (s *scanner) number(at int) int {
	if s.peek(at) == '-' {
		at++
	}
	endWithoutDigits := at
	at = s.digits(at)
	if s.peek(at) == '.' {
		endWithoutDigits++
		at = s.digits(at + 1)
	}
	if at <= endWithoutDigits {
		return s.expected("a digit", at)
	}
	if c := s.peek(at); c != 'e' && c != 'E' {
		return at
	}
	at++
	if s.peek(at) == '+' || s.peek(at) == '-' {
		at++
	}
	if !cells.IsDigit(s.peek(at)) {
		return s.expected("a digit", at)
	}
	return s.digits(at)
}

func (s *scanner) digits(at int) int {
	for run := 8; run == 8 && at < len(s.data); at += run {
		run = cells.LeadingDigits(s.data.Word(at))
	}
	return min(at, len(s.data))
}

// unescapeOne reads the escape that text starts with. Its size is 0 if it is none.
func unescapeOne(text []byte) (r rune, size int) {
	const letters, meanings = `"\/bfnrt`, "\"\\/\b\f\n\r\t"
	if len(text) < 2 || text[0] != '\\' {
		return 0, 0
	}
	if i := strings.IndexByte(letters, text[1]); i >= 0 {
		return rune(meanings[i]), 2
	}
	if len(text) < 6 || text[1] != 'u' {
		return 0, 0
	}
	code, err := strconv.ParseUint(string(text[2:6]), 16, 16)
	if err != nil {
		return 0, 0
	}
	return rune(code), 6
}

// unquote returns the text of a string that has been scanned, which may lie in scratch.
func unquote(quoted []byte, scratch *[]byte) []byte {
	rest := quoted[1 : len(quoted)-1]
	at := bytes.IndexByte(rest, '\\')
	if at < 0 {
		return rest
	}
	text := (*scratch)[:0]
	for ; at >= 0; at = bytes.IndexByte(rest, '\\') {
		r, size := unescapeOne(rest[at:])
		low, lowSize := unescapeOne(rest[at+size:])
		if pair := utf16.DecodeRune(r, low); pair != utf8.RuneError {
			r = pair
			size += lowSize
		}
		text = append(text, rest[:at]...)
		text = utf8.AppendRune(text, r)
		rest = rest[at+size:]
	}
	*scratch = append(text, rest...)
	return *scratch
}
