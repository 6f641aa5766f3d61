package format

import (
	"bytes"
	"errors"
	"fmt"
	"math/bits"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"
)

var (
	errJSONShort = errors.New("the JSON is cut short")
	errJSONDeep  = fmt.Errorf("the JSON is nested more than %d deep", maxNesting)
)

// jsonScanner checks the syntax of JSON as it passes over it. Each method takes a
// place and returns a later one. After a fault all places are past the end.
type jsonScanner struct {
	data padded
	err  error
}

func (s *jsonScanner) peek(at int) byte {
	if uint(at) < uint(len(s.data)) {
		return s.data[at]
	}
	return 0
}

func (s *jsonScanner) fail(err error) int {
	if s.err == nil {
		s.err = err
	}
	return len(s.data)
}

func (s *jsonScanner) expected(what string, at int) int {
	if at >= len(s.data) || s.data[at] == '\n' || s.data[at] == '\r' {
		return s.fail(errJSONShort)
	}
	found, _ := utf8.DecodeRune(s.data[at:])
	return s.fail(fmt.Errorf("the JSON has %q in place of %s", string(found), what))
}

func isSpace(c byte) bool { return c <= ' ' && (c == ' ' || c == '\n' || c == '\r' || c == '\t') }

func (s *jsonScanner) space(at int) int {
	for isSpace(s.peek(at)) {
		at++
	}
	return at
}

func (s *jsonScanner) value(at, depth int) int {
	switch c := s.peek(at); {
	case c == '"':
		return s.string(at)
	case isDigit(c), c == '.', c == '-' && s.peek(at+1) != 'I':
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

func (s *jsonScanner) has(text string, at int) bool {
	return len(text) <= len(s.data)-at && string(s.data[at:at+len(text)]) == text
}

// members calls value with each key of an object, in its quotes, and the place of its value.
func (s *jsonScanner) members(at, depth int, value func(key []byte, at int) int) int {
	at, more := s.open(at, depth, '}')
	for more {
		end, next := s.key(at)
		if s.err != nil {
			return next
		}
		at, more = s.after(value(s.data[at:end], s.space(next)), '}')
	}
	return at
}

// elements calls value with the place of each element of an array.
func (s *jsonScanner) elements(at, depth int, value func(at int) int) int {
	at, more := s.open(at, depth, ']')
	for more {
		at, more = s.after(value(at), ']')
	}
	return at
}

// arrayAt calls value with each element of the array at a path in a value that has been scanned.
func (s *jsonScanner) arrayAt(at int, path []string, value func(at int) int) (found bool) {
	if len(path) == 0 && s.peek(at) == '[' {
		s.elements(at, 0, value)
		return true
	}
	if len(path) == 0 && s.peek(at) == '{' { // as good as an array of one
		value(at)
		return true
	}
	if len(path) > 0 && s.peek(at) == '{' {
		s.members(at, 0, func(key []byte, at int) int {
			found = bytes.EqualFold(unquote(key, new([]byte)), []byte(path[0])) && s.arrayAt(at, path[1:], value) || found
			return s.value(at, 0)
		})
	}
	return found
}

// open passes an opening bracket, and the closing one if nothing is between them.
func (s *jsonScanner) open(at, depth int, closing byte) (next int, more bool) {
	if depth >= maxNesting {
		return s.fail(errJSONDeep), false
	}
	if at = s.space(at + 1); s.peek(at) == closing {
		return at + 1, false
	}
	return at, true
}

// after passes the comma or the closing bracket after a value.
func (s *jsonScanner) after(at int, closing byte) (next int, more bool) {
	switch at = s.space(at); s.peek(at) {
	case ',':
		return s.space(at + 1), true
	case closing:
		return at + 1, false
	}
	return s.expected("a comma or "+string(closing), at), false
}

// key returns where a key ends, and the place after its colon.
func (s *jsonScanner) key(at int) (end, next int) {
	if s.peek(at) != '"' {
		return at, s.expected("a name in quotes", at)
	}
	end = s.string(at)
	if next = s.space(end); s.peek(next) != ':' {
		return end, s.expected("a colon", next)
	}
	return end, next + 1
}

func (s *jsonScanner) string(at int) int {
	for at++; at < len(s.data); {
		word := s.data.word(at)
		stops := equalBytes(word, '"') | equalBytes(word, '\\') | equalBytes(word, '\n')
		if at += bits.TrailingZeros64(stops) >> 3; stops == 0 {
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
	return s.fail(errJSONShort)
}

func (s *jsonScanner) number(at int) int {
	if s.peek(at) == '-' {
		at++
	}
	start := at // .5 and 5. are not JSON, but can mean nothing else
	if at = s.digits(at); s.peek(at) == '.' {
		start, at = start+1, s.digits(at+1)
	}
	if at <= start {
		return s.expected("a digit", at)
	}
	if s.peek(at)|0x20 != 'e' {
		return at
	}
	if at++; s.peek(at) == '+' || s.peek(at) == '-' {
		at++
	}
	if !isDigit(s.peek(at)) {
		return s.expected("a digit", at)
	}
	return s.digits(at)
}

func (s *jsonScanner) digits(at int) int {
	for run := 8; run == 8 && at < len(s.data); at += run {
		run = bits.TrailingZeros64(notDigits(s.data.word(at)^'0'*lowBits)) >> 3
	}
	return min(at, len(s.data))
}

// unescapeOne reads the escape that text starts with. Its size is 0 if it is none.
func unescapeOne(text []byte) (r rune, size int) {
	const letters, meanings = `"\/bfnrt`, "\"\\/\b\f\n\r\t"
	if len(text) < 2 || text[0] != '\\' {
		return 0, 0
	}
	if i := bytes.IndexByte([]byte(letters), text[1]); i >= 0 {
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
		if low, more := unescapeOne(rest[at+size:]); utf16.DecodeRune(r, low) != utf8.RuneError {
			r, size = utf16.DecodeRune(r, low), size+more
		}
		text, rest = utf8.AppendRune(append(text, rest[:at]...), r), rest[at+size:]
	}
	*scratch = append(text, rest...)
	return *scratch
}

// braceCutter finds the ends of objects, in an array or one after another, by
// counting braces outside strings.
type braceCutter struct {
	at, depth int
	inString  bool
	inArray   bool // at the last cut
}

func (c *braceCutter) cut(data []byte) (whole int) {
	for end := c.next(data); end > 0; end = c.next(data) {
		whole = end
	}
	return whole
}

// next returns the end of the next object or outer bracket, or 0.
func (c *braceCutter) next(data []byte) int {
	for c.at < len(data) {
		b := data[c.at]
		switch c.at++; {
		case c.inString && b == '\\':
			c.at++
		case c.inString:
			c.inString = b != '"' && b != '\n'
		case b == '"':
			c.inString = true
		case b == '{':
			c.depth++
		case b == '}' && c.depth > 0:
			if c.depth--; c.depth == 0 {
				return c.at
			}
		case (b == '[' || b == ']') && c.depth == 0:
			c.inArray = b == '['
			return c.at
		}
	}
	return 0
}

func (c *braceCutter) restart() { *c = braceCutter{inArray: c.inArray} }

func (c *braceCutter) giveUp() (int, error) {
	return 0, fmt.Errorf("a JSON object is longer than %d MiB, or is never closed", MaxRecordBytes>>20)
}

func (c *braceCutter) finish() error {
	if c.inArray {
		return errors.New("the JSON array is cut short: it has no closing bracket")
	}
	return nil
}
