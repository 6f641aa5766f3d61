package planner

import (
	"slices"
	"strings"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/column"
	"github.com/freshet-sql/freshet/internal/scalar"
	"github.com/freshet-sql/freshet/operators"
	"github.com/freshet-sql/freshet/operators/row"
	"github.com/freshet-sql/freshet/sql"
)

// rows is what leaves a node, as the clauses that follow may refer to it.
type rows struct {
	node   *operators.Node
	stream string  // that they stem from
	fields []field // one for each column of the node

	expires  bool // some are expired rows or resets, and steps may have several rows
	batched  bool // they come from a batch window
	reorders bool // an expired row need not be the oldest
	strays   bool // an expired row need not have come as a current one
}

// field is a column with the ways to name it.
type field struct {
	column.Field
	qualifiers []string          // the alias, or the name of the stream; any of them may precede it
	origin     *catalog.Relation // that it was read from, if it is still unchanged
	spelled    sql.Expr          // what else stands for it, such as a[last].price of a pattern
	hidden     bool              // select * leaves it out
	shadowed   bool              // only its qualified name means it
}

func fieldsOf(schema column.Schema, qualifier string) []field {
	fields := make([]field, len(schema))
	for i, f := range schema {
		fields[i].Field = f
		if qualifier != "" {
			fields[i].qualifiers = []string{qualifier}
		}
	}
	return fields
}

func (f field) under(qualifier sql.Name) bool { return slices.ContainsFunc(f.qualifiers, qualifier.Is) }

func (r rows) schema() column.Schema {
	schema := make(column.Schema, len(r.fields))
	for i, f := range r.fields {
		schema[i] = f.Field
	}
	return schema
}

// column returns the expression that reads a column.
func (r rows) column(i int) *scalar.Expr { return scalar.Column(i, r.fields[i].Type) }

// find returns the index of the column that a name means.
func (r rows) find(c *sql.Column) (int, error) {
	found := r.spelledAs(c)
	if found >= 0 {
		return found, nil
	}
	for i, f := range r.fields {
		named := c.Qualifier.Text == "" && !f.shadowed || f.under(c.Qualifier)
		if !named || c.Row != nil || !c.Name.Is(f.Name) {
			continue
		}
		if found >= 0 {
			err := sql.Errorf(c.Pos, sql.AmbiguousColumn, "column %q is ambiguous", c.Name.Text)
			if len(f.qualifiers) > 0 {
				return 0, err.WithHint("say whose it is, as in %s.%s", f.qualifiers[0], f.Name)
			}
			return 0, err
		}
		found = i
	}
	if found < 0 {
		return 0, r.noColumn(c)
	}
	return found, nil
}

func (r rows) spelledAs(e sql.Expr) int {
	return slices.IndexFunc(r.fields, func(f field) bool { return f.spelled != nil && sql.Equal(f.spelled, e) })
}

func (r rows) noColumn(c *sql.Column) error {
	if c.Row != nil {
		return sql.Errorf(c.Pos, sql.SyntaxError, "%s picks a row of a pattern's count, and there is no pattern here", sql.Format(c))
	}
	var names, owners, qualifiers []string
	for _, f := range r.fields {
		qualifiers = append(qualifiers, f.qualifiers...)
		if c.Qualifier.Text != "" && !f.under(c.Qualifier) {
			continue
		}
		names = append(names, f.Name)
		if f.origin != nil && !slices.Contains(owners, string(f.origin.Kind)+" "+f.origin.Name) {
			owners = append(owners, string(f.origin.Kind)+" "+f.origin.Name)
		}
	}
	switch {
	case c.Qualifier.Text != "" && len(names) == 0:
		return sql.Errorf(c.Pos, sql.UndefinedTable, "there is no input %q here, so %s is unknown", c.Qualifier.Text, sql.Format(c)).
			Suggest(c.Qualifier.Text, qualifiers)
	case len(owners) == 1:
		return sql.Errorf(c.Name.Pos, sql.UndefinedColumn, "%s has no column %q", owners[0], c.Name.Text).Suggest(c.Name.Text, names)
	}
	return sql.Errorf(c.Name.Pos, sql.UndefinedColumn, "there is no column %q here", c.Name.Text).Suggest(c.Name.Text, names)
}

// star returns the columns that * or qualifier.* stands for.
func (r rows) star(star *sql.Star) ([]int, error) {
	var columns []int
	for i, f := range r.fields {
		if !f.hidden && (star.Qualifier.Text == "" && !f.shadowed || f.under(star.Qualifier)) {
			columns = append(columns, i)
		}
	}
	if len(columns) == 0 && star.Qualifier.Text != "" {
		return nil, sql.Errorf(star.Pos, sql.UndefinedTable, "there is no input %q here", star.Qualifier.Text)
	}
	return columns, nil
}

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
	binder := b.binder(r)
	bound := make([]*scalar.Expr, len(list))
	for i, e := range list {
		var err error
		if bound[i], err = binder.Bind(e); err != nil {
			return nil, err
		}
	}
	return bound, nil
}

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
	return b.add(&operators.Node{Name: "filter", Detail: sql.Format(condition), New: filter.New}, r), nil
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
	return b.addNamed(&operators.Node{Name: "project", Detail: strings.Join(details, ", "), New: row.Project(values).New}, fields, r)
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
			fields = append(fields, field{Field: column.Field{Name: e.Describe(r.schema()), Type: e.Type}, hidden: true, shadowed: true})
		}
	}
	return b.project(r, values, fields), columns
}

// prune drops the columns that the query does not mention. It goes before an operator that holds
// rows and never rejects them, since freshet.rejected is to show a row whole.
func (b *builder) prune(r rows) rows {
	var kept []int
	for i, f := range r.fields {
		if f.hidden && f.shadowed || b.needs(f.Name) {
			kept = append(kept, i)
		}
	}
	return b.pick(r, kept)
}

// needs reports whether the query may read a column of this name.
func (b *builder) needs(name string) bool {
	return b.query == nil || b.query.syntax == nil || b.query.selectsAll() || b.mentioned(name)
}

// mentioned reports whether a name occurs anywhere in the statement.
func (b *builder) mentioned(name string) bool {
	if b.mentions == nil {
		b.mentions = sql.Mentions(b.def.Statement)
	}
	_, found := slices.BinarySearch(b.mentions, sql.Fold(name))
	return found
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
