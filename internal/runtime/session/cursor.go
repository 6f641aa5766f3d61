package session

import (
	"context"
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/sql"
)

// maxCursors is how many cursors a session may have open.
const maxCursors = 1000

// Cursor is a statement with its parameters, and the place reached in its rows.
// The protocol's portals are cursors too, and share their names.
type Cursor struct {
	*Prepared
	Binary []bool // by column: whether the client wants it in binary

	params []column.Value
	result *Result // nil until it starts
	held   bool    // it outlives the transaction
}

// Bind makes a cursor that has not started. The one without a name is replaced.
func (s *Session) Bind(name string, p *Prepared, params []column.Value) (*Cursor, error) {
	s.CloseCursor("")
	if s.cursors[name] != nil {
		return nil, errorf(sql.DuplicateCursor, "cursor %q already exists", name)
	}
	if name != "" && len(s.cursors) >= maxCursors {
		return nil, errorf(sql.ProgramLimitExceeded, "a connection can have %d cursors open", maxCursors)
	}
	cursor := &Cursor{Prepared: p, params: params}
	s.cursors[name] = cursor
	return cursor, nil
}

// Cursor returns the cursor of a name.
func (s *Session) Cursor(name string) (*Cursor, error) {
	if cursor := s.cursors[name]; cursor != nil {
		return cursor, nil
	}
	return nil, errorf(sql.InvalidCursorName, "cursor %q does not exist", name)
}

// Start runs a cursor's statement, unless that has happened, and returns its result, which the cursor owns.
func (s *Session) Start(ctx context.Context, cursor *Cursor) (*Result, error) {
	if cursor.result != nil {
		s.noteStatement(cursor.Statement)
		return cursor.result, nil
	}
	result, err := s.Exec(ctx, cursor.Statement, cursor.params...)
	if err != nil {
		return nil, err
	}
	if result.Copy == nil && !slices.EqualFunc(result.Schema, cursor.Schema, sentAlike) {
		result.Close()
		// Drivers know these words, and prepare the statement again.
		return nil, errorf(sql.FeatureNotSupported, "cached plan must not change result type")
	}
	cursor.result = result
	return result, nil
}

// CloseCursor closes the cursor of a name, if there is one.
func (s *Session) CloseCursor(name string) {
	if cursor := s.cursors[name]; cursor != nil && cursor.result != nil {
		cursor.result.Close()
	}
	delete(s.cursors, name)
}

func (s *Session) closeCursors(heldToo bool) {
	for name, cursor := range s.cursors {
		if heldToo || !cursor.held {
			s.CloseCursor(name)
		}
	}
}

func (s *Session) declare(ctx context.Context, statement *sql.Declare, params []column.Value) (*Result, error) {
	name := keyOf(s.cursors, statement.Name)
	cursor, err := s.Bind(name, &Prepared{Statement: statement.Query}, params)
	if err != nil {
		return nil, err
	}
	cursor.result, err = s.Exec(ctx, statement.Query, params...)
	if err != nil {
		s.CloseCursor(name)
		return nil, err
	}
	cursor.Schema = cursor.result.Schema
	cursor.result.Binary = statement.Binary
	cursor.held = statement.Hold || s.transaction == nil
	return done("declare cursor"), nil
}

func (s *Session) closeCursor(statement *sql.Close) (*Result, error) {
	if statement.Cursor.Text == "" {
		s.closeCursors(true)
		return done("close cursor all"), nil
	}
	name := keyOf(s.cursors, statement.Cursor)
	if _, err := s.Cursor(name); err != nil {
		return nil, err
	}
	s.CloseCursor(name)
	return done("close cursor"), nil
}

func (s *Session) fetch(ctx context.Context, statement *sql.Fetch) (*Result, error) {
	cursor, err := s.Cursor(keyOf(s.cursors, statement.Cursor))
	if err != nil {
		return nil, err
	}
	if _, isFetch := cursor.Statement.(*sql.Fetch); isFetch || cursor.Schema == nil { // a portal might fetch from itself
		return nil, sql.Errorf(statement.Cursor.Pos, sql.InvalidCursorState, "cursor %q is not a query", statement.Cursor.Text)
	}
	source, err := s.Start(ctx, cursor)
	if err != nil {
		return nil, err
	}
	rows := &fetchedRows{source: source, left: int(statement.Count)}
	if statement.All {
		rows.left = AllRows
	}
	result := &Result{Schema: source.Schema, Binary: source.Binary, command: command{"FETCH", true}, rows: rows}
	if statement.Move {
		result.Schema = nil
		result.command.name = "MOVE"
		if err := result.drain(ctx); err != nil {
			return nil, err
		}
	}
	return result, nil
}

// fetchedRows are the next rows of a cursor. From a subscription they are those
// that have come, after a wait for the first.
type fetchedRows struct {
	source *Result
	left   int
}

func (r *fetchedRows) next(ctx context.Context, limit int) (*column.Batch, error) {
	if r.left <= 0 {
		return nil, nil
	}
	b, err := r.source.Next(ctx, min(limit, r.left))
	if b == nil || r.source.Live {
		r.left = 0
	} else {
		r.left -= b.Len()
	}
	return b, err
}

func (r *fetchedRows) close() {}

// sentAlike reports whether a client gets two columns as one type. The digits of a decimal may depend on a parameter's.
func sentAlike(a, b column.Field) bool {
	return a.Type == b.Type || a.Type.Elem().IsDecimal() && b.Type.Elem().IsDecimal() && a.Type.IsArray() == b.Type.IsArray()
}
