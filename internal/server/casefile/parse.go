// Package casefile runs query files that carry their expected results in comments.
//
// After a statement, lines that start with "--|" give its result in order, lines
// with "--~" give it in any order, and "--! text" says that it fails. A statement
// without any of them must succeed. The file stays a valid script.
//
// A file runs against anything that can execute a statement, so one set of cases
// checks the engine in this process and through the Postgres protocol.
package casefile

import (
	"strings"

	"github.com/freshet-sql/freshet/sql"
)

// The marks that begin a line of expectation.
const (
	markOrdered  = "--|"
	markAnyOrder = "--~"
	markError    = "--!"
)

// File is a parsed case file.
type File struct {
	source *sql.Source
	steps  []Step
}

// Step is one statement of a file.
type Step struct {
	sql.Parsed
	Text string // with its semicolon
	want expectation
}

type expectation struct {
	mark       string   // empty if the statement only has to succeed
	lines      []string // without their marks
	start, end int      // the part of the source that holds them
}

// Parse splits a file into statements and expectations. A statement that does not
// parse is no error here, since the file may expect that.
func Parse(source *sql.Source) (*File, error) {
	f := &File{source: source}
	for parsed := range sql.Statements(source) {
		f.steps = append(f.steps, Step{Parsed: parsed, Text: source.Text[parsed.Start:parsed.End]})
	}
	next := len(source.Text) // where the following statement starts
	for i := len(f.steps) - 1; i >= 0; i-- {
		step := &f.steps[i]
		want, err := f.readExpectation(step.End, next)
		if err != nil {
			return nil, err
		}
		step.want = want
		next = step.Start
	}
	stray, err := f.readExpectation(0, next)
	if err != nil {
		return nil, err
	}
	if stray.mark != "" {
		return nil, sql.Errorf(f.at(stray.start), sql.SyntaxError, "an expected result must follow a statement")
	}
	return f, nil
}

func (f *File) at(offset int) sql.Pos { return sql.Pos{Source: f.source, Offset: offset} }

// readExpectation reads the comments in [from, to), which lie between two statements.
func (f *File) readExpectation(from, to int) (expectation, error) {
	var want expectation
	next := from
	for line := range strings.Lines(f.source.Text[from:to]) {
		start := next + len(line) - len(strings.TrimLeft(line, " \t"))
		next += len(line)
		line = strings.TrimSpace(line)
		mark := line[:min(len(line), len(markError))]
		switch {
		case mark != markOrdered && mark != markAnyOrder && mark != markError:
			continue
		case want.mark == "":
			want.mark = mark
			want.start = start
		case want.mark != mark:
			return want, sql.Errorf(f.at(start), sql.SyntaxError, "a statement cannot have both %s and %s lines", want.mark, mark)
		}
		want.lines = append(want.lines, strings.TrimSpace(line[len(mark):]))
		want.end = start + len(line)
	}
	return want, nil
}
