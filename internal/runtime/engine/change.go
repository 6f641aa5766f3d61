package engine

import (
	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/operators/table"
	"github.com/freshet-sql/freshet/planner/macro"
	"github.com/freshet-sql/freshet/planner/sqlplan"
	"github.com/freshet-sql/freshet/sql"
)

// change runs an update, a delete or an insert ... on conflict at its place among the entries.
func (e *Engine) change(statement sql.Statement, params []column.Value, maxBytes int) (Result, error) {
	expanded, _, err := macro.Expand(e.catalog, statement)
	if err != nil {
		return Result{}, err
	}
	plan, err := sqlplan.New(expanded,
		sqlplan.Environment{Relation: e.resolveSQL, User: e.catalog.Function, Params: scalar.ParamsOf(params)})
	if err != nil {
		return Result{}, err
	}
	target, err := e.changedTable(plan, statement.Position())
	if err != nil {
		return Result{}, err
	}
	var names []string
	for _, r := range plan.Reads {
		names = append(names, r.Name)
	}
	view, err := e.View(e.Now(), names...)
	if err != nil {
		return Result{}, err
	}
	env := &scalar.Env{Now: e.Now(), Seed: e.options.Seed + uint64(e.graph.LastID()), Interrupt: &e.supervisor.Interrupt}
	in := sqlplan.Input{Env: env, MaxBytes: maxBytes}
	for _, rows := range view.Rows {
		in.Snapshots = append(in.Snapshots, rows)
	}
	changes, returned, err := e.workOut(plan, target, in)
	if err != nil {
		return Result{}, err
	}
	count := len(changes.Delete) + len(changes.Update)
	if changes.Insert != nil {
		count += changes.Insert.Len()
		changes.Insert = e.graph.Stamp(changes.Insert)
	}
	if err := target.Apply(changes); err != nil {
		return Result{}, err
	}
	e.graph.NextID() // so that the next statement draws other random numbers
	result := Result{Count: int64(count), Schema: plan.Schema, Notices: view.Notices}
	if returned != nil && count > 0 {
		result.Batches = []*column.Batch{returned}
	}
	return result, nil
}

// workOut is the part of a change that a Cut may end, since it has no effect.
func (e *Engine) workOut(plan *sqlplan.Plan, target *table.Table, in sqlplan.Input) (table.Changes, *column.Batch, error) {
	if err := e.statementCut(); err != nil {
		return table.Changes{}, nil, err
	}
	e.changing = true
	e.supervisor.Trace.Unit = StatementKey
	changes, returned, err := plan.Changes(target, in)
	e.supervisor.Trace.Unit = 0
	e.changing = false
	e.hasChanged = true
	if cut := e.statementCut(); cut != nil {
		return table.Changes{}, nil, cut
	}
	return changes, returned, err
}

func (e *Engine) resolveSQL(name sql.RelationName) (*sqlplan.Relation, error) {
	r, err := e.catalog.Resolve(name)
	if err != nil {
		return nil, err
	}
	return sqlplan.RelationOf(r), nil
}

func (e *Engine) changedTable(plan *sqlplan.Plan, pos sql.Pos) (*table.Table, error) {
	if !plan.InEngine {
		return nil, sql.Errorf(pos, sql.InternalError, "the entry of a plain insert is its rows, not its text")
	}
	r := e.catalog.Relation(plan.Target.Name)
	if r.Kind != catalog.Table {
		return nil, sql.Errorf(pos, sql.WrongObjectType, "%s %q is not a table, so its rows cannot be changed", r.Kind, r.Name).
			WithHint("update, delete and on conflict work on what define table makes")
	}
	return e.graph.Operator(r.Node).(*table.Table), nil
}
