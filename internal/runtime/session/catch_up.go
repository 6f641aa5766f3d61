package session

import (
	"context"
	"slices"
	"time"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/internal/runtime/engine"
	"github.com/freshet-sql/freshet/internal/runtime/host"
	"github.com/freshet-sql/freshet/planner/sqlplan"
	"github.com/freshet-sql/freshet/sql"
)

// catchUp waits until this node has every write that the cluster acknowledged before the statement.
// If it cannot, the statement runs anyway, and with a warning if it reads this node's rows.
func (s *Session) catchUp(ctx context.Context, statement sql.Statement) {
	if !s.host.NeedsSync() || s.readsNothing(statement) || engine.MayStop(statement) {
		return
	}
	if err := s.sync(ctx, statement); err != nil && readsRows(statement) {
		s.notify(errorf(sql.Warning, "the result may be out of date: %v", err))
	}
}

// sync is Service.Sync, but does not wait for a slow entry if the statement reads none of its rows.
func (s *Session) sync(ctx context.Context, statement sql.Statement) error {
	query, isSelect := statement.(*sql.Select)
	if !isSelect {
		return s.host.Sync(ctx)
	}
	isSlow := func() bool {
		age, _ := s.host.Busy()
		return age > host.SlowEntry
	}
	if isSlow() && s.readsOnlySystemTables(query) {
		return nil
	}
	ctx, giveUp := context.WithCancel(ctx)
	defer giveUp()
	synced := make(chan error, 1)
	go func() { synced <- s.host.Sync(ctx) }()
	for !isSlow() {
		select {
		case err := <-synced:
			return err
		case <-time.After(host.SlowEntry / 8):
		}
	}
	if s.readsOnlySystemTables(query) {
		return nil
	}
	return <-synced
}

func (s *Session) readsOnlySystemTables(query *sql.Select) bool {
	plan, err := s.planSQL(query, &scalar.Params{})
	return err == nil && !slices.ContainsFunc(plan.Reads, func(read *sqlplan.Relation) bool {
		r := plan.catalog.Relation(read.Name)
		return r != nil && r.Kind != catalog.System
	})
}

// readsRows reports whether a statement reads rows here, and not at its place in the log.
func readsRows(statement sql.Statement) bool {
	switch statement.(type) {
	case *sql.Insert, *sql.CreateTableAs:
		return true
	}
	return !isWrite(statement)
}

func (s *Session) readsNothing(statement sql.Statement) bool {
	known := func(name sql.RelationName) bool { return s.host.Catalog().Relation(catalog.NameOf(name)) != nil }
	switch statement := statement.(type) {
	case *sql.Set, *sql.Transaction, *sql.Fetch, *sql.Close, *sql.Deallocate, *sql.Discard,
		*sql.Prepare, *sql.Execute: // the statement inside catches up
		return true
	case *sql.Insert:
		return statement.Rows() != nil && known(statement.Table)
	case *sql.Copy:
		return statement.From && known(statement.Table)
	case *sql.Select:
		return s.onlyDescribesCluster(statement)
	}
	return false
}

// onlyDescribesCluster reports whether a query only asks about nodes and shards. That must
// be answered during an election too.
func (s *Session) onlyDescribesCluster(query *sql.Select) bool {
	describes := func(name string) bool { return name == engine.NodesTable || name == engine.ShardsTable }
	core, ok := query.Body.(*sql.SelectCore)
	if !ok {
		return false
	}
	if from, ok := core.From.(*sql.TableRef); !ok || !describes(sql.Fold(catalog.NameOf(from.Table))) {
		return false
	}
	plan, err := s.planSQL(query, &scalar.Params{})
	return err == nil && !slices.ContainsFunc(plan.Reads, func(r *sqlplan.Relation) bool { return !describes(r.Name) })
}
