package session

import (
	"context"
	"errors"

	"github.com/freshet-sql/freshet/internal/scalar"
	"github.com/freshet-sql/freshet/sql"
)

// Run executes a statement of a file to its end, where no client can feed or stop it.
// If it returns rows, read gets the result; with a nil read they are computed and dropped.
// An error without a place of its own gets the statement's.
func (s *Session) Run(ctx context.Context, statement sql.Statement, read func(context.Context, *Result) error) error {
	if s.skips(statement) {
		return nil
	}
	ctx, done := s.Interruptible(ctx)
	defer done()
	result, err := s.Exec(ctx, statement)
	if err != nil {
		return locate(err, statement)
	}
	defer result.Close()
	switch {
	case result.Copy != nil && result.Copy.From:
		return sql.Errorf(statement.Position(), sql.FeatureNotSupported, "copy from stdin needs a client").
			WithHint("feed a file with --in STREAM=FILE")
	case result.Live:
		return sql.Errorf(statement.Position(), sql.FeatureNotSupported, "a subscription needs a client").
			WithHint("follow a stream with --out STREAM=-")
	case result.Schema != nil && read != nil:
		return locate(read(ctx, result), statement)
	}
	return locate(result.drain(ctx), statement)
}

func locate(err error, statement sql.Statement) error {
	e, ok := errors.AsType[*sql.Error](err)
	if !ok || e.Pos.Source != nil {
		return err
	}
	located := *e
	located.Pos = statement.Position()
	return &located
}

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
	case *sql.AdvanceClock, *sql.Checkpoint, *sql.Fetch, *sql.Close, *sql.Deallocate, *sql.Transaction:
		return nil
	case *sql.CreateTableAs:
		_, err := s.defineFor(statement, nil)
		return locate(err, statement)
	case *sql.Insert, *sql.Update, *sql.Delete, *sql.Copy:
	default:
		if _, isSet := statement.(*sql.Set); isSet || isWrite(statement) {
			return s.Run(ctx, statement, nil)
		}
	}
	_, err := s.describe(statement, scalar.ParamsOf(nil))
	return locate(err, statement)
}
