package planner

import (
	"slices"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/operators"
	"github.com/freshet-sql/freshet/sql"
)

// builder plans one statement.
type builder struct {
	catalog   *catalog.Catalog
	def       *catalog.Definition
	implied   []*catalog.Definition // the streams that "insert into" has defined
	repeated  bool                  // the statement says what is defined already
	names     []string              // to give to unnamed queries
	mentions  []string              // the statement's identifiers, once asked for
	groupings []letGrouping         // of its let columns

	query     *query     // being planned, if any
	partition *partition // that it is in, if any
	once      *OneOff    // nil unless it runs once
	params    *scalar.Params
}

func newBuilder(c *catalog.Catalog, statement sql.Statement) *builder {
	return &builder{catalog: c, def: &catalog.Definition{Text: statement.Text(), Statement: statement}}
}

// add puts a node in the plan, with the inputs on its ports in order, and returns its rows.
// If the node has no Schema they are like those of its first input.
func (b *builder) add(node *operators.Node, inputs ...rows) rows {
	var out rows
	if len(inputs) > 0 {
		out = inputs[0]
	}
	if node.Schema == nil {
		node.Schema = out.schema()
	} else {
		out.fields = fieldsOf(node.Schema, "")
	}
	for _, in := range inputs {
		node.Inputs = append(node.Inputs, operators.Input{From: in.node, Stream: in.stream})
	}
	if b.query != nil {
		node.Query = b.query.label
		b.query.allowSearches(node)
	}
	if b.partition != nil {
		node.Partition = b.partition.node
	}
	b.def.Nodes = append(b.def.Nodes, node)
	out.node = node
	return out
}

// addNamed is add for a node whose columns are the given fields.
func (b *builder) addNamed(node *operators.Node, fields []field, inputs ...rows) rows {
	node.Schema = rows{fields: fields}.schema()
	out := b.add(node, inputs...)
	out.fields = fields
	return out
}

// relation finds what a name stands for, and notes that the statement uses it.
func (b *builder) relation(name sql.RelationName) (*catalog.Relation, error) {
	if name.Inner {
		return b.innerStream(name)
	}
	r, err := b.catalog.Resolve(name)
	if err == nil {
		b.use(r.Definition)
	}
	return r, err
}

func (b *builder) use(d *catalog.Definition) {
	if d != b.def && !slices.Contains(b.def.Uses, d) {
		b.def.Uses = append(b.def.Uses, d)
	}
}

// function finds a user's function or aggregate, and notes that the statement uses it.
func (b *builder) function(name string) *scalar.UserFunction {
	d := b.catalog.FunctionDefinition(name)
	if d == nil {
		return nil
	}
	b.use(d)
	return d.Function
}

// declare makes a relation part of the definition, unless its name is taken. A statement
// that is not a query takes its kind and name from its first relation.
func (b *builder) declare(pos sql.Pos, r *catalog.Relation) error {
	if other := b.catalog.Relation(r.Name); other != nil {
		return sql.Errorf(pos, sql.DuplicateTable, "%s %q already exists, as %s", other.Kind, other.Name, other.Schema).
			WithHint("choose another name, or drop it first")
	}
	if b.def.Kind == "" {
		b.def.Kind, b.def.Name = r.Kind, r.Name
	}
	r.Definition = b.def
	b.def.Relations = append(b.def.Relations, r)
	return nil
}

// repeats reports whether a relation like this one exists. Siddhi lets an app define a
// stream, table or window twice, and the statement then does nothing.
func (b *builder) repeats(name sql.Name, kind catalog.Kind, schema column.Schema, annotations sql.Annotations) bool {
	other := b.catalog.Relation(name.Text)
	if other == nil || other.Kind != kind || !slices.EqualFunc(other.Schema, schema, sameField) {
		return false
	}
	plain := len(annotations) == 0 && kind != catalog.Window
	b.repeated = plain || other.Definition.Statement != nil && sql.Canonical(other.Definition.Statement) == sql.Canonical(b.def.Statement)
	return b.repeated
}

func sameField(a, b column.Field) bool {
	return a.Type == b.Type && sql.Fold(a.Name) == sql.Fold(b.Name)
}

// schemaOf checks the columns of a definition.
func schemaOf(columns []sql.ColumnDef) (column.Schema, error) {
	if len(columns) > maxColumns {
		return nil, tooManyColumns(columns[maxColumns].Name.Pos)
	}
	return scalar.ResolveColumns(columns)
}

func tooManyColumns(pos sql.Pos) error {
	return sql.Errorf(pos, sql.ProgramLimitExceeded, "there are more than %d columns", maxColumns)
}

// warn adds a warning, and returns it so that it can take a hint.
func (b *builder) warn(pos sql.Pos, format string, args ...any) *sql.Error {
	warning := sql.Errorf(pos, sql.Warning, format, args...)
	b.def.Warnings = append(b.def.Warnings, warning)
	return warning
}

func (b *builder) warnOfUnbounded() {
	for _, node := range b.def.Nodes {
		if node.Unbounded != "" && node.Query != nil {
			warning := sql.Errorf(node.Query.Pos, sql.Warning, "the state of %s has no bound: %s", node.Query.Name, node.Unbounded)
			b.def.Unbounded = append(b.def.Unbounded, warning)
		}
	}
}
