package bind

import (
	"slices"
	"strings"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/planner/plan"
	"github.com/freshet-sql/freshet/planner/scope"
	"github.com/freshet-sql/freshet/sql"
)

// rows is what leaves a node, as the clauses that follow may refer to it.
type rows struct {
	node   *plan.Node
	stream string  // that they stem from
	fields []field // one for each column of the node

	windowed
}

// windowed says what a window has made of some rows. Those of a stream have its zero value.
type windowed struct {
	expires  bool // some are expired rows or resets, and steps may have several rows
	batched  bool // they come from a batch window
	reorders bool // an expired row need not be the oldest
	strays   bool // an expired row need not have come as a current one
}

// field is a column with the ways to name it.
type field struct {
	column.Field
	scope.Visibility
	origin  *catalog.Relation // that it was read from, if it is still unchanged
	spelled sql.Expr          // what else stands for it, such as a[last].price of a pattern
	side    string            // of a join, that it comes from
}

func fieldsOf(schema column.Schema, qualifier string) []field {
	fields := make([]field, len(schema))
	for i, f := range schema {
		fields[i].Field = f
		if qualifier != "" {
			fields[i].Qualifiers = []string{qualifier}
		}
	}
	return fields
}

// unnamedField returns a column that the plan computes for itself: no name reaches it, and select * leaves it out.
func unnamedField(label string, t column.Type) field {
	return field{Field: column.Field{Name: label, Type: t}, Visibility: scope.Visibility{Hidden: true, Shadowed: true}}
}

// spelledField returns such a column that stands for an expression, wherever a later clause has that.
func spelledField(e sql.Expr, t column.Type) field {
	f := unnamedField(sql.Format(e), t)
	f.spelled = e
	return f
}

func (f field) isUnnamed() bool { return f.Hidden && f.Shadowed }

func (f field) hasNameOf(other field) bool { return sql.Fold(f.Name) == sql.Fold(other.Name) }

// ColumnName implements scope.Column.
func (f field) ColumnName() string { return f.Name }

func (r rows) schema() column.Schema {
	schema := make(column.Schema, len(r.fields))
	for i, f := range r.fields {
		schema[i] = f.Field
	}
	return schema
}

// meaning writes an expression over the rows as the id of a state has it:
// the same for any letter case, and for any alias of a join's side.
func (r rows) meaning(e *scalar.Expr) string {
	names := r.schema()
	for _, col := range e.Columns() {
		f, name := r.fields[col], sql.Fold(names[col].Name)
		isShared := slices.ContainsFunc(r.fields[:col], f.hasNameOf) || slices.ContainsFunc(r.fields[col+1:], f.hasNameOf)
		if f.side != "" {
			name = f.side + "." + name
		} else if isShared && len(f.Qualifiers) > 0 {
			name = sql.Fold(f.Qualifiers[0]) + "." + name
		}
		names[col].Name = name
	}
	return e.Describe(names)
}

// meanings is meaning for a list, in parentheses.
func (r rows) meanings(list ...*scalar.Expr) string {
	texts := make([]string, len(list))
	for i, e := range list {
		texts[i] = r.meaning(e)
	}
	return "(" + strings.Join(texts, ", ") + ")"
}

// namedColumns returns the columns among some expressions that are written as their bare names.
func (r rows) namedColumns(list []sql.Expr) []plan.Origin {
	var columns []plan.Origin
	for _, e := range list {
		if c, isName := e.(*sql.Column); isName {
			if col, err := r.find(c); err == nil {
				columns = append(columns, plan.Origin{Column: col})
			}
		}
	}
	return columns
}

// onSide returns the fields of one side of a join.
func (r rows) onSide(side string) []field {
	fields := slices.Clone(r.fields)
	for i := range fields {
		fields[i].side = side
	}
	return fields
}

// column returns the expression that reads a column.
func (r rows) column(i int) *scalar.Expr { return scalar.Column(i, r.fields[i].Type) }

// find returns the index of the column that a name means.
func (r rows) find(c *sql.Column) (int, error) {
	if spelled := r.spelledAs(c); spelled >= 0 {
		return spelled, nil
	}
	found := scope.Find(r.fields, c.Qualifier, c.Name)
	switch {
	case len(found) == 0 || c.Row != nil:
		return 0, r.noColumn(c)
	case len(found) == 1:
		return found[0], nil
	}
	err := sql.Errorf(c.Pos, sql.AmbiguousColumn, "column %q is ambiguous", c.Name.Text)
	if f := r.fields[found[1]]; len(f.Qualifiers) > 0 {
		return 0, err.WithHint("say whose it is, as in %s.%s", f.Qualifiers[0], f.Name)
	}
	return 0, err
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
		qualifiers = append(qualifiers, f.Qualifiers...)
		if c.Qualifier.Text != "" && !f.Under(c.Qualifier) {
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
	columns := scope.Star(r.fields, star.Qualifier)
	if len(columns) == 0 && star.Qualifier.Text != "" {
		return nil, sql.Errorf(star.Pos, sql.UndefinedTable, "there is no input %q here", star.Qualifier.Text)
	}
	return columns, nil
}
