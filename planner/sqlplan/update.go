package sqlplan

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/planner/plan/relation"
	"github.com/freshet-sql/freshet/sql"
)

func (w *write) delete(s *sql.Delete) (written, error) {
	var err error
	w.common, err = w.with(s.With, s.Recursive, nil)
	if err != nil {
		return written{}, err
	}
	rows, err := w.chosenRows(s.Table, s.Alias, s.Using, s.Where)
	return written{source: rows}, err
}

func (w *write) update(s *sql.Update) (written, error) {
	var err error
	w.common, err = w.with(s.With, s.Recursive, nil)
	if err != nil {
		return written{}, err
	}
	rows, err := w.chosenRows(s.Table, s.Alias, s.From, s.Where)
	if err != nil {
		return written{}, err
	}
	target := rows.tables[0]
	row, err := w.assignments(w.newClause("update", w.common.inner(rows)), s.Set, target.columns)
	if err != nil {
		return written{}, err
	}
	updated := w.converted(query{rows.node, target.columns}, row)

	// In returning, the names of the target mean its new values.
	target.columns = updated.outputs
	rows.node = updated.node
	rows.outputs = slices.Concat(updated.outputs, rows.outputs[len(row):])
	return written{rows, updated.outputs}, nil
}

// targetRows returns all rows of the live table that a statement changes.
func (w *write) targetRows(table sql.RelationName, alias sql.Name) (source, error) {
	name, err := w.findTarget(table, alias)
	if err != nil {
		return source{}, err
	}
	w.handle = w.newColumn("row", column.Long)
	outputs := w.newOutputs(w.target.Schema)
	n := relation.New(&relation.Target{Source: w.target, Handle: w.handle, IDs: idsOf(outputs)})
	return sourceOf(query{n, outputs}, name), nil
}

// chosenRows returns the rows of the target that a statement changes, each
// beside the first row of the other tables that goes with it.
func (w *write) chosenRows(table sql.RelationName, alias sql.Name, others sql.FromItem, where sql.Expr) (source, error) {
	rows, err := w.targetRows(table, alias)
	if err == nil && others != nil {
		rows, err = w.beside(rows, others)
	}
	if err != nil {
		return source{}, err
	}
	conditions, err := w.newClause("where", w.common.inner(rows)).conditions(where)
	if err != nil {
		return source{}, err
	}
	rows.node = relation.Filtered(rows.node, conditions)
	if others != nil {
		rows.node = relation.New(&relation.Distinct{Input: rows.node, Keys: relation.Columns{w.handle}})
	}
	return rows, nil
}

// beside pairs each row of the target with each row of a from clause.
func (w *write) beside(target source, others sql.FromItem) (source, error) {
	right, err := w.from(others, w.common, w.common)
	if err != nil {
		return source{}, err
	}
	both, err := together(target, right, others.Position())
	both.node = relation.InnerJoin(target.node, right.node, nil)
	return both, err
}
