package session

import (
	"context"
	"errors"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/internal/runtime/engine"
	"github.com/freshet-sql/freshet/internal/runtime/host"
	"github.com/freshet-sql/freshet/planner/bind"
	"github.com/freshet-sql/freshet/sql"
)

// NewDraft returns a session with an empty engine of its own, in which to Check statements.
// notify may be nil. The engine's clock stands still, so nothing runs that would need a Close.
func NewDraft(notify func(*sql.Error)) *Session {
	return New(host.New(engine.Options{ManualClock: true}), Options{Notify: notify})
}

// Catalog returns the definitions as they now stand.
func (s *Session) Catalog() *catalog.Catalog { return s.host.Catalog() }

// Check finds the errors of a statement without reading or writing a row.
// Definitions and drops take effect, since later statements depend on them.
func (s *Session) Check(ctx context.Context, statement sql.Statement) error {
	if s.skips(statement) {
		return nil
	}
	switch statement := statement.(type) {
	case *sql.Flush:
		if statement.Stream.Name.Text != "" {
			_, err := s.host.Catalog().Resolve(statement.Stream)
			return err
		}
		return nil
	case *sql.AdvanceClock, *sql.Checkpoint, *sql.Fetch, *sql.Close, *sql.Transaction:
		return nil
	case *sql.Prepare, *sql.Deallocate, *sql.Discard:
		return s.Run(ctx, statement, nil)
	case *sql.CreateTableAs:
		_, err := s.defineFor(statement, nil)
		return locate(err, statement)
	case *sql.Insert, *sql.Update, *sql.Delete, *sql.Merge, *sql.Copy:
	default:
		if _, isSet := statement.(*sql.Set); isSet || isWrite(statement) {
			return s.Run(ctx, statement, nil)
		}
	}
	_, err := s.describe(statement, scalar.ParamsOf(nil))
	return locate(err, statement)
}

// CheckAll returns the first error of statements that have yet to get their input. A read or a write
// may name a missing stream, since insert ... partition by creates its streams when their rows come.
func (s *Session) CheckAll(ctx context.Context, statements []sql.Statement) error {
	for _, statement := range statements {
		if err := s.Check(ctx, statement); err != nil && (Defines(statement) || MissingRelation(err) == nil) {
			return err
		}
	}
	return nil
}

// MissingRelation returns err if it says that a stream or table does not exist, and otherwise nil.
func MissingRelation(err error) *sql.Error {
	if e, ok := errors.AsType[*sql.Error](err); ok && e.Code == sql.UndefinedTable {
		return e
	}
	return nil
}

// Defines reports whether a statement adds to the catalog, or alters what it has.
func Defines(s sql.Statement) bool {
	switch s := s.(type) {
	case *sql.StreamQuery:
		return !bind.RunsOnce(s)
	case *sql.Select, *sql.Insert, *sql.Update, *sql.Delete, *sql.Merge, *sql.Copy, *sql.Explain, *sql.Show, *sql.Set, *sql.Subscribe,
		*sql.Transaction, *sql.Declare, *sql.Fetch, *sql.Close, *sql.Prepare, *sql.Execute, *sql.Deallocate, *sql.Discard,
		*sql.Drop, *sql.Suspend, *sql.Truncate, *sql.Flush, *sql.Checkpoint, *sql.AdvanceClock, *sql.CreateTableAs, *sql.Needless:
		return false
	}
	return true
}
