package bind

import (
	"slices"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/planner/plan/relation"
	"github.com/freshet-sql/freshet/planner/sqlplan"
	"github.com/freshet-sql/freshet/sql"
)

// View binds create view. It returns the view, which has no node yet, and the plan of its select.
// The view is nil if the statement only repeats a definition.
func View(c *catalog.Catalog, s *sql.CreateView, lineage catalog.Lineage) (*catalog.Relation, *relation.Plan, error) {
	if s.IfNotExists && c.Relation(s.Name.Text) != nil {
		return nil, nil, nil
	}
	b := newStatementBinder(c, s)
	b.def.Lineage = lineage
	resolve := func(name sql.RelationName) (*sqlplan.Relation, error) {
		r, err := b.relation(name)
		if err != nil {
			return nil, err
		}
		if s.Materialized && !r.IsStream() && !r.IsView() && r.Kind != catalog.Table {
			return nil, sql.Errorf(name.Name.Pos, sql.WrongObjectType, "a materialized view cannot read the %s %s", r.Kind, r.Name).
				WithHint("it reads streams, tables and views; a plain view reads anything")
		}
		return sqlplan.RelationOf(r), nil
	}
	bound, err := sqlplan.New(s.Query, sqlplan.Environment{Relation: resolve, User: b.function, Unseen: lineage.Unseen})
	if err != nil {
		return nil, nil, err
	}
	view := &catalog.Relation{Name: s.Name.Text, Kind: catalog.View, Annotations: s.Annotations}
	view.Schema, err = viewSchema(s, bound.Schema)
	if err != nil {
		return nil, nil, err
	}
	if s.Materialized {
		err = materialize(b, view, bound.Logical)
	} else {
		err = b.checkAnnotations(s.Annotations)
	}
	if err != nil {
		return nil, nil, err
	}
	return view, bound.Logical, b.claim(s.Name.Pos, view)
}

func viewSchema(s *sql.CreateView, selected column.Schema) (column.Schema, error) {
	if len(s.Columns) > len(selected) {
		return nil, sql.Errorf(s.Columns[len(selected)].Pos, sql.SyntaxError, "create view specifies more column names than columns")
	}
	if len(selected) > maxColumns {
		return nil, tooManyColumns(s.Name.Pos)
	}
	schema := slices.Clone(selected)
	for i, name := range s.Columns {
		schema[i].Name = name.Text
	}
	for i, field := range schema {
		if schema[:i].Index(field.Name) >= 0 {
			return nil, sql.Errorf(s.Name.Pos, sql.DuplicateColumn, "column %q specified more than once", field.Name).
				WithHint("give each column of the view a name of its own, with as")
		}
	}
	return schema, nil
}

// materialize makes a view a query too, under the same name, so that it is listed, limited and suspended like one.
func materialize(b *statementBinder, view *catalog.Relation, p *relation.Plan) error {
	view.Kind = catalog.MaterializedView
	if other := b.catalog.Query(view.Name); other != nil && other.Definition.Kind != catalog.MaterializedView {
		return sql.Errorf(b.def.Statement.Position(), sql.DuplicateObject, "there is already a query called %q", view.Name)
	}
	query := &catalog.Query{Name: view.Name, Text: b.def.Text, Definition: b.def, Target: view.Name}
	for _, source := range p.Reads {
		query.Inputs = append(query.Inputs, source.Name)
	}
	b.def.Queries = []*catalog.Query{query}
	if key := keyOfOutputs(p); len(key) > 0 {
		view.Indexes = [][]int{key}
	}
	if err := limitState(&queryBinder{statementBinder: b}, view.Annotations); err != nil {
		return err
	}
	return b.checkAnnotations(view.Annotations, "sink", "limit")
}

// keyOfOutputs returns the places of columns in which no two rows of a plan are the same, if any are known.
func keyOfOutputs(p *relation.Plan) []int {
	ids, _ := p.Root.Key()
	var key []int
	for _, id := range ids {
		place := slices.Index(p.Outputs, id)
		if place < 0 {
			return nil
		}
		key = append(key, place)
	}
	return key
}
