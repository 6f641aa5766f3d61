package freshet

import (
	"errors"

	"github.com/freshet-sql/freshet/sql"
)

// Error is a statement's failure. Its text has the line of source, a caret and the hint.
type Error struct {
	Code         string // PostgreSQL's SQLSTATE, such as "42703"
	Message      string
	Hint         string
	Line, Column int // from 1, or 0 if it has no place

	text string
}

func (e *Error) Error() string { return e.text }

// public returns the engine's errors as an *Error, and others, such as a context's, as they are.
func public(err error) error {
	cause, ok := errors.AsType[*sql.Error](err)
	if !ok {
		return err
	}
	line, column := cause.Pos.LineColumn()
	return &Error{Code: string(cause.Code), Message: cause.Message, Hint: cause.Hint, Line: line, Column: column, text: sql.Report(err)}
}
