package casefile

import (
	"errors"
	"fmt"
	"strings"

	"github.com/freshet-sql/freshet/sql"
)

// Target executes the statements of one file.
type Target interface {
	Exec(step Step) (Table, error)
}

// Query runs one statement that is in no file.
func Query(target Target, text string) (Table, error) {
	for parsed := range sql.Statements(&sql.Source{Text: text}) {
		return target.Exec(Step{Parsed: parsed, Text: text})
	}
	return Table{}, sql.Errorf(sql.Pos{}, sql.SyntaxError, "there is no statement in %q", text)
}

// Run executes the file and reports each statement that did not do what
// the file expects. It stops at an unexpected error, which would only cause more.
func (f *File) Run(target Target) error {
	var failures []error
	for _, step := range f.steps {
		got, err := target.Exec(step)
		if fault := f.check(step, got, err); fault != "" {
			failures = append(failures, errors.New(fault))
		}
		if isUnexpected(step, err) {
			break
		}
	}
	return errors.Join(failures...)
}

// Update returns the text of the file with the results that it gave, also after queries that had none.
// Expectations that hold stay as they are written. An unexpected error is never written down: it is returned.
func (f *File) Update(target Target) (string, error) {
	var text strings.Builder
	copied := 0 // how much of the source is in text
	for _, step := range f.steps {
		got, err := target.Exec(step)
		fault := f.check(step, got, err)
		if isUnexpected(step, err) {
			return "", errors.New(fault)
		}
		want := step.want
		switch {
		case want.mark == "" && got.Schema != nil:
			at := f.afterComment(step.End)
			text.WriteString(f.source.Text[copied:at] + "\n" + describe(markOrdered, got, nil))
			copied = at
			if rest, _, _ := strings.Cut(f.source.Text[at:], "\n"); strings.TrimSpace(rest) != "" {
				text.WriteString("\n") // or the next statement would become part of the comment
				copied += len(rest) - len(strings.TrimLeft(rest, " \t"))
			}
		case fault != "":
			before := f.source.Text[copied:want.start]
			outcome := describe(want.mark, got, err)
			if outcome == "" {
				before = strings.TrimRight(before, " \t\r\n")
			}
			text.WriteString(before + outcome)
			copied = want.end
		}
	}
	return text.String() + f.source.Text[copied:], nil
}

// afterComment returns the end of the line if only a comment follows offset on it, and else offset.
func (f *File) afterComment(offset int) int {
	rest, _, _ := strings.Cut(f.source.Text[offset:], "\n")
	if strings.HasPrefix(strings.TrimSpace(rest), "--") {
		return offset + len(strings.TrimRight(rest, "\r"))
	}
	return offset
}

// describe returns the lines that expect the given outcome.
func describe(mark string, got Table, err error) string {
	if err != nil {
		first, _, _ := strings.Cut(asSQLError(err).Message, "\n")
		return markError + " " + first
	}
	if got.Schema == nil {
		return ""
	}
	if mark == markError {
		mark = markOrdered
	}
	rows := [][]string{header(got.Schema)}
	for _, row := range got.Rows {
		rows = append(rows, formatRow(row))
	}
	return mark + " " + strings.Join(align(rows), "\n"+mark+" ")
}

// isUnexpected reports whether err is one that the file did not ask for. No file can ask for a bug.
func isUnexpected(step Step, err error) bool {
	return err != nil && (step.want.mark != markError || asSQLError(err).Code == sql.InternalError)
}

func asSQLError(err error) *sql.Error {
	if e, ok := errors.AsType[*sql.Error](err); ok {
		return e
	}
	return &sql.Error{Message: err.Error()}
}

// check returns what is wrong with the outcome of a step, or "".
func (f *File) check(step Step, got Table, err error) string {
	place := f.at(step.Start)
	want := step.want
	switch {
	case isUnexpected(step, err):
		if asSQLError(err).Pos.Source == f.source {
			return sql.Report(err)
		}
		return place.Location() + ": " + sql.Report(err)
	case err != nil:
		e := asSQLError(err)
		for _, text := range want.lines {
			if !strings.Contains(strings.ToLower(e.Message+"\n"+e.Hint), strings.ToLower(text)) {
				return fmt.Sprintf("%s: the error does not mention %q:\n%s", place.Location(), text, sql.Report(err))
			}
		}
	case want.mark == markError:
		return place.Location() + ": the statement should fail, but it succeeded"
	case want.mark != "" && got.Schema == nil:
		return place.Location() + ": a result is expected, but the statement returns none"
	case want.mark != "":
		if difference := diff(want, got); difference != "" {
			first, _, _ := strings.Cut(step.Text, "\n")
			return fmt.Sprintf("%s: the result differs (- expected, + actual): %s\n%s", place.Location(), first, difference)
		}
	}
	return ""
}
