package sqlplan

import (
	"slices"
	"strings"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/sql"
)

// output is a column under a name.
type output struct {
	name string
	id   int
	// literal is the value, if it reads no column: a quoted one can still take any type.
	literal *scalar.Expr
	fields  []output // of a record
}

func idsOf(outputs []output) []int { return mapped(outputs, func(o output) int { return o.id }) }

func namesOf(outputs []output) []string {
	return mapped(outputs, func(o output) string { return o.name })
}

func named(outputs []output, name sql.Name) []output {
	var found []output
	for _, o := range outputs {
		if name.Is(o.name) {
			found = append(found, o)
		}
	}
	return found
}

// query is a node with the columns that it shows.
type query struct {
	node    node
	outputs []output
}

// namedTable is what a qualifier names.
type namedTable struct {
	name    sql.Name
	columns []output
	system  []output // can be named, but are not part of * or of the row
	scan    *scan    // if it is a relation
	// single is set for a function with one column, whose row is that value and no record.
	single bool
	// present is true, or null where an outer join has made the row up. It is nil if none can.
	present *scalar.Expr
}

// source is a part of a from clause. Its outputs are the columns of *, which need no qualifier.
type source struct {
	query
	tables []*namedTable
}

func (s *source) table(name sql.Name) *namedTable {
	for _, t := range s.tables {
		if t.name.Is(name.Text) {
			return t
		}
	}
	return nil
}

// scope is the names that one level of a query can use.
type scope struct {
	source
	outer  *scope
	common map[string]*commonTable // by folded name
	// clause is the one being bound, to which a subquery may add an aggregate.
	clause *clause
}

// inner returns a scope within s, which may be nil.
func (s *scope) inner(from source) *scope { return &scope{source: from, outer: s} }

// resolve binds a column's name, or a table's as the record of its row.
func (p *planner) resolve(s *scope, c *sql.Column, b *scalar.Binder) (*scalar.Expr, error) {
	for level := s; level != nil; level = level.outer {
		columns, tables := level.outputs, level.tables
		if c.Qualifier.Text != "" {
			t := level.table(c.Qualifier)
			if t == nil {
				continue
			}
			columns, tables = t.columns, []*namedTable{t}
		}
		found := named(columns, c.Name)
		if len(found) == 0 {
			found = systemColumns(tables, c.Name)
		}
		switch {
		case len(found) == 1:
			return p.readOutput(found[0], c.Pos), nil
		case len(found) > 1:
			return nil, ambiguous(level, c)
		case c.Qualifier.Text != "":
			return nil, sql.Errorf(c.Pos, sql.UndefinedColumn, "column %s.%s does not exist", c.Qualifier.Text, c.Name.Text).
				Suggest(c.Name.Text, namesOf(columns))
		}
	}
	if c.Qualifier.Text != "" {
		return nil, missingTable(s, c.Qualifier)
	}
	var known []string
	for level := s; level != nil; level = level.outer {
		if t := level.table(c.Name); t != nil {
			return p.wholeRow(b, c.Pos, t)
		}
		known = append(known, namesOf(level.outputs)...)
	}
	err := sql.Errorf(c.Pos, sql.UndefinedColumn, "column %q does not exist", c.Name.Text)
	if c.Source != nil && strings.HasPrefix(c.Source.Text[c.Offset:], `"`) {
		err.Hint = "in SQL, double quotes make a name and single quotes a string"
	}
	return nil, err.Suggest(c.Name.Text, known)
}

func systemColumns(tables []*namedTable, name sql.Name) (found []output) {
	for _, t := range tables {
		found = append(found, named(t.system, name)...)
	}
	return found
}

func ambiguous(s *scope, c *sql.Column) error {
	err := sql.Errorf(c.Pos, sql.AmbiguousColumn, "column reference %q is ambiguous", c.Name.Text)
	var choices []string
	for _, t := range s.tables {
		if c.Qualifier.Text == "" && len(named(t.columns, c.Name)) == 1 {
			choices = append(choices, t.name.Text+"."+c.Name.Text)
		}
	}
	if len(choices) > 1 {
		err.Hint = "write " + strings.Join(choices, " or ")
	}
	return err
}

func missingTable(s *scope, name sql.Name) error {
	err := sql.Errorf(name.Pos, sql.UndefinedTable, "missing from-clause entry for table %q", name.Text)
	var known []string
	for ; s != nil; s = s.outer {
		for _, t := range s.tables {
			if t.scan != nil && name.Is(t.scan.relation.Name) {
				return err.WithHint("here it goes by its alias %q", t.name.Text)
			}
			known = append(known, t.name.Text)
		}
	}
	return err.Suggest(name.Text, known)
}

// expandStar returns the columns of * or name.*.
func expandStar(s *scope, star *sql.Star) ([]output, error) {
	if star.Qualifier.Text == "" {
		if len(s.outputs) == 0 {
			return nil, sql.Errorf(star.Pos, sql.SyntaxError, "select * needs a from clause")
		}
		return s.outputs, nil
	}
	for level := s; level != nil; level = level.outer {
		if t := level.table(star.Qualifier); t != nil {
			return t.columns, nil
		}
	}
	return nil, missingTable(s, star.Qualifier)
}

func (p *planner) readOutput(o output, pos sql.Pos) *scalar.Expr {
	e := p.read(o.id)
	e.Pos = pos
	if o.fields != nil {
		p.records[e] = o.fields
	}
	return e
}

func (p *planner) wholeRow(b *scalar.Binder, pos sql.Pos, t *namedTable) (*scalar.Expr, error) {
	if t.single {
		return p.readOutput(t.columns[0], pos), nil
	}
	row, err := p.record(b, pos, t.columns)
	if err != nil || t.present == nil {
		return row, err
	}
	row, err = b.Apply(pos, "if", t.present, row, scalar.Constant(column.NullOf(row.Type)))
	p.records[row] = t.columns
	return row, err
}

// record returns some columns as a JSON object, whose fields keep their types for (x).name.
func (p *planner) record(b *scalar.Binder, pos sql.Pos, fields []output) (*scalar.Expr, error) {
	var args []*scalar.Expr
	for _, field := range fields {
		args = append(args, scalar.Constant(column.StringValue(field.name)), p.readOutput(field, pos))
	}
	e, err := b.Apply(pos, "jsonb_build_object", args...)
	p.records[e] = fields
	return e, err
}

// renamed returns the outputs under the names of an alias, which may be fewer.
func renamed(outputs []output, table sql.Name, names []sql.Name) ([]output, error) {
	if len(names) > len(outputs) {
		return nil, sql.Errorf(names[len(outputs)].Pos, sql.InvalidColumnReference,
			"table %q has %d columns available but %d columns specified", table.Text, len(outputs), len(names))
	}
	outputs = slices.Clone(outputs)
	for i, name := range names {
		outputs[i].name = name.Text
	}
	return outputs, nil
}
