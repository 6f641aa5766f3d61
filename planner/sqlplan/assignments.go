package sqlplan

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/operators/relational"
	"github.com/freshet-sql/freshet/planner/internal/lists"
	"github.com/freshet-sql/freshet/planner/plan/relation"
	"github.com/freshet-sql/freshet/sql"
)

// assignments returns every column of an updated row.
func (w *write) assignments(c *clause, set []sql.Assignment, old []output) ([]*scalar.Expr, error) {
	if err := w.checkAssigned(c, set); err != nil {
		return nil, err
	}
	row := lists.Map(idsOf(old), w.read)
	for _, a := range set {
		var err error
		switch col := w.target.Schema.Index(a.Column.Text); {
		case a.Columns != nil:
			err = w.assignSeveral(c, a, row)
		case a.Path != nil:
			row[col], err = c.withPart(row[col], a)
		default:
			row[col], err = w.valueFor(c, col, a.Value)
		}
		if err != nil {
			return nil, err
		}
	}
	return row, nil
}

// checkAssigned refuses a column that the target lacks, or that is set twice other than part by part.
func (w *write) checkAssigned(c *clause, set []sql.Assignment) error {
	var names, inParts []sql.Name
	for _, a := range set {
		if a.Table.Text != "" && c.names.table(a.Table) != c.names.tables[0] {
			return sql.Errorf(a.Table.Pos, sql.UndefinedTable, "set can change only %s, not %s", w.target.Name, a.Table.Text)
		}
		switch {
		case a.Columns != nil:
			names = append(names, a.Columns...)
		case a.Path == nil:
			names = append(names, a.Column)
		case !slices.ContainsFunc(inParts, func(name sql.Name) bool { return name.Is(a.Column.Text) }):
			inParts = append(inParts, a.Column)
		}
	}
	_, err := w.targetColumns(append(names, inParts...))
	return err
}

// assignSeveral binds (a, b) = (select ...), as a subquery for each column over the same rows.
func (w *write) assignSeveral(c *clause, a sql.Assignment, row []*scalar.Expr) error {
	pos := a.Value.Position()
	columns, err := w.targetColumns(a.Columns)
	if err != nil {
		return err
	}
	q, err := c.innerQuery(a.Value.(*sql.Subquery).Query)
	switch {
	case err != nil:
		return err
	case len(q.outputs) != len(columns):
		return sql.Errorf(pos, sql.SyntaxError, "number of columns does not match number of values")
	case len(q.node.Outer()) > 0 && draws(q.node):
		// The rows are computed again for each column, which would then get another one.
		return sql.Errorf(pos, sql.FeatureNotSupported, "a subquery that sets several columns cannot use both the row and chance").
			WithHint("use update ... from")
	}
	q, err = w.assigned(q, w.target.Schema.Pick(columns), pos)
	if err != nil {
		return err
	}
	rows := w.share("the new values", q.node, relation.SetOf(idsOf(q.outputs)...))
	for i, col := range columns {
		if err := w.checkGiven(col, pos); err != nil {
			return err
		}
		row[col] = w.valueOf(query{rows, q.outputs[i : i+1]}, relational.OneValue, pos, w.target.Schema[col].Type)
	}
	return nil
}

func draws(root relation.Node) bool {
	found := false
	(&relation.Plan{Query: relation.Query{Root: root}}).Walk(func(n relation.Node) {
		found = found || slices.ContainsFunc(n.Exprs(), func(e *scalar.Expr) bool { return e != nil && e.Draws() })
	})
	return found
}

// withPart returns an array or an object with the value that an assignment gives to a part of it.
func (c *clause) withPart(whole *scalar.Expr, a sql.Assignment) (*scalar.Expr, error) {
	stepType, valueType := column.String, column.Object
	switch {
	case whole.Type.IsArray() && len(a.Path) == 1:
		stepType, valueType = column.Long, whole.Type.Elem()
	case whole.Type != column.Object:
		return nil, sql.Errorf(a.Column.Pos, sql.DatatypeMismatch, "column %q of type %s does not take so many subscripts", a.Column.Text, whole.Type)
	}
	value, err := c.binder.BindAs(a.Value, valueType)
	if err != nil {
		return nil, err
	}
	args := []*scalar.Expr{whole, value}
	for _, written := range a.Path {
		step, err := c.binder.BindAs(written, stepType)
		if err != nil {
			return nil, err
		}
		args = append(args, step)
	}
	return c.binder.Apply(a.Column.Pos, scalar.AssignPart, args...)
}
