package session

import (
	"context"
	"errors"
	"os"

	"github.com/freshet-sql/freshet/internal/data/format"
	"github.com/freshet-sql/freshet/sql"
)

// ReadFile returns the text of a query file, with each ${NAME} taken from the environment.
func ReadFile(path string) (*sql.Source, error) {
	text, err := format.ReadTextFile(path)
	if err != nil {
		return nil, err
	}
	return sql.ExpandEnv(&sql.Source{Name: path, Text: text}, os.LookupEnv)
}

// ParseFiles returns the statements of query files, in order.
func ParseFiles(paths ...string) ([]sql.Statement, error) {
	var all []sql.Statement
	for _, path := range paths {
		source, err := ReadFile(path)
		if err != nil {
			return nil, err
		}
		statements, err := sql.Parse(source)
		if err != nil {
			return nil, err
		}
		all = append(all, statements...)
	}
	return all, nil
}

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
