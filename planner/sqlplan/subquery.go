package sqlplan

import (
	"fmt"
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/operators/relational"
	"github.com/freshet-sql/freshet/planner/internal/lists"
	"github.com/freshet-sql/freshet/planner/plan/relation"
	"github.com/freshet-sql/freshet/sql"
)

func (c *clause) innerQuery(s *sql.Select) (query, error) {
	c.names.clause = c
	return c.query(s, c.names)
}

type boundSubquery struct {
	syntax *sql.Subquery
	value  *scalar.Expr
}

// subqueryOnce lets group by repeat a subquery of the select list, and mean that one.
func (c *clause) subqueryOnce(e *sql.Subquery) (*scalar.Expr, error) {
	if c.name == groupByClause {
		for _, earlier := range c.found.subqueries {
			if sql.Equal(e, earlier.syntax) {
				return earlier.value, nil
			}
		}
	}
	value, err := c.subquery(e)
	if c.found != nil {
		c.found.subqueries = append(c.found.subqueries, boundSubquery{e, value})
	}
	return value, err
}

func (c *clause) subquery(e *sql.Subquery) (*scalar.Expr, error) {
	q, err := c.innerQuery(e.Query)
	switch {
	case err != nil:
		return nil, err
	case e.Kind == sql.ExistsSubquery:
		return c.valueOf(query{node: q.node}, relational.Exists, e.Pos, column.Bool), nil
	case len(q.outputs) != 1:
		return nil, sql.Errorf(e.Pos, sql.SyntaxError, "subquery must return only one column")
	case e.Kind == sql.ArraySubquery:
		return c.arrayOf(q, relational.AllValues, e.Pos)
	}
	id := q.outputs[0].id
	return c.valueOf(q, relational.OneValue, e.Pos, c.columns[id].Type).WithFlavor(c.flavors[id]), nil
}

func (c *clause) arrayOf(q query, kind relational.SubqueryKind, pos sql.Pos) (*scalar.Expr, error) {
	q, err := c.typed(q)
	if err != nil {
		return nil, err
	}
	t := c.columns[q.outputs[0].id].Type
	if t.IsArray() {
		return nil, sql.Errorf(pos, sql.FeatureNotSupported, "arrays of arrays are not supported")
	}
	return c.valueOf(q, kind, pos, column.ArrayOf(t)).WithFlavor(c.flavors[q.outputs[0].id]), nil
}

// valueOf returns the call of a subquery. Its arguments are the outer columns that it reads, then more.
func (p *planner) valueOf(q query, kind relational.SubqueryKind, pos sql.Pos, result column.Type, more ...*scalar.Expr) *scalar.Expr {
	name := fmt.Sprintf("subquery%d", len(p.subqueries)+1)
	sub := &relation.Subquery{Query: q.unnamed(), Name: name, Kind: kind, Params: q.node.Outer(), Pos: pos}
	p.subqueries = append(p.subqueries, sub)
	args := lists.Map(sub.Params, func(id int) *scalar.Expr { return p.readAt(id, pos) })
	e := scalar.Provided(name, result, slices.Concat(args, more))
	e.Pos = pos
	return e
}

// quantified binds x op any|all (select ...).
func (c *clause) quantified(e *sql.Quantified) (*scalar.Expr, error) {
	operands := []sql.Expr{e.X}
	if row, ok := e.X.(*sql.Row); ok {
		operands = row.Fields
	}
	q, err := c.innerQuery(e.Query)
	switch {
	case err != nil:
		return nil, err
	case len(q.outputs) > len(operands):
		return nil, sql.Errorf(e.Pos, sql.SyntaxError, "subquery has too many columns")
	case len(q.outputs) < len(operands):
		return nil, sql.Errorf(e.Pos, sql.SyntaxError, "subquery has too few columns")
	case e.Op == sql.Eq && !e.All || e.Op == sql.Ne && e.All:
		return c.membership(e, operands, q)
	case len(operands) > 1:
		return nil, sql.Errorf(e.Pos, sql.FeatureNotSupported, "a row can be compared with a subquery only by in and not in")
	}
	kind := relational.AllValues
	if e.Op.Mirrored() != "" || e.Op == sql.Ne {
		kind = relational.Extremes
	}
	array, err := c.arrayOf(q, kind, e.Pos)
	if err != nil {
		return nil, err
	}
	// The binder knows any and all over an array, so the subquery goes to it as one.
	overArray := &sql.Quantified{Pos: e.Pos, X: e.X, Op: e.Op, All: e.All, Array: &sql.Array{Pos: e.Pos}}
	return c.bindWith(overArray, map[sql.Expr]*scalar.Expr{overArray.Array: array})
}

// membership binds in and not in.
func (c *clause) membership(e *sql.Quantified, operands []sql.Expr, q query) (*scalar.Expr, error) {
	wanted, err := c.binder.BindAll(operands...)
	if err != nil {
		return nil, err
	}
	members := make([]*scalar.Expr, len(wanted))
	for i, o := range q.outputs {
		both, err := c.binder.Unify(wanted[i], c.convertible(o, e.Pos))
		if err != nil {
			return nil, err
		}
		wanted[i], members[i] = both[0], both[1]
	}
	found := c.valueOf(c.converted(q, members), relational.Contains, e.Pos, column.Bool, wanted...)
	if e.All {
		return c.binder.Apply(e.Pos, string(sql.Not), found)
	}
	return found, nil
}

func comparesRowWithSubquery(e *sql.Binary) bool {
	_, isRow := e.Left.(*sql.Row)
	sub, isSubquery := e.Right.(*sql.Subquery)
	return isRow && isSubquery && sub.Kind == sql.ScalarSubquery && (e.Op.Mirrored() != "" || e.Op == sql.Ne)
}

// rowComparison binds (a, b) op (select x, y ...) as a subquery whose one column is the comparison.
func (c *clause) rowComparison(e *sql.Binary) (*scalar.Expr, error) {
	q, err := c.innerQuery(e.Right.(*sql.Subquery).Query)
	if err != nil {
		return nil, err
	}
	selected := &sql.Row{Pos: e.Right.Position()}
	values := map[sql.Expr]*scalar.Expr{}
	for _, o := range q.outputs {
		standIn := &sql.Column{Pos: selected.Pos}
		selected.Fields = append(selected.Fields, standIn)
		values[standIn] = c.convertible(o, selected.Pos)
	}
	compared, err := c.bindWith(&sql.Binary{Pos: e.Pos, Op: e.Op, Left: e.Left, Right: selected}, values)
	if err != nil {
		return nil, err
	}
	return c.valueOf(c.converted(q, []*scalar.Expr{compared}), relational.OneValue, e.Pos, column.Bool), nil
}

// bindWith binds an expression, some of whose parts stand for values that are already bound.
func (c *clause) bindWith(e sql.Expr, values map[sql.Expr]*scalar.Expr) (*scalar.Expr, error) {
	b := *c.binder
	b.Intercept = func(part sql.Expr) (*scalar.Expr, error) {
		if value := values[part]; value != nil {
			return value, nil
		}
		return c.intercept(part)
	}
	return b.Bind(e)
}
