package planner

import (
	"slices"
	"strings"

	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/operators"
	"github.com/freshet-sql/freshet/operators/row"
	"github.com/freshet-sql/freshet/sql"
)

// filter keeps the rows that meet a condition, and resets. A nil condition keeps all.
func (b *builder) filter(r rows, condition sql.Expr) (rows, error) {
	if condition == nil {
		return r, nil
	}
	bound, err := b.binder(r).Condition(condition)
	if err != nil {
		return rows{}, err
	}
	r.strays = r.strays || r.expires && bound.Volatile()
	filter := row.Filter{Condition: bound, KeepResets: r.expires}
	return b.add(&operators.Node{Name: "filter", Detail: sql.Format(condition), Spec: filter}, r), nil
}

// project replaces the columns by the values of expressions, one for each field.
func (b *builder) project(r rows, values []*scalar.Expr, fields []field) rows {
	same := len(values) == len(r.fields)
	details, schema := make([]string, len(values)), r.schema()
	for i, value := range values {
		index, bare := value.AsColumn()
		same = same && bare && index == i && fields[i].Field == schema[i]
		if details[i] = value.Describe(schema); details[i] != fields[i].Name {
			details[i] += " as " + fields[i].Name
		}
	}
	if same {
		r.fields = fields
		return r
	}
	return b.addNamed(&operators.Node{Name: "project", Detail: strings.Join(details, ", "), Spec: row.Project(values)}, fields, r)
}

// pick keeps only the given columns.
func (b *builder) pick(r rows, columns []int) rows {
	values, fields := make([]*scalar.Expr, len(columns)), make([]field, len(columns))
	for i, c := range columns {
		values[i], fields[i] = r.column(c), r.fields[c]
	}
	return b.project(r, values, fields)
}

// compute makes a column of each expression and returns their indexes. Those that are
// not columns yet are added at the end, where no name reaches them.
func (b *builder) compute(r rows, wanted ...*scalar.Expr) (rows, []int) {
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
func (b *builder) prune(r rows) rows {
	var kept []int
	for i, f := range r.fields {
		if f.isUnnamed() || b.needs(f.Name) {
			kept = append(kept, i)
		}
	}
	return b.pick(r, kept)
}

// needs reports whether the query may read a column of this name.
func (b *builder) needs(name string) bool {
	return b.query == nil || b.query.syntax == nil || selectsAll(b.query.syntax) || b.mentioned(name)
}

// mentioned reports whether a name occurs anywhere in the statement.
func (b *builder) mentioned(name string) bool {
	if b.mentions == nil {
		b.mentions = sql.Mentions(b.def.Statement)
	}
	_, found := slices.BinarySearch(b.mentions, sql.Fold(name))
	return found
}

// pickVisible drops the columns that select * leaves out.
func (b *builder) pickVisible(r rows) rows {
	columns, _ := r.star(&sql.Star{})
	return b.pick(r, columns)
}

// keepKinds drops the rows of other kinds.
func (b *builder) keepKinds(r rows, kinds row.Kinds) rows {
	return b.add(&operators.Node{Name: "keep kinds", Spec: kinds}, r)
}

// currentRows takes the rows of a window as those of a stream.
func (b *builder) currentRows(r rows) rows {
	if r.expires {
		r = b.keepKinds(r, row.CurrentRows)
		r.windowed = windowed{}
	}
	return r
}
