package sqlplan

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/planner/internal/lists"
	"github.com/freshet-sql/freshet/planner/plan"
	"github.com/freshet-sql/freshet/planner/plan/relation"
	"github.com/freshet-sql/freshet/sql"
)

func (w *write) onConflict(on *sql.OnConflict, proposed query, name sql.Name) (query, error) {
	keys, err := w.conflictKeys(on)
	if err != nil {
		return query{}, err
	}
	w.handle = w.newColumn("row", column.Long)
	held := w.newOutputs(w.target.Schema)
	n := relation.New(&relation.Conflicts{
		Proposed: proposed.unnamed(), Keys: keys, Handle: w.handle, IDs: idsOf(held), Skip: on.Set == nil, Pos: on.Pos,
	})
	if on.Set == nil {
		return query{n, proposed.outputs}, nil
	}
	rows := sourceOf(query{n, held}, name)
	rows.tables = append(rows.tables, &namedTable{name: sql.Name{Text: "excluded"}, columns: proposed.outputs})
	return w.upsert(on, rows, proposed.outputs)
}

// conflictKeys returns the key that on conflict names. If it names none, do nothing is for any key, and do update for the primary one.
func (w *write) conflictKeys(on *sql.OnConflict) ([][]int, error) {
	named, err := w.targetColumns(on.Columns)
	if err != nil {
		return nil, err
	}
	var keys [][]int
	if len(w.target.Key) > 0 {
		keys = append(keys, w.target.Key)
	}
	for _, unique := range w.target.Unique {
		if on.Constraint.Is(unique.Name) {
			return [][]int{unique.Columns}, nil
		}
		keys = append(keys, unique.Columns)
	}
	switch {
	case len(named) > 0:
		keys, _ = lists.Split(keys, func(key []int) bool { return slices.Equal(relation.SetOf(key...), relation.SetOf(named...)) })
	case on.Set == nil && (on.Constraint.Text == "" || len(keys) == 0):
		return keys, nil
	case len(w.target.Key) == 0:
		keys = nil
	}
	if len(keys) == 0 {
		return nil, sql.Errorf(on.Pos, sql.InvalidColumnReference,
			"on conflict needs the columns of the primary key of %s, or of a unique constraint", w.target.Name)
	}
	return keys[:1], nil
}

// upsert returns the proposed row where there is no handle, and elsewhere the updated one.
func (w *write) upsert(on *sql.OnConflict, rows source, proposed []output) (query, error) {
	c := w.newClause("on conflict", w.common.inner(rows))
	isHeld, err := w.hasHandle(on.Pos)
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
