package sqlplan

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/planner/plan"
	"github.com/freshet-sql/freshet/planner/plan/relation"
	"github.com/freshet-sql/freshet/sql"
)

func (w *write) onConflict(on *sql.OnConflict, proposed query, name sql.Name) (query, error) {
	if err := w.checkConflictTarget(on); err != nil {
		return query{}, err
	}
	w.handle = w.newColumn("row", column.Long)
	held := w.newOutputs(w.target.Schema)
	n := relation.New(&relation.Conflicts{
		Proposed: proposed.unnamed(), Source: w.target, Handle: w.handle, IDs: idsOf(held), Skip: on.Set == nil, Pos: on.Pos,
	})
	if on.Set == nil {
		return query{n, proposed.outputs}, nil
	}
	rows := sourceOf(query{n, held}, name)
	rows.tables = append(rows.tables, &namedTable{name: sql.Name{Text: "excluded"}, columns: proposed.outputs})
	return w.upsert(on, rows, proposed.outputs)
}

func (w *write) checkConflictTarget(on *sql.OnConflict) error {
	named, err := w.targetColumns(on.Columns)
	if err != nil {
		return err
	}
	fits := slices.Equal(relation.SetOf(named...), relation.SetOf(w.target.Key...))
	if len(named) == 0 {
		fits = on.Set == nil || len(w.target.Key) > 0
	}
	if !fits {
		return sql.Errorf(on.Pos, sql.InvalidColumnReference, "on conflict needs the columns of the primary key of %s", w.target.Name)
	}
	return nil
}

// upsert returns the proposed row where there is no handle, and elsewhere the updated one.
func (w *write) upsert(on *sql.OnConflict, rows source, proposed []output) (query, error) {
	c := w.newClause("on conflict", w.common.inner(rows))
	isHeld, err := c.binder.Apply(on.Pos, string(sql.IsDistinct), w.read(w.handle), scalar.Constant(column.NullOf(column.Long)))
	if err != nil {
		return query{}, err
	}
	row, err := w.assignments(c, on.Set, rows.outputs)
	if err != nil {
		return query{}, err
	}
	for col, updated := range row {
		row[col], err = c.binder.Apply(on.Pos, "if", isHeld, updated, w.read(proposed[col].id))
		if err != nil {
			return query{}, err
		}
	}
	n := rows.node
	if on.Where != nil {
		updates, err := c.binder.Condition(on.Where)
		if err != nil {
			return query{}, err
		}
		wanted, err := c.binder.Apply(on.Pos, "if", isHeld, updates, scalar.Constant(column.BoolValue(true)))
		if err != nil {
			return query{}, err
		}
		n = relation.Filtered(n, plan.Conjuncts(wanted))
	}
	return w.converted(query{n, proposed}, row), nil
}
