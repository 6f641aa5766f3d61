package bind

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/operators/row"
	"github.com/freshet-sql/freshet/planner/plan"
	"github.com/freshet-sql/freshet/sql"
)

// filter keeps the rows that meet a condition, and resets. A nil condition keeps all.
func (b *queryBinder) filter(r rows, condition sql.Expr) (rows, error) {
	if condition == nil {
		return r, nil
	}
	bound, err := b.binder(r).Condition(condition)
	if err != nil {
		return rows{}, err
	}
	r.strays = r.strays || r.expires && bound.Volatile()
	filter := row.Filter{Condition: bound, KeepResets: r.expires}
	return b.add(&plan.Node{Name: "filter", Detail: sql.Format(condition), Op: filter}, r), nil
}

// project replaces the columns by the values of expressions, one for each field.
func (b *queryBinder) project(r rows, values []*scalar.Expr, fields []field) rows {
	node := &plan.Node{}
	out := b.addNamed(node, fields, r)
	node.MakeProjection(values)
	return out
}

// pick keeps only the given columns.
func (b *queryBinder) pick(r rows, columns []int) rows {
	values, fields := make([]*scalar.Expr, len(columns)), make([]field, len(columns))
	for i, c := range columns {
		values[i] = r.column(c)
		fields[i] = r.fields[c]
	}
	return b.project(r, values, fields)
}

// compute makes a column of each expression and returns their indexes. Those that are
// not columns yet are added at the end, where no name reaches them.
func (b *queryBinder) compute(r rows, wanted ...*scalar.Expr) (rows, []int) {
	values, fields := make([]*scalar.Expr, len(r.fields)), slices.Clone(r.fields)
	for i := range values {
		values[i] = r.column(i)
	}
	columns := make([]int, len(wanted))
	for i, e := range wanted {
		columns[i] = slices.IndexFunc(values, func(have *scalar.Expr) bool { return scalar.Equal(have, e) && !e.Volatile() })
		if columns[i] < 0 {
			columns[i] = len(values)
			values = append(values, e)
			fields = append(fields, unnamedField(e.Describe(r.schema()), e.Type))
		}
	}
	return b.project(r, values, fields), columns
}

// prune drops the columns that the query does not mention. It goes before an operator that holds
// rows and never rejects them, since freshet.rejected is to show a row whole.
func (b *queryBinder) prune(r rows) rows {
	var kept []int
	for i, f := range r.fields {
		if f.isUnnamed() || b.needs(f.Name) {
			kept = append(kept, i)
		}
	}
	return b.pick(r, kept)
}

// needs reports whether the query may read a column of this name.
func (b *queryBinder) needs(name string) bool {
	return b.syntax == nil || SelectsAll(b.syntax) || b.mentioned(name)
}

// mentioned reports whether a name occurs anywhere in the statement.
func (b *statementBinder) mentioned(name string) bool {
	if b.mentions == nil {
		b.mentions = sql.Mentions(b.def.Statement)
	}
	_, found := slices.BinarySearch(b.mentions, sql.Fold(name))
	return found
}

// pickVisible drops the columns that select * leaves out.
func (b *queryBinder) pickVisible(r rows) rows {
	columns, _ := r.star(&sql.Star{})
	return b.pick(r, columns)
}

// keepKinds drops the rows of other kinds.
func (b *queryBinder) keepKinds(r rows, kinds row.Kinds) rows {
	return b.add(&plan.Node{Name: "keep kinds", Op: kinds}, r)
}

// currentRows takes the rows of a window as those of a stream.
func (b *queryBinder) currentRows(r rows) rows {
	if r.expires {
		r = b.keepKinds(r, row.CurrentRows)
		r.windowed = windowed{}
	}
	return r
}
