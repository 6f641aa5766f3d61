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

func defineTable(b *queryBinder, s *sql.DefineTable) error {
	if s.Temporary || s.Likes != nil {
		return sql.Errorf(s.Position(), sql.FeatureNotSupported, "a table that is temporary or like another can only be made by a statement of its own")
	}
	b.repeated = s.IfNotExists && b.catalog.Relation(s.Name.Text) != nil
	if b.repeated {
		return nil
	}
	schema, err := b.schemaOf(s.Columns)
	if err != nil || !s.Create && b.repeats(s.Name, catalog.Table, schema, s.Annotations) {
		return err
	}
	if err := b.checkAnnotations(s.Annotations, "primarykey", "index", "source"); err != nil {
		return err
	}
	relation := &catalog.Relation{Name: s.Name.Text, Kind: catalog.Table, Schema: schema, Annotations: s.Annotations}
	if err := addKeys(relation); err != nil {
		return err
	}
	def := table.Definition{Name: relation.Name, Schema: schema, PrimaryKey: relation.PrimaryKey}
	for i, c := range s.Columns {
		if err := addSerial(relation, i, c); err != nil {
			return err
		}
		notNull := c.NotNull || c.Identity != nil
		relation.NotNull = append(relation.NotNull, notNull || slices.Contains(relation.PrimaryKey, i))
		relation.Defaults = append(relation.Defaults, c.Default)
		if notNull {
			def.NotNull = append(def.NotNull, i)
		}
		if _, err := defaultOf(b, relation, i); err != nil {
			return err
		}
	}
	for _, c := range s.Constraints {
		if err := addConstraint(b, relation, c); err != nil {
			return err
		}
	}
	def.Serials = relation.Serials
	def.Unique = relation.Unique
	def.Checks = relation.Checks
	def.KeysAsWritten = s.Position().Level() == sql.Level1
	node := &plan.Node{Name: "table", Detail: relation.Name, Schema: schema, Op: def}
	b.add(node)
	return b.declare(s.Name.Pos, relation, node)
}

func addSerial(t *catalog.Relation, col int, c sql.ColumnDef) error {
	identity := c.Identity
	switch {
	case identity == nil:
		return nil
	case !t.Schema[col].Type.IsInteger():
		return sql.Errorf(identity.Pos, sql.InvalidParameterValue, "identity column %q must be an int or a bigint", c.Name.Text)
	case c.Default != nil:
		return sql.Errorf(identity.Pos, sql.SyntaxError, "column %q cannot have both a default and an identity", c.Name.Text)
	}
	t.Serials = append(t.Serials, table.Serial{Column: col, Start: identity.Start, Increment: identity.Increment, Always: identity.Always})
	return nil
}

// addKeys reads @PrimaryKey and @Index. As in Siddhi, each column of an @Index has an index of its own.
func addKeys(t *catalog.Relation) error {
	for _, a := range t.Annotations {
		primary := sql.FoldCall(a.Name.Text) == "primarykey"
		if !primary && !a.Name.Is("index") {
			continue
		}
		columns, err := annotatedColumns(a, t)
		switch {
		case err != nil:
			return err
		case primary && t.PrimaryKey != nil:
			return sql.Errorf(a.Pos, sql.InvalidTableDefinition, "table %s has two primary keys", t.Name).
				WithHint("list all its columns in one")
		case primary:
			t.PrimaryKey = columns
		default:
			t.Indexes = slices.AppendSeq(t.Indexes, slices.Chunk(columns, 1))
		}
	}
	return nil
}

func annotatedColumns(a *sql.Annotation, t *catalog.Relation) (columns []int, err error) {
	if len(a.Elements) == 0 {
		return nil, sql.Errorf(a.Pos, sql.InvalidTableDefinition, "@%s names no column", a.Name.Text).
			WithHint("write @%s('%s')", a.Name.Text, t.Schema[0].Name)
	}
	for _, e := range a.Elements {
		col, err := columnOf(t, sql.Name{Pos: e.Value.Pos, Text: e.Value.Text})
		if err != nil {
			return nil, err
		}
		if slices.Contains(columns, col) {
			return nil, sql.Errorf(e.Value.Pos, sql.DuplicateColumn, "column %q is repeated", e.Value.Text)
		}
		columns = append(columns, col)
	}
	return columns, nil
}

func columnOf(t *catalog.Relation, name sql.Name) (int, error) {
	return rowsOf(t).find(&sql.Column{Pos: name.Pos, Name: name})
}

// defaultOf returns the value of a table's column in a row that gives none.
func defaultOf(b *queryBinder, t *catalog.Relation, col int) (*scalar.Expr, error) {
	if col >= len(t.Defaults) || t.Defaults[col] == nil {
		return scalar.Constant(column.NullOf(t.Schema[col].Type)), nil
	}
	binder := b.binder(rows{})
	binder.Dialect = scalar.SQL
	return binder.BindAs(t.Defaults[col], t.Schema[col].Type)
}
