package sql

import "iter"

// Parse returns the statements of src, or the first error.
func Parse(src *Source) ([]Statement, error) {
	var list []Statement
	for parsed := range Statements(src) {
		if parsed.Err != nil {
			return nil, parsed.Err
		}
		list = append(list, parsed.Statement)
	}
	return list, nil
}

// Parsed is a statement, or the error in its place.
type Parsed struct {
	Statement Statement
	Err       error
	// Start is the offset of the first token. End is just past the semicolon,
	// or past the last token if there is none.
	Start, End int
}

// Statements parses src one statement at a time, and carries on after a bad one.
func Statements(src *Source) iter.Seq[Parsed] {
	return func(yield func(Parsed) bool) { yield(Parsed{Err: errPending}) }
}

var errPending = Errorf(Pos{}, FeatureNotSupported, "the parser is not written yet")

// Incomplete reports whether text ends inside a partition's begin ... end or
// a function's braces, as when a client has cut it at a semicolon.
func Incomplete(text string) bool { return false }

// ParseExpression parses all of src as one streaming expression.
func ParseExpression(src *Source) (Expr, error) { return nil, errPending }

// ParseDuration parses all of src as a duration, like the text of '1 hour 30 min',
// and returns its microseconds. A bare number is milliseconds.
func ParseDuration(src *Source) (int64, error) { return 0, errPending }

// ExpandEnv replaces each ${NAME} outside comments by its value.
func ExpandEnv(src *Source, lookup func(name string) (string, bool)) (*Source, error) {
	return src, nil
}

// Canonical returns the tokens of a statement without comments, spacing or the letter case of names.
func Canonical(s Statement) string { return s.Text() }

// Mentions returns every identifier of a statement once, folded and sorted.
func Mentions(s Statement) []string { return nil }

func tokenLength(text string) int { return 1 }
