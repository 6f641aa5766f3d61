package sqlplan

import (
	"slices"
	"strings"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/planner/internal/lists"
	"github.com/freshet-sql/freshet/planner/plan/relation"
	"github.com/freshet-sql/freshet/planner/scope"
	"github.com/freshet-sql/freshet/sql"
)

// namedTable is what a qualifier names.
type namedTable struct {
	name    sql.Name
	columns []output
	system  []output       // can be named, but are not part of * or of the row
	scan    *relation.Scan // if it is a relation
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

// namespace is the names that one level of a query can use. A nil one has none.
type namespace struct {
	source
	outer  *namespace
	common map[string]*commonTable // by folded name
	// clause is the one being bound, to which a subquery may add an aggregate.
	clause *clause

	visible []visibleColumn // made from source on first need
}

// inner returns a level within s.
func (s *namespace) inner(from source) *namespace { return &namespace{source: from, outer: s} }

type visibleColumn struct {
	scope.Visibility
	output
}

func (c visibleColumn) ColumnName() string { return c.name }

// columns lists the outputs, for bare names, and then each table's own, for qualified ones.
// The two differ after using, which makes one column of two.
func (s *namespace) columns() []visibleColumn {
	if s.visible != nil {
		return s.visible
	}
	s.visible = make([]visibleColumn, 0, 2*len(s.outputs))
	add := func(outputs []output, v scope.Visibility) {
		for _, o := range outputs {
			s.visible = append(s.visible, visibleColumn{v, o})
		}
	}
	add(s.outputs, scope.Visibility{})
	for _, t := range s.tables {
		if t.name.Text != "" {
			qualifiers := []string{t.name.Text}
			add(t.columns, scope.Visibility{Qualifiers: qualifiers, Shadowed: true})
			add(t.system, scope.Visibility{Qualifiers: qualifiers, Hidden: true})
		}
	}
	return s.visible
}

func (s *namespace) outputsAt(places []int) []output {
	return lists.Map(places, func(i int) output { return s.visible[i].output })
}

// find returns the columns of this level that a name may mean. A system column counts only if no other does.
func (s *namespace) find(c *sql.Column) []output {
	found := scope.Find(s.columns(), c.Qualifier, c.Name)
	system, ordinary := lists.Split(found, func(i int) bool { return s.visible[i].Hidden })
	if len(ordinary) == 0 {
		return s.outputsAt(system)
	}
	return s.outputsAt(ordinary)
}

// levelOf returns the innermost level that has a table, or nil.
func (s *namespace) levelOf(name sql.Name) *namespace {
	for s != nil && s.table(name) == nil {
		s = s.outer
	}
	return s
}

// resolve binds a column's name, or a table's as the record of its row.
func (p *planner) resolve(s *namespace, c *sql.Column) (*scalar.Expr, error) {
	for level := s; level != nil; level = level.outer {
		found := level.find(c)
		switch {
		case len(found) == 1:
			return p.readOutput(found[0], c.Pos), nil
		case len(found) > 1:
			return nil, ambiguous(level, c)
		case c.Qualifier.Text != "" && level.table(c.Qualifier) != nil:
			return nil, sql.Errorf(c.Pos, sql.UndefinedColumn, "column %s.%s does not exist", c.Qualifier.Text, c.Name.Text).
				Suggest(c.Name.Text, namesOf(level.table(c.Qualifier).columns))
		}
	}
	if c.Qualifier.Text != "" {
		return nil, missingTable(s, c.Qualifier)
	}
	if level := s.levelOf(c.Name); level != nil {
		return p.wholeRow(c.Pos, level.table(c.Name))
	}
	return nil, missingColumn(s, c)
}

func ambiguous(s *namespace, c *sql.Column) error {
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

func missingColumn(s *namespace, c *sql.Column) error {
	var known []string
	for level := s; level != nil; level = level.outer {
		known = append(known, namesOf(level.outputs)...)
	}
	err := sql.Errorf(c.Pos, sql.UndefinedColumn, "column %q does not exist", c.Name.Text)
	if c.Source != nil && strings.HasPrefix(c.Source.Text[c.Offset:], `"`) {
		err.Hint = "in SQL, double quotes make a name and single quotes a string"
	}
	return err.Suggest(c.Name.Text, known)
}

func missingTable(s *namespace, name sql.Name) error {
	err := sql.Errorf(name.Pos, sql.UndefinedTable, "missing from-clause entry for table %q", name.Text)
	var known []string
	for level := s; level != nil; level = level.outer {
		for _, t := range level.tables {
			if t.scan != nil && name.Is(t.scan.Source.Name) {
				return err.WithHint("here it goes by its alias %q", t.name.Text)
			}
			known = append(known, t.name.Text)
		}
	}
	return err.Suggest(name.Text, known)
}

// star returns the columns of * or name.*.
func (s *namespace) star(star *sql.Star) ([]output, error) {
	level := s
	if star.Qualifier.Text != "" {
		level = s.levelOf(star.Qualifier)
	} else if len(s.outputs) == 0 {
		return nil, sql.Errorf(star.Pos, sql.SyntaxError, "select * needs a from clause")
	}
	if level == nil {
		return nil, missingTable(s, star.Qualifier)
	}
	return level.outputsAt(scope.Star(level.columns(), star.Qualifier)), nil
}

func (p *planner) wholeRow(pos sql.Pos, t *namedTable) (*scalar.Expr, error) {
	if t.single {
		return p.readOutput(t.columns[0], pos), nil
	}
	row, err := p.record(pos, t.columns)
	if err != nil || t.present == nil {
		return row, err
	}
	row, err = p.typeRules().Apply(pos, "if", t.present, row, scalar.Constant(column.NullOf(row.Type)))
	p.records[row] = t.columns
	return row, err
}

// record returns some columns as a JSON object.
func (p *planner) record(pos sql.Pos, fields []output) (*scalar.Expr, error) {
	var args []*scalar.Expr
	for _, field := range fields {
		args = append(args, scalar.Constant(column.StringValue(field.name)), p.readOutput(field, pos))
	}
	e, err := p.typeRules().Apply(pos, "jsonb_build_object", args...)
	p.records[e] = fields
	return e, err
}

// renamed returns the outputs under the names of an alias, which may be fewer.
func renamed(outputs []output, alias sql.Name, names []sql.Name) ([]output, error) {
	if len(names) > len(outputs) {
		return nil, sql.Errorf(names[len(outputs)].Pos, sql.InvalidColumnReference,
			"table %q has %d columns available but %d columns specified", alias.Text, len(outputs), len(names))
	}
	outputs = slices.Clone(outputs)
	for i, name := range names {
		outputs[i].name = name.Text
	}
	return outputs, nil
}
