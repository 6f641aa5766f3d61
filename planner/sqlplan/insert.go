package sqlplan

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/planner/plan/relation"
	"github.com/freshet-sql/freshet/sql"
)

func (w *write) insert(s *sql.Insert) (written, error) {
	name, err := w.findTarget(s.Table, s.Alias)
	if err != nil {
		return written{}, err
	}
	w.overridesSerials = s.Overriding
	w.leavesNumbering = s.OnConflict == nil && len(s.Returning) == 0
	rows, err := w.proposedRows(s)
	switch {
	case err != nil:
	case s.OnConflict != nil:
		rows, err = w.onConflict(s.OnConflict, rows, name)
	case len(w.numbered) > 0 && !w.leavesNumbering:
		rows = w.inEngine(rows)
	}
	return written{sourceOf(rows, name), rows.outputs}, err
}

// proposedRows returns the rows of an insert, with all columns of the target.
func (w *write) proposedRows(s *sql.Insert) (query, error) {
	if list := s.Rows(); list != nil {
		return w.listedRows(s, list)
	}
	q, err := w.query(s.Query, nil)
	if err != nil {
		return query{}, err
	}
	columns, err := w.filled(s.Columns, len(q.outputs), s.Query.Body.Position())
	if err != nil {
		return query{}, err
	}
	q, err = w.assigned(q, w.target.Schema.Pick(columns), s.Query.Body.Position())
	if err != nil {
		return query{}, err
	}
	defaults, err := w.defaultsBeside(columns)
	if err != nil {
		return query{}, err
	}
	outputs := make([]output, len(w.target.Schema))
	for i, col := range columns {
		if err := w.checkGiven(col, s.Query.Body.Position()); err != nil {
			return query{}, err
		}
		outputs[col] = output{name: w.target.Schema[col].Name, id: q.outputs[i].id}
	}
	return w.withDefaults(query{q.node, outputs}, defaults), nil
}

// filled returns the target's columns that an insert of rows of some width fills.
func (w *write) filled(names []sql.Name, width int, pos sql.Pos) ([]int, error) {
	columns, err := w.targetColumns(names)
	if len(names) == 0 {
		columns = column.Sequence(min(width, len(w.target.Schema)))
	}
	switch {
	case err != nil:
		return nil, err
	case width > len(columns):
		return nil, sql.Errorf(pos, sql.SyntaxError, "insert has more expressions than target columns").
			WithHint("a row has %d values for %d columns", width, len(columns))
	case width < len(columns):
		return nil, sql.Errorf(names[width].Pos, sql.SyntaxError, "insert has more target columns than expressions")
	}
	return columns, nil
}

// listedRows is insert ... values. Literals, parameters and constant defaults go straight
// into the columns, so that most such statements leave nothing to run.
func (w *write) listedRows(s *sql.Insert, list [][]sql.Expr) (query, error) {
	columns, err := w.filled(s.Columns, len(list[0]), s.Query.Body.Position())
	if err != nil {
		return query{}, err
	}
	c := w.newClause("values", &namespace{})
	n := &relation.Values{Rows: column.NewBatch(w.target.Schema)}
	for _, row := range list {
		for i, col := range columns {
			cells := &n.Rows.Cols[col]
			if value, ok := plainValue(row[i], cells.Type, w.env.Params); ok && w.serialOf(col) < 0 {
				cells.Append(value)
				continue
			}
			value, err := w.valueFor(c, col, row[i])
			if err != nil {
				return query{}, err
			}
			appendCell(n, col, value)
		}
	}
	defaults, err := w.defaultsBeside(columns)
	if err != nil {
		return query{}, err
	}
	for col, value := range defaults {
		if value == nil {
			continue
		}
		constant, known := value.AsConstant()
		n.Rows.Cols[col].Repeat(constant, len(list))
		if known {
			defaults[col] = nil
		}
	}
	return w.withDefaults(valuesQuery(n, w.newOutputs(w.target.Schema)), defaults), nil
}

// defaultsBeside returns the default of each column of the target, or nil for those that are given.
func (w *write) defaultsBeside(given []int) ([]*scalar.Expr, error) {
	defaults := make([]*scalar.Expr, len(w.target.Schema))
	if len(given) == len(defaults) {
		return defaults, nil
	}
	for col := range defaults {
		if slices.Contains(given, col) {
			continue
		}
		value, err := w.defaultOf(col)
		if err != nil {
			return nil, err
		}
		defaults[col] = value
	}
	return defaults, nil
}

// withDefaults replaces each output of q for which there is a default.
func (w *write) withDefaults(q query, defaults []*scalar.Expr) query {
	more := computed{}
	for col, value := range defaults {
		if value != nil {
			name := w.target.Schema[col].Name
			q.outputs[col] = output{name: name, id: w.columnFor(value, name, q.node, more)}
		}
	}
	return query{relation.Extended(q.node, more), q.outputs}
}
