package session

import (
	"context"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/sql"
)

// catchUp has a statement see what was acknowledged before it, on any node of a cluster.
// If that cannot be had, a read goes ahead with a warning.
func (s *Session) catchUp(ctx context.Context, statement sql.Statement) {
	if s.readsNothing(statement) {
		return
	}
	if err := s.host.Sync(ctx); err != nil && !isWrite(statement) {
		s.notify(errorf(sql.Warning, "the result may be out of date: %v", err))
	}
}

func (s *Session) readsNothing(statement sql.Statement) bool {
	known := func(name sql.RelationName) bool { return s.host.Catalog().Relation(catalog.NameOf(name)) != nil }
	switch statement := statement.(type) {
	case *sql.Set, *sql.Transaction, *sql.Fetch, *sql.Close, *sql.Deallocate, *sql.Discard:
		return true
	case *sql.Insert:
		return statement.Rows() != nil && known(statement.Table)
	case *sql.Copy:
		return statement.From && known(statement.Table)
	}
	return false
}
