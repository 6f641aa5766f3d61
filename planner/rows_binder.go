package planner

import (
	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/scalar"
	"github.com/freshet-sql/freshet/sql"
)

// binder binds expressions over the rows. A caller may wrap its hooks.
func (b *builder) binder(r rows) *scalar.Binder {
	binder := &scalar.Binder{Dialect: scalar.Streaming, User: b.function, Params: b.params,
		Column: func(c *sql.Column) (*scalar.Expr, error) {
			i, err := r.find(c)
			if err != nil {
				return nil, err
			}
			return r.column(i), nil
		}}
	binder.Intercept = func(e sql.Expr) (*scalar.Expr, error) {
		if in, ok := e.(*sql.InTable); ok && b.query != nil {
			return b.inTable(binder, in)
		}
		if test, ok := e.(*sql.IsNull); ok && test.Not && r.spelledAs(&sql.IsNull{X: test.X}) >= 0 {
			return binder.Bind(negated(test))
		}
		if i := r.spelledAs(e); i >= 0 {
			return r.column(i), nil
		}
		return nil, misplaced(binder, e)
	}
	return binder
}

// negated returns x is not null as not (x is null).
func negated(test *sql.IsNull) sql.Expr {
	return &sql.Unary{Pos: test.Pos, Op: sql.Not, X: &sql.IsNull{Pos: test.Pos, X: test.X}}
}

// bindAll binds each expression over the rows.
func (b *builder) bindAll(r rows, list []sql.Expr) ([]*scalar.Expr, error) {
	return bindEach(b.binder(r), list)
}

func bindEach(binder *scalar.Binder, list []sql.Expr) ([]*scalar.Expr, error) {
	bound := make([]*scalar.Expr, len(list))
	for i, e := range list {
		var err error
		if bound[i], err = binder.Bind(e); err != nil {
			return nil, err
		}
	}
	return bound, nil
}

// timeColumn checks that a column can hold event time, and notes its use for merging input files.
func (b *builder) timeColumn(r rows, c *sql.Column) (int, error) {
	i, err := r.find(c)
	if err != nil {
		return 0, err
	}
	return i, b.useAsTime(r, r.column(i), c.Pos)
}

// useAsTime is timeColumn for an expression over the rows.
func (b *builder) useAsTime(r rows, e *scalar.Expr, pos sql.Pos) error {
	if e.Type.Tick() == 0 {
		return sql.Errorf(pos, sql.DatatypeMismatch, "%s is of type %s, so it cannot be a time", e.Describe(r.schema()), e.Type).
			WithHint("a time is a timestamp, a date, a time, or a long of epoch milliseconds")
	}
	if i, bare := e.AsColumn(); bare && r.fields[i].origin != nil {
		b.def.Times = append(b.def.Times, catalog.TimeUse{Relation: r.fields[i].origin, Column: r.fields[i].Name})
	}
	return nil
}
