// Package sql turns the text of Freshet's language into one syntax tree.
//
// There are two dialects, PostgreSQL's and the streaming one, with one lexer and one
// set of expression nodes. The tidb parser builds the structure of each SQL query: its
// clauses, common tables, joins and set operations (tidb_*.go). Everything else is parsed by
// recursive descent: SQL's expressions (sql_*.go), streaming queries (stream_*.go), and
// the other statements.
//
// Every node knows its place in the source, so an [Error] can show it. Names
// of streams, columns, types and functions are left unresolved. Parsing never
// panics, and its time and memory are linear in the text.
//
// The package is part of the engine. Programs use the root package, freshet.
package sql

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// Source is a text to parse. Name is a file's name, or empty.
type Source struct {
	Name, Text string
	Level      Level // zero means Current
	// isLowered is set for new text that is held to an earlier level, and must not silently mean what it did there.
	isLowered bool
}

// Pos is a byte offset in a source. The zero Pos is no place.
type Pos struct {
	Source *Source
	Offset int
}

// Position returns p. Nodes get the method by embedding a Pos.
func (p Pos) Position() Pos { return p }

// LineColumn returns the line and the column in characters, both from 1, or zeros for no place.
func (p Pos) LineColumn() (line, column int) {
	if p.Source == nil {
		return 0, 0
	}
	before := p.before()
	start := strings.LastIndexByte(before, '\n') + 1
	return strings.Count(before, "\n") + 1, utf8.RuneCountInString(before[start:]) + 1
}

// Character returns the place in characters from 1, as the Postgres protocol
// reports it, or 0 for no place.
func (p Pos) Character() int {
	if p.Source == nil {
		return 0
	}
	return utf8.RuneCountInString(p.before()) + 1
}

// Location returns "file:line:col", "line:col" if the source has no name, or "" for no place.
func (p Pos) Location() string {
	if p.Source == nil {
		return ""
	}
	line, column := p.LineColumn()
	if p.Source.Name == "" {
		return fmt.Sprintf("%d:%d", line, column)
	}
	return fmt.Sprintf("%s:%d:%d", p.Source.Name, line, column)
}

func (p Pos) before() string {
	return p.Source.Text[:min(max(p.Offset, 0), len(p.Source.Text))]
}

// Name is an identifier as it was spelled, without quotes. Text is empty
// where an optional name is absent.
type Name struct {
	Pos  Pos
	Text string
}

// Is reports whether the name is s in any letter case.
func (n Name) Is(s string) bool { return strings.EqualFold(n.Text, s) }

// IsQuoted reports whether the name was written in quotes.
func (n Name) IsQuoted() bool {
	return n.Pos.Source != nil && strings.IndexByte("\"`", n.Pos.Source.Text[n.Pos.Offset]) >= 0
}

// Fold returns the key under which names of streams, tables and columns match.
func Fold(name string) string { return strings.ToLower(name) }

// FoldCall returns the key under which names of functions and options match:
// distinctCount is distinct_count.
func FoldCall(name string) string { return strings.ReplaceAll(Fold(name), "_", "") }

// RelationName names a stream, table, window or query.
type RelationName struct {
	Schema Name // freshet in freshet.rejected
	Name   Name
	Inner  bool // #Name, private to a partition
	Fault  bool // !Name, the rows that failed in Name
}

// String returns the name as it is written, with its schema, # or !.
func (r RelationName) String() string {
	switch {
	case r.Inner:
		return "#" + r.Name.Text
	case r.Fault:
		return "!" + r.Name.Text
	case r.Schema.Text != "":
		return r.Schema.Text + "." + r.Name.Text
	}
	return r.Name.Text
}

// TypeName is a type as it was written.
type TypeName struct {
	Pos Pos
	// Name is in lower case and without a schema. Words are joined by one
	// space, as in "double precision" and "timestamp with time zone".
	Name      string
	Array     bool
	Modifiers []int // 10 and 2 in numeric(10, 2)
}

// IsRefined reports whether it has been a type of its own only since Level2, as decimal(10, 2) has.
func (t TypeName) IsRefined() bool {
	const microsecondDigits = 6
	if len(t.Modifiers) == 0 {
		return t.Name == "bpchar"
	}
	switch t.Name {
	case "numeric", "decimal", "char", "character", "bpchar":
		return true
	}
	return strings.HasPrefix(t.Name, "time") && t.Modifiers[0] > microsecondDigits
}

// String returns the type without its modifiers, as in "double[]".
func (t TypeName) String() string {
	if t.Array {
		return t.Name + "[]"
	}
	return t.Name
}
