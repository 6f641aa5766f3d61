package engine

import (
	"context"
	"slices"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/runtime/dataflow"
	"github.com/freshet-sql/freshet/operators"
	"github.com/freshet-sql/freshet/operators/incremental"
	"github.com/freshet-sql/freshet/planner"
	"github.com/freshet-sql/freshet/sql"
)

// startView gives the empty operators of a materialized view the rows that its inputs hold.
func (e *Engine) startView(d *catalog.Definition) error {
	var history []dataflow.History
	for i, in := range d.Inputs {
		history = append(history, dataflow.History{Node: in.Node, Rows: e.snapshot(in.Relation, e.Now())})
		if !slices.ContainsFunc(d.Inputs[:i], func(earlier catalog.Input) bool { return earlier.Relation == in.Relation }) {
			e.notices = appendDropped(e.notices, in.Relation, e.dropped(in.Relation))
		}
	}
	e.graph.StartView(d.Nodes)
	return e.graph.CatchUpSince(context.Background(), e.Now(), false, d.Nodes, history)
}

// haltingNodes returns those that stop while a definition is suspended. The rows of a view stay, since others read them.
func haltingNodes(d *catalog.Definition) []*operators.Node {
	if d.Kind == catalog.MaterializedView {
		return d.Nodes[:len(d.Nodes)-1]
	}
	return d.Nodes
}

// mustRebuild reports whether a suspended view cannot catch up: it has lost its state, or missed changes that nothing retains.
func (e *Engine) mustRebuild(d *catalog.Definition, s *suspension) bool {
	for i, in := range d.Inputs {
		if !in.Relation.IsStream() && e.graph.Counters(in.Node).Missed > s.missedBefore[i] {
			return true
		}
	}
	return s.kept == nil
}

// rebuild resumes a view as if it were new. Its readers get the difference from its old rows.
func (e *Engine) rebuild(d *catalog.Definition) error {
	if err := e.graph.Wake(e.units[d], nil, nil); err != nil {
		return err
	}
	e.setSuspension(d, nil)
	e.graph.Operator(d.Relations[0].Node).(*incremental.View).RetractAll()
	return e.startView(d)
}

// checkView returns the error of a row that a view or one below it has left out, and warns of those that are suspended.
func (e *Engine) checkView(r *catalog.Relation) (notices []*sql.Error, err error) {
	if r.Kind == catalog.View {
		return nil, sql.Errorf(sql.Pos{}, sql.WrongObjectType, "view %s has no rows of its own", r.Name).
			WithHint("read it with select, or make it a materialized view")
	}
	if r.Kind != catalog.MaterializedView {
		return nil, nil
	}
	views := []*catalog.Definition{r.Definition}
	for i := 0; i < len(views); i++ { //nolint:intrange // the loop adds to views
		d := views[i]
		if failure := e.failureOf(d); failure != nil {
			return nil, failure.WithHint("a row of materialized view %s fails so, and reads fail until it is changed or deleted", d.Name)
		}
		if e.IsSuspended(d) {
			notices = append(notices, sql.Errorf(sql.Pos{}, sql.Warning, "materialized view %s is suspended, so its rows may be out of date", d.Name).
				WithHint("run: alter query %s resume", d.Name))
		}
		for _, in := range d.Inputs {
			if below := in.Relation.Definition; below.Kind == catalog.MaterializedView && !slices.Contains(views, below) {
				views = append(views, below)
			}
		}
	}
	return notices, nil
}

func (e *Engine) failureOf(d *catalog.Definition) *sql.Error {
	for _, node := range d.Nodes {
		if operator, ok := e.graph.Operator(node).(incremental.Fallible); ok && operator.Failure() != nil {
			return operator.Failure()
		}
	}
	return nil
}

// createView is define, which under or replace first drops a view of that name. Plain views that read it are planned again.
func (e *Engine) createView(entry Entry, s *sql.CreateView) (Result, error) {
	old := e.catalog.Relation(s.Name.Text)
	if !s.OrReplace || old == nil || !old.IsView() || s.Materialized != (old.Kind == catalog.MaterializedView) {
		return e.define(entry)
	}
	if s.Repeats(old.Definition.Statement.(*sql.CreateView)) {
		return Result{}, nil
	}
	readers := e.catalog.Dependents(old.Definition)
	if slices.ContainsFunc(readers, func(d *catalog.Definition) bool { return d.Kind != catalog.View }) {
		return Result{}, sql.Errorf(s.Name.Pos, sql.DependentObjectsStillExist, "cannot replace %s %s: it is in use by %s",
			old.Kind, old.Name, describe(readers)).WithHint("drop it with cascade, and define all of them again")
	}
	doomed := append([]*catalog.Definition{old.Definition}, readers...)
	entries := []Entry{entry}
	for _, d := range readers {
		entries = append(entries, Entry{Statement: d.Statement, FromFile: e.facts[d].fromFile})
	}
	trial := e.catalog.Without(doomed)
	for _, again := range entries {
		definitions, err := planner.Define(trial, again.Statement, nil)
		if err != nil {
			return Result{}, err
		}
		trial = trial.With(definitions...)
	}
	e.remove(doomed)
	for _, again := range entries {
		if _, err := e.define(again); err != nil {
			return Result{}, err
		}
	}
	return Result{}, nil
}
