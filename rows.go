package freshet

import (
	"context"
	"errors"
	"fmt"
	"reflect"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/internal/runtime/session"
	"github.com/freshet-sql/freshet/sql"
)

// Rows is the result of a query or a subscription, for one goroutine. It is used like the
// Rows of database/sql, and closes itself when Next returns false.
type Rows struct {
	ctx     context.Context
	cancel  context.CancelCauseFunc
	unlink  func() bool
	session *session.Session // nil once closed
	result  *session.Result
	schema  column.Schema

	batch *column.Batch
	row   int
	err   error
}

func (r *Rows) start(text string, args []any) error {
	prepared, err := r.session.Prepare("", text, nil)
	if err != nil {
		return err
	}
	switch prepared.Statement.(type) {
	case nil:
		return sql.Errorf(sql.Pos{}, sql.SyntaxError, "there is no whole statement in %q", text)
	case *sql.Copy:
		return sql.Errorf(prepared.Statement.Position(), sql.FeatureNotSupported, "copy needs a Postgres client").
			WithHint("use Append or Query")
	}
	values, err := parameters(prepared.Params, args)
	if err == nil {
		r.result, err = r.session.Exec(r.ctx, prepared.Statement, values...)
	}
	if err == nil {
		r.schema = r.result.Schema
	}
	return err
}

// Columns returns the names of the columns.
func (r *Rows) Columns() []string { return r.schema.Names() }

// Next moves to the next row, and reports whether there is one. If not, Err says why.
func (r *Rows) Next() bool {
	r.row++
	for r.session != nil && (r.batch == nil || r.row >= r.batch.Len()) {
		r.row = 0
		r.batch, r.err = r.result.Next(r.ctx, session.AllRows)
		if r.batch == nil || r.err != nil {
			r.Close()
		}
	}
	return r.session != nil
}

// Scan copies the row into variables, given by a pointer for each column.
//
// A *string takes any value as its text, and a *json.RawMessage as JSON. Otherwise a variable
// has the column's kind: bool, an integer, a float, time.Time for a timestamp or date,
// time.Duration for a time or interval, or a slice for an array. A column that may be null
// needs a pointer to a pointer, or to an any.
func (r *Rows) Scan(variables ...any) error {
	if r.batch == nil {
		return errors.New("freshet: Scan needs a Next that returned true")
	}
	if len(variables) != len(r.schema) {
		return fmt.Errorf("freshet: the row has %d columns, but Scan got %d variables", len(r.schema), len(variables))
	}
	for i, variable := range variables {
		to := reflect.ValueOf(variable)
		if to.Kind() != reflect.Pointer || to.IsNil() {
			return fmt.Errorf("freshet: Scan needs a pointer for column %s", r.schema[i].Name)
		}
		if err := scalar.ToGo(r.batch.Cols[i].Value(r.row), to.Elem()); err != nil {
			return fmt.Errorf("freshet: column %s: %w", r.schema[i].Name, err)
		}
	}
	return nil
}

// Err returns what ended the rows, or nil if they just ran out.
func (r *Rows) Err() error { return public(r.err) }

// Close gives up the remaining rows. It may be called more than once.
func (r *Rows) Close() {
	if r.session == nil {
		return
	}
	if r.result != nil {
		r.result.Close()
	}
	r.session.Close()
	r.unlink()
	r.cancel(nil)
	r.session = nil
	r.batch = nil
}
