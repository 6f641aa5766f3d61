package session

import (
	"slices"

	"github.com/freshet-sql/freshet/planner/bind"
	"github.com/freshet-sql/freshet/sql"
)

// maxSavepoints is how many savepoints a transaction may have.
const maxSavepoints = 10_000

// transaction undoes nothing. It bounds the life of cursors and local settings, and counts
// writes so that a rollback can say that it came too late.
type transaction struct {
	readOnly   bool
	writes     int
	savepoints []savepoint
}

type savepoint struct {
	name   sql.Name
	writes int
}

// InTransaction reports whether the client is between begin and commit.
func (s *Session) InTransaction() bool { return s.transaction != nil }

// Sync ends an exchange with the client. Outside a transaction, that ends what only lasts for one.
func (s *Session) Sync() {
	if s.transaction == nil {
		s.closeCursors(false)
		s.settings.endTransaction()
		s.releaseTransactionLocks()
	}
	s.noteIdle()
}

func (s *Session) transact(statement *sql.Transaction) (*Result, error) {
	t, result := s.transaction, done(string(statement.Kind))
	switch {
	case statement.Kind == sql.Begin && t == nil:
		s.transaction = &transaction{readOnly: statement.ReadOnly || s.settings.isOn(defaultReadOnly)}
	case statement.Kind == sql.Begin:
		s.notify(errorf(sql.Warning, "there is already a transaction in progress"))
	case statement.Savepoint.Text != "" && t == nil:
		return nil, errorf(sql.NoActiveSQLTransaction, "savepoints exist only in a transaction")
	case statement.Savepoint.Text != "":
		return result, t.atSavepoint(statement)
	case t == nil:
		s.notify(errorf(sql.Warning, "there is no transaction in progress"))
	default:
		s.transaction = nil
		s.Sync()
		if statement.Kind == sql.Rollback {
			return result, cannotUndo(t.writes)
		}
	}
	return result, nil
}

func (t *transaction) atSavepoint(statement *sql.Transaction) error {
	name := statement.Savepoint
	if statement.Kind == sql.Savepoint {
		if len(t.savepoints) >= maxSavepoints {
			return errorf(sql.ProgramLimitExceeded, "a transaction can have %d savepoints", maxSavepoints)
		}
		t.savepoints = append(t.savepoints, savepoint{sql.Name{Text: name.Text}, t.writes})
		return nil
	}
	for i, point := range slices.Backward(t.savepoints) {
		if !point.name.Is(name.Text) {
			continue
		}
		if statement.Kind == sql.Release {
			t.savepoints = t.savepoints[:i]
			return nil
		}
		t.savepoints = t.savepoints[:i+1]
		return cannotUndo(t.writes - point.writes)
	}
	return sql.Errorf(name.Pos, sql.UndefinedObject, "savepoint %q does not exist", name.Text)
}

func cannotUndo(writes int) error {
	if writes == 0 {
		return nil
	}
	return errorf(sql.FeatureNotSupported, "rollback cannot undo a write: each statement takes effect at once").
		WithHint("the writes of this transaction (%d) stay; one insert or copy is all or nothing", writes)
}

func (s *Session) isReadOnly() bool {
	if s.transaction != nil {
		return s.options.ReadOnly || s.transaction.readOnly
	}
	return s.options.ReadOnly || s.settings.isOn(defaultReadOnly)
}

func (s *Session) checkAccess(statement sql.Statement) error {
	switch {
	case !isWrite(statement) || !s.isReadOnly():
		return nil
	case s.options.ReadOnly:
		return sql.Errorf(statement.Position(), sql.ReadOnlySQLTransaction, "permission denied: user %q is read-only", s.options.User)
	}
	return sql.Errorf(statement.Position(), sql.ReadOnlySQLTransaction, "cannot write in a read-only transaction")
}

// isWrite reports whether a statement may change the engine. What is not known to be harmless does.
// A statement inside another is asked about when it runs.
func isWrite(statement sql.Statement) bool {
	switch statement := statement.(type) {
	case *sql.Select, *sql.Subscribe, *sql.Explain, *sql.Show, *sql.Set, *sql.Transaction,
		*sql.Declare, *sql.Fetch, *sql.Close, *sql.Prepare, *sql.Execute, *sql.Deallocate, *sql.Discard, *sql.Needless:
		return false
	case *sql.StreamQuery:
		return !bind.ReturnsRows(statement)
	case *sql.Copy:
		return statement.From
	}
	return true
}
