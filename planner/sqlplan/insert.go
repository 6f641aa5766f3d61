package sqlplan

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/sql"
)

func (p *Plan) planInsert(s *sql.Insert) (err error) {
	if p.Target, err = p.planner.env.Relation(s.Table); err != nil {
		return err
	}
	p.overridesSerials = s.Overriding
	p.leavesNumbering = s.OnConflict == nil && len(s.Returning) == 0
	var rows query
	if written := s.Rows(); written != nil {
		rows, err = p.writtenRows(s, written)
	} else {
		rows, err = p.selectedRows(s)
	}
	if err != nil {
		return err
	}
	name := targetName(s.Table, s.Alias)
	if s.OnConflict != nil {
		if rows, err = p.onConflict(s.OnConflict, rows, name); err != nil {
			return err
		}
	}
	if len(p.numbered) > 0 && !p.leavesNumbering && !p.InEngine {
		rows = p.inEngine(rows)
	}
	p.columns = append(p.columns, idsOf(rows.outputs)...)
	return p.returning(s.Returning, sourceOf(rows, name))
}

// targetColumn finds a column that a statement names, and refuses one that it has named before.
func (p *Plan) targetColumn(name sql.Name, before []int) (int, error) {
	col := p.Target.Schema.Index(name.Text)
	if col < 0 {
		return 0, sql.Errorf(name.Pos, sql.UndefinedColumn, "column %q of relation %q does not exist", name.Text, p.Target.Name).
			Suggest(name.Text, p.Target.Schema.Names())
	}
	if slices.Contains(before, col) {
		return 0, sql.Errorf(name.Pos, sql.DuplicateColumn, "column %q specified more than once", name.Text)
	}
	return col, nil
}

func (p *Plan) targetColumns(names []sql.Name) (columns []int, err error) {
	for _, name := range names {
		col, err := p.targetColumn(name, columns)
		if err != nil {
			return nil, err
		}
		columns = append(columns, col)
	}
	return columns, nil
}

// filled returns the target's columns that an insert of rows of some width fills.
func (p *Plan) filled(s *sql.Insert, width int) ([]int, error) {
	columns, err := p.targetColumns(s.Columns)
	if len(s.Columns) == 0 {
		columns = column.Sequence(min(width, len(p.Target.Schema)))
	}
	switch {
	case err != nil:
		return nil, err
	case width > len(columns):
		return nil, sql.Errorf(s.Query.Body.Position(), sql.SyntaxError, "insert has more expressions than target columns").
			WithHint("a row has %d values for %d columns", width, len(columns))
	case width < len(columns):
		return nil, sql.Errorf(s.Columns[width].Pos, sql.SyntaxError, "insert has more target columns than expressions")
	}
	return columns, nil
}

func (p *Plan) defaultOf(col int) (*scalar.Expr, error) {
	if serial := p.serialOf(col); serial >= 0 {
		return p.serialDefault(serial), nil
	}
	t := p.Target.Schema[col].Type
	if col >= len(p.Target.Defaults) || p.Target.Defaults[col] == nil {
		return scalar.Constant(column.NullOf(t)), nil
	}
	return p.planner.newClause("a default", &scope{}).binder.BindAs(p.Target.Defaults[col], t)
}

// valueFor binds what is to be stored in a column.
func (p *Plan) valueFor(c *clause, col int, e sql.Expr) (*scalar.Expr, error) {
	if _, ok := e.(*sql.Default); ok {
		return p.defaultOf(col)
	}
	if err := p.checkGiven(col, e.Position()); err != nil {
		return nil, err
	}
	value, err := c.binder.BindAs(e, p.Target.Schema[col].Type)
	if problem, ok := errors.AsType[*sql.Error](err); ok && problem.Code == sql.DatatypeMismatch {
		problem.Message = fmt.Sprintf("column %q: %s", p.Target.Schema[col].Name, problem.Message)
	}
	return value, err
}

// writtenRows is insert ... values. Literals and parameters go straight into the columns.
func (p *Plan) writtenRows(s *sql.Insert, written [][]sql.Expr) (query, error) {
	columns, err := p.filled(s, len(written[0]))
	if err != nil {
		return query{}, err
	}
	n, c := &values{rows: column.NewBatch(p.Target.Schema)}, p.planner.newClause("values", &scope{})
	for _, row := range written {
		for i, col := range columns {
			v := &n.rows.Cols[col]
			if value, ok := plainValue(row[i], v.Type, p.planner.env.Params); ok && p.serialOf(col) < 0 {
				v.Append(value)
				continue
			}
			value, err := p.valueFor(c, col, row[i])
			if err != nil {
				return query{}, err
			}
			n.add(col, value)
		}
	}
	return p.withDefaults(p.planner.valuesQuery(n, p.Target.Schema), columns, n)
}

// PlainRows returns the rows of an insert that only gives literals or parameters for all columns of
// its target, in order. A plan would cost more than the write. For any other insert it returns nil.
func PlainRows(s *sql.Insert, target column.Schema, params *scalar.Params) *column.Batch {
	written := s.Rows()
	if written == nil || s.OnConflict != nil || len(s.Returning) > 0 || len(s.Columns) > 0 && len(s.Columns) != len(target) {
		return nil
	}
	for col, name := range s.Columns {
		if target.Index(name.Text) != col {
			return nil
		}
	}
	rows := column.NewBatch(target)
	for _, row := range written {
		if len(row) != len(target) {
			return nil
		}
		for col, e := range row {
			value, ok := plainValue(e, target[col].Type, params)
			if !ok {
				return nil
			}
			rows.Cols[col].Append(value)
		}
	}
	return rows
}

// plainValue reads the common cases of a value of type t without the binder. It leaves all errors to that.
func plainValue(e sql.Expr, t column.Type, params *scalar.Params) (column.Value, bool) {
	switch e := e.(type) {
	case *sql.Param:
		if params != nil && e.Index >= 1 && e.Index <= len(params.Values) {
			return params.Values[e.Index-1], params.Values[e.Index-1].Type == t
		}
	case *sql.Literal:
		switch e.Kind {
		case sql.NullLiteral:
			return column.NullOf(t), true
		case sql.BoolLiteral:
			return column.BoolValue(e.Bool), t == column.Bool
		case sql.IntLiteral, sql.LongLiteral:
			if t == column.Double {
				return column.DoubleValue(float64(e.Int)), true
			}
			return column.Value{Type: t, Word: e.Int}, t == column.Long || t == column.Int && e.Kind == sql.IntLiteral
		case sql.DoubleLiteral:
			return column.DoubleValue(e.Float), t == column.Double
		case sql.StringLiteral:
			value, err := column.Parse(t, strings.Clone(e.Text)) // a kept row must not hold on to the statement
			return value, err == nil
		}
	}
	return column.Value{}, false
}

// withDefaults fills the columns of q other than those given. If q is the written
// rows, constants go into them, so that nothing is left to run.
func (p *Plan) withDefaults(q query, given []int, written *values) (query, error) {
	computed := map[int]*scalar.Expr{}
	for col, field := range p.Target.Schema {
		if len(given) == len(q.outputs) || slices.Contains(given, col) {
			continue
		}
		value, err := p.defaultOf(col)
		if err != nil {
			return query{}, err
		}
		if written != nil {
			constant, known := value.AsConstant()
			written.rows.Cols[col].Repeat(constant, written.rows.Cols[given[0]].Len())
			if known {
				continue
			}
		}
		q.outputs[col] = output{name: field.Name, id: p.planner.columnFor(value, field.Name, computed)}
	}
	return query{newExtend(q.node, computed), q.outputs}, nil
}

func (p *Plan) selectedRows(s *sql.Insert) (query, error) {
	q, err := p.planner.query(s.Query, nil)
	if err != nil {
		return query{}, err
	}
	columns, err := p.filled(s, len(q.outputs))
	if err != nil {
		return query{}, err
	}
	if q, err = p.planner.assigned(q, p.Target.Schema.Pick(columns), s.Query.Body.Position()); err != nil {
		return query{}, err
	}
	outputs := make([]output, len(p.Target.Schema))
	for i, col := range columns {
		if err := p.checkGiven(col, s.Query.Body.Position()); err != nil {
			return query{}, err
		}
		outputs[col] = output{name: p.Target.Schema[col].Name, id: q.outputs[i].id}
	}
	return p.withDefaults(query{q.node, outputs}, columns, nil)
}
