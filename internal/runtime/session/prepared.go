package session

import (
	"context"
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/pgvalue"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/planner/bind"
	"github.com/freshet-sql/freshet/sql"
)

// maxPrepared is how many prepared statements a session may keep.
const maxPrepared = 10_000

// Prepared is a checked statement. It is planned anew each time it runs.
type Prepared struct {
	Statement sql.Statement // nil if the text had none
	Params    []column.Type
	Schema    column.Schema // nil if it returns no rows
	// Text and ParamOIDs are how a client sent the statement, and will send its parameters.
	Text      string
	ParamOIDs []uint32
	// OIDArrays says that a parameter is cast to oid[], so that every long[] travels as that.
	OIDArrays bool

	fromSQL bool // the statement prepare made it
}

// Prepare checks the one statement of a text, and infers the types of the parameters that
// are Unknown or missing in params. It keeps it under a name; the empty one can be reused.
func (s *Session) Prepare(name, text string, params []column.Type) (*Prepared, error) {
	delete(s.prepared, "")
	if err := s.checkRoomToPrepare(name); err != nil {
		return nil, err
	}
	statements, err := s.Parse(text)
	if err != nil {
		return nil, err
	}
	if len(statements) > 1 {
		return nil, sql.Errorf(statements[1].Position(), sql.SyntaxError, "cannot insert multiple commands into a prepared statement")
	}
	p := &Prepared{Text: text, Params: slices.Clone(params)}
	if len(statements) == 1 {
		p.Statement = statements[0]
	}
	if err := s.inferTypes(p); err != nil {
		return nil, err
	}
	s.prepared[name] = p
	return p, nil
}

func (s *Session) checkRoomToPrepare(name string) error {
	if s.prepared[name] != nil {
		return errorf(sql.DuplicatePreparedStatement, "prepared statement %q already exists", name)
	}
	if name != "" && len(s.prepared) >= maxPrepared {
		return errorf(sql.ProgramLimitExceeded, "a connection can keep %d prepared statements", maxPrepared).
			WithHint("deallocate those that are no longer used")
	}
	return nil
}

// inferTypes completes the types of p's parameters, and finds the columns of its result.
func (s *Session) inferTypes(p *Prepared) (err error) {
	if p.Statement != nil && !s.readsNothing(p.Statement) {
		_ = s.host.Sync(context.Background()) // running it warns of a failure
	}
	s.plannedOIDArrays = false
	inferred := &scalar.Params{Types: p.Params}
	p.Schema, err = s.describe(p.Statement, inferred)
	if err != nil {
		return err
	}
	p.Params = inferred.Types
	p.OIDArrays = s.plannedOIDArrays
	if changed := settleAsText(p.Params); changed {
		p.Schema, err = s.describe(p.Statement, inferred)
	}
	p.ParamOIDs = make([]uint32, len(p.Params))
	for i, t := range p.Params {
		p.ParamOIDs[i], _ = pgvalue.Format{OIDArrays: p.OIDArrays}.Describe(t)
	}
	return err
}

// Takes reports whether a prepared statement can run with parameters of other types
// than it was described with, and still give the columns that the client expects.
func (s *Session) Takes(p *Prepared, params []column.Value) bool {
	schema, err := s.describe(p.Statement, scalar.ParamsOf(params))
	return err == nil && slices.EqualFunc(schema, p.Schema, sentAlike)
}

// settleAsText makes strings of the parameters that nothing gave a type, and reports whether there were any.
func settleAsText(params []column.Type) (changed bool) {
	for i, t := range params {
		if t == column.Unknown {
			params[i] = column.String
			changed = true
		}
	}
	return changed
}

// Prepared returns the statement that was prepared under a name.
func (s *Session) Prepared(name string) (*Prepared, error) {
	if p := s.prepared[name]; p != nil {
		return p, nil
	}
	return nil, errorf(sql.InvalidSQLStatementName, "prepared statement %q does not exist", name)
}

// Deallocate forgets a prepared statement, if there is one of that name.
func (s *Session) Deallocate(name string) { delete(s.prepared, name) }

func (s *Session) deallocate(statement *sql.Deallocate) (*Result, error) {
	if statement.Name.Text == "" {
		clear(s.prepared)
		return done("deallocate all"), nil
	}
	name := keyOf(s.prepared, statement.Name)
	if _, err := s.Prepared(name); err != nil {
		return nil, err
	}
	s.Deallocate(name)
	return done("deallocate"), nil
}

// keyOf returns the key that a name in a statement means: itself, or else one in another letter case.
func keyOf[T any](items map[string]*T, name sql.Name) string {
	if items[name.Text] != nil {
		return name.Text
	}
	for key := range items {
		if name.Is(key) {
			return key
		}
	}
	return name.Text
}

// describe checks a statement as far as that needs no rows, and returns the columns of its result.
func (s *Session) describe(statement sql.Statement, params *scalar.Params) (column.Schema, error) {
	switch statement := statement.(type) {
	case *sql.Select, *sql.Insert, *sql.Update, *sql.Delete, *sql.Merge:
		plan, err := s.planSQL(statement, params)
		if err != nil {
			return nil, err
		}
		return plan.Schema, nil
	case *sql.StreamQuery:
		if bind.RunsOnce(statement) {
			return s.describeOnce(statement, params)
		}
	case *sql.Subscribe:
		plan, err := s.planSubscription(statement, params)
		return plan.schema, err
	case *sql.Declare:
		_, err := s.describe(statement.Query, params)
		return nil, err
	case *sql.CreateTableAs:
		_, err := s.describe(statement.Query, params)
		return nil, err
	case *sql.Copy:
		_, err := s.describe(copiedQuery(statement), params)
		return nil, err
	case *sql.Explain:
		_, err := s.describe(statement.Statement, params)
		return textSchema(planColumn), err
	case *sql.Execute:
		return s.describeExecute(statement, params)
	case *sql.Show:
		return s.describeShow(statement)
	case *sql.Fetch:
		if cursor := s.cursors[keyOf(s.cursors, statement.Cursor)]; cursor != nil && !statement.Move {
			return cursor.Schema, nil
		}
	}
	return nil, nil
}
