package bind

import (
	"slices"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/operators/table"
	"github.com/freshet-sql/freshet/planner/plan"
	"github.com/freshet-sql/freshet/sql"
)

const deleteNode = "delete"

// bindTableChange binds delete, update and update or insert.
func bindTableChange(b *queryBinder, r rows, out *sql.Output) error {
	target, err := b.relation(out.Target)
	if err != nil {
		return err
	}
	if target.Kind != catalog.Table {
		return sql.Errorf(out.Target.Name.Pos, sql.WrongObjectType,
			"%s %q is not a table, so its rows cannot be changed", target.Kind, target.Name)
	}
	// A bare name is never the table's if anything is selected: a slip in
	// on T.x == x would otherwise match every row.
	own := fieldsAs(target, sql.Name{})
	for i := range own {
		own[i].Shadowed = len(r.fields) > 0
	}
	binder := b.binder(rows{fields: slices.Concat(r.fields, own)})
	lookup := newLookup(r.schema(), target.Schema, target)
	lookup.Label = target.Name
	if err := require(&lookup, binder, out.On); err != nil {
		return err
	}
	name, write := deleteNode, table.Write{Table: target.Node}
	if out.Action != sql.DeleteAction {
		name = "update"
		write.Update, err = updatedRow(binder, r, target, b.def.Lineage.Seen(target), out)
	}
	if err == nil && out.Action == sql.UpdateOrInsertAction {
		name = "update or insert"
		write.Insert, err = insertedRow(b, r, target, out.Target.Name.Pos)
	}
	if err != nil {
		return err
	}
	b.add(&plan.Node{Name: name, Op: write, Lookups: []plan.Lookup{lookup}, Writes: target}, r)
	noteTarget(b, target)
	return nil
}

// updatedRow returns each column of a matched row after the update. Without set, selected
// columns overwrite those of the same name.
func updatedRow(binder *scalar.Binder, r rows, t *catalog.Relation, seen []int, out *sql.Output) ([]*scalar.Expr, error) {
	set := out.Set
	if set == nil {
		pos := out.Target.Name.Pos
		for _, f := range r.fields {
			if name := (sql.Name{Pos: pos, Text: f.Name}); slices.Contains(seen, t.Schema.Index(f.Name)) {
				set = append(set, sql.Assignment{Column: name, Value: &sql.Column{Pos: pos, Name: name}})
			}
		}
		if set == nil {
			return nil, sql.Errorf(pos, sql.UndefinedColumn,
				"the update changes nothing: table %s has the columns %s, and the query gives %s", t.Name, t.Schema, r.schema()).
				WithHint("say what to change with set %s.%s = ...", t.Name, t.Schema[0].Name)
		}
	}
	values := make([]*scalar.Expr, len(t.Schema))
	for _, a := range set {
		col, err := rowsOf(t).find(&sql.Column{Pos: a.Column.Pos, Qualifier: a.Table, Name: a.Column})
		if err != nil {
			return nil, err
		}
		if values[col] != nil {
			return nil, sql.Errorf(a.Column.Pos, sql.DuplicateColumn, "column %q is set twice", a.Column.Text)
		}
		values[col], err = binder.BindAs(a.Value, t.Schema[col].Type)
		if err != nil {
			return nil, err
		}
	}
	for col, f := range t.Schema {
		if values[col] == nil {
			values[col] = scalar.Column(len(r.fields)+col, f.Type)
		}
	}
	return values, nil
}

// insertedRow returns each column of the row that update or insert adds. Selected columns go by
// their names if the table has them all, and otherwise by their places.
func insertedRow(b *queryBinder, r rows, t *catalog.Relation, pos sql.Pos) (values []*scalar.Expr, err error) {
	selected := r.schema()
	byName := !slices.ContainsFunc(selected, func(f column.Field) bool { return t.Schema.Index(f.Name) < 0 })
	seen := b.def.Lineage.Seen(t)
	if !byName && len(selected) != len(seen) {
		return nil, sql.Errorf(pos, sql.DatatypeMismatch, "table %s has the columns %s, but the query gives %s", t.Name, t.Schema, selected)
	}
	values = make([]*scalar.Expr, len(t.Schema))
	for col, f := range t.Schema {
		from := slices.Index(seen, col)
		if byName {
			from = selected.Index(f.Name)
		}
		if from < 0 {
			values[col], err = defaultOf(b, t, col)
		} else {
			value := r.column(from)
			value.Pos = pos
			values[col], err = b.binder(r).Assign(value, f.Type)
		}
		if err != nil {
			return nil, err
		}
	}
	return values, nil
}
