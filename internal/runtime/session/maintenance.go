package session

import (
	"context"
	"errors"

	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/internal/runtime/host"
	"github.com/freshet-sql/freshet/sql"
)

func (s *Session) checkpoint(ctx context.Context) (*Result, error) {
	if !s.host.IsDurable() {
		s.notify(errorf("", "there is nothing to write: the engine keeps its state in memory only"))
	}
	err := s.host.Checkpoint(ctx)
	if errors.Is(err, host.ErrCheckpointWithheld) {
		s.notify(host.ErrCheckpointWithheld)
	} else if err != nil {
		return nil, err
	}
	return done("checkpoint"), nil
}

func (s *Session) discard(statement *sql.Discard) (*Result, error) {
	if statement.What == "all" {
		s.closeCursors(true)
		clear(s.prepared)
		s.releaseSessionLocks()
		s.settings.resetAll()
	}
	if statement.What == "all" || statement.What == "temp" {
		if err := s.dropTemporary(); err != nil {
			return nil, err
		}
	}
	return done("discard", statement.What), nil
}

// skipNeedless only checks the names of a statement.
func (s *Session) skipNeedless(statement *sql.Needless) (*Result, error) {
	for _, table := range statement.Tables {
		if _, err := s.planSQL(selectFrom(table, statement.Columns), scalar.ParamsOf(nil)); err != nil {
			return nil, err
		}
	}
	if statement.Command == "comment" {
		s.notify(errorf("", "the comment is not kept"))
	} else if len(statement.Columns) > 0 {
		s.notify(errorf("", "no index is made: a table's indexes are part of its definition").
			WithHint("write @Index('column') before create table"))
	}
	return done(statement.Command), nil
}
