package sql

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// Error says where a statement is wrong, why, and what to try.
type Error struct {
	Pos     Pos
	Len     int // bytes to underline; 0 means the token at Pos
	Code    Code
	Message string
	Hint    string
}

// Errorf returns an error at pos, which may be the zero Pos.
func Errorf(pos Pos, code Code, format string, args ...any) *Error {
	return &Error{Pos: pos, Code: code, Message: fmt.Sprintf(format, args...)}
}

// Error returns "file:line:col: message".
func (e *Error) Error() string {
	if e.Pos.Source == nil {
		return e.Message
	}
	return e.Pos.Location() + ": " + e.Message
}

// Range returns the bytes of its source that the error is about. It must have a source.
func (e *Error) Range() (from, to int) {
	text := e.Pos.Source.Text
	from = len(e.Pos.before())
	length := e.Len
	if length <= 0 {
		length = tokenLength(text[from:])
	}
	return from, min(from+length, len(text))
}

// WithHint sets the hint and returns e.
func (e *Error) WithHint(format string, args ...any) *Error {
	e.Hint = fmt.Sprintf(format, args...)
	return e
}

// Suggest hints at the candidate nearest to name, if one is near enough to be
// what was meant, and returns e. The order of the candidates does not matter.
func (e *Error) Suggest(name string, candidates []string) *Error {
	folded := FoldCall(name)
	allowed := min(1+len(folded)/4, 3, len(folded)-1)
	best, least := "", allowed+1
	for _, candidate := range candidates {
		other := FoldCall(candidate)
		if candidate == name || max(len(other)-len(folded), len(folded)-len(other)) > allowed {
			continue
		}
		if d := levenshtein.ComputeDistance(folded, other); d < least || d == least && candidate < best {
			best, least = candidate, d
		}
	}
	if best == "" {
		return e
	}
	return e.WithHint("did you mean %q?", best)
}

// Report renders err for a terminal, without a final newline. If it is or
// wraps an [Error], the line of source, a caret and the hint follow its text.
func Report(err error) string {
	var e *Error
	if !errors.As(err, &e) {
		return err.Error()
	}
	report := err.Error()
	if e.Pos.Source != nil {
		report += "\n" + e.excerpt()
	}
	if e.Hint != "" {
		report += "\nhint: " + e.Hint
	}
	return report
}

// excerptReach is how many bytes of a long line are shown on each side of an error.
const excerptReach = 100

func (e *Error) excerpt() string {
	before := e.Pos.before()
	after, _, _ := strings.Cut(e.Pos.Source.Text[len(before):], "\n")
	before = before[strings.LastIndexByte(before, '\n')+1:]
	if len(before) > excerptReach {
		before = "..." + strings.ToValidUTF8(before[len(before)-excerptReach:], "")
	}
	if len(after) > excerptReach {
		after = strings.ToValidUTF8(after[:excerptReach], "") + "..."
	}
	length := e.Len
	if length <= 0 {
		length = tokenLength(after)
	}
	carets := max(utf8.RuneCountInString(after[:min(length, len(after))]), 1)
	line, _ := e.Pos.LineColumn()
	number := fmt.Sprintf("%3d", line)
	return fmt.Sprintf("%s | %s\n%s | %s%s", number, strings.TrimRight(strings.Map(printable, before+after), " "),
		strings.Repeat(" ", len(number)), strings.Repeat(" ", utf8.RuneCountInString(before)), strings.Repeat("^", carets))
}

// printable keeps tabs and escape codes from moving the line away from its caret.
func printable(r rune) rune {
	if unicode.IsControl(r) {
		return ' '
	}
	return r
}
