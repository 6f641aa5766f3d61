package sqlplan

import (
	"errors"
	"fmt"
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/planner/internal/lists"
	"github.com/freshet-sql/freshet/planner/plan/relation"
	"github.com/freshet-sql/freshet/sql"
)

// write is an insert, update, delete or merge while it is bound.
type write struct {
	*planner
	target *Relation
	common *namespace // its with clause, or nil
	handle int        // the column that names the row to change, or relation.NoColumn in a plain insert

	numbered         []int // the serial columns whose default the statement uses
	leavesNumbering  bool  // it sends nulls in them, for the table to number
	overridesSerials bool
}

// written is the outcome of a write.
type written struct {
	source          // what returning can name
	row    []output // the new row, unless it deletes; after that of a merge, whether to delete it
}

// writeStatement returns the query of a write, and sets the fields of bound that describe it.
func (p *planner) writeStatement(statement sql.Statement, bound *Plan) (relation.Query, error) {
	w := &write{planner: p, handle: relation.NoColumn}
	var rows written
	var returning []sql.SelectItem
	var err error
	switch s := statement.(type) {
	case *sql.Insert:
		rows, err = w.insert(s)
		returning = s.Returning
	case *sql.Update:
		rows, err = w.update(s)
		returning = s.Returning
	case *sql.Delete:
		rows, err = w.delete(s)
		returning = s.Returning
		bound.deletes = true
	case *sql.Merge:
		rows, err = w.merge(s)
		returning = s.Returning
		bound.merge = s
	default:
		err = sql.Errorf(statement.Position(), sql.FeatureNotSupported, "expected select, insert, update, delete or merge")
	}
	if err != nil {
		return relation.Query{}, err
	}
	returned, err := w.returning(returning, rows.source)
	if err != nil {
		return relation.Query{}, err
	}
	bound.Target = w.target
	bound.numbered = w.numbered
	bound.InEngine = w.handle != relation.NoColumn
	if len(returning) > 0 {
		bound.Schema = p.schemaOf(returned.outputs)
	}
	outputs := slices.Concat(idsOf(rows.row), idsOf(returned.outputs))
	if bound.InEngine {
		outputs = slices.Insert(outputs, 0, w.handle)
	}
	return relation.Query{Root: returned.node, Outputs: outputs}, nil
}

func (w *write) returning(list []sql.SelectItem, rows source) (query, error) {
	if len(list) == 0 {
		return query{node: rows.node}, nil
	}
	items, err := w.newClause("returning", w.common.inner(rows)).selectList(list)
	if err != nil {
		return query{}, err
	}
	names := lists.Map(items, func(it item) output { return output{name: it.name} })
	values := lists.Map(items, func(it item) *scalar.Expr { return it.value })
	return w.typed(w.converted(query{rows.node, names}, values))
}

// findTarget sets the target, and returns the name that it goes by.
func (w *write) findTarget(name sql.RelationName, alias sql.Name) (sql.Name, error) {
	target, err := w.env.Relation(name)
	w.target = target
	if alias.Text != "" {
		return alias, err
	}
	return name.Name, err
}

// hasHandle returns the condition that a row stands for one that the table holds.
func (w *write) hasHandle(pos sql.Pos) (*scalar.Expr, error) {
	return w.typeRules().Apply(pos, string(sql.IsDistinct), w.read(w.handle), scalar.Constant(column.NullOf(column.Long)))
}

// targetColumns finds the columns that a statement names, none of them twice.
func (w *write) targetColumns(names []sql.Name) ([]int, error) {
	var columns []int
	for _, name := range names {
		col := w.target.Schema.Index(name.Text)
		if col < 0 {
			return nil, sql.Errorf(name.Pos, sql.UndefinedColumn, "column %q of relation %q does not exist", name.Text, w.target.Name).
				Suggest(name.Text, w.target.Schema.Names())
		}
		if slices.Contains(columns, col) {
			return nil, sql.Errorf(name.Pos, sql.DuplicateColumn, "column %q specified more than once", name.Text)
		}
		columns = append(columns, col)
	}
	return columns, nil
}

func (w *write) defaultOf(col int) (*scalar.Expr, error) {
	if serial := w.serialOf(col); serial >= 0 {
		return w.serialDefault(serial), nil
	}
	t := w.target.Schema[col].Type
	if col >= len(w.target.Defaults) || w.target.Defaults[col] == nil {
		return scalar.Constant(column.NullOf(t)), nil
	}
	return w.newClause("a default", &namespace{}).binder.BindAs(w.target.Defaults[col], t)
}

// valueFor binds what is to be stored in a column.
func (w *write) valueFor(c *clause, col int, e sql.Expr) (*scalar.Expr, error) {
	if _, ok := e.(*sql.Default); ok {
		return w.defaultOf(col)
	}
	if err := w.checkGiven(col, e.Position()); err != nil {
		return nil, err
	}
	field := w.target.Schema[col]
	value, err := c.binder.BindAs(e, field.Type)
	if problem, ok := errors.AsType[*sql.Error](err); ok && problem.Code == sql.DatatypeMismatch {
		problem.Message = fmt.Sprintf("column %q: %s", field.Name, problem.Message)
	}
	return value, err
}
