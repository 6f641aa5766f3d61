package sqlplan

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/planner/internal/lists"
	"github.com/freshet-sql/freshet/planner/plan/relation"
	"github.com/freshet-sql/freshet/sql"
)

// planner holds what the parts of one statement share while it is bound.
type planner struct {
	env     Environment
	columns column.Schema         // by id; the names are for explain
	flavors map[int]scalar.Flavor // by id
	// records has the fields of each value that is a row as a JSON object, so that (x).name keeps its type.
	records    map[*scalar.Expr][]output
	reads      []*Relation
	subqueries []*relation.Subquery
	shared     int // how many relation.Shared there are
	viewReads  int // how many times a plain view has been bound
}

// output is a column under a name.
type output struct {
	name string
	id   int
	// literal is the value, if it reads no column: a quoted one can still take any type.
	literal *scalar.Expr
	fields  []output // of a record
}

func idsOf(outputs []output) []int { return lists.Map(outputs, func(o output) int { return o.id }) }

func namesOf(outputs []output) []string {
	return lists.Map(outputs, func(o output) string { return o.name })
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
	node    relation.Node
	outputs []output
}

func (q query) unnamed() relation.Query {
	return relation.Query{Root: q.node, Outputs: idsOf(q.outputs)}
}

// computed has the values of new columns by their ids, until a relation.Extend is made of them.
type computed = map[int]*scalar.Expr

func oneRow() relation.Node { return relation.New(&relation.OneRow{}) }

func (p *planner) newColumn(name string, t column.Type) int {
	p.columns = append(p.columns, column.Field{Name: name, Type: t})
	return len(p.columns) - 1
}

func (p *planner) newOutputs(schema column.Schema) []output {
	outputs := make([]output, len(schema))
	for i, field := range schema {
		outputs[i] = output{name: field.Name, id: p.newColumn(field.Name, field.Type)}
	}
	return outputs
}

// outputsLike returns new columns that can hold the values of some outputs, under their names.
func (p *planner) outputsLike(outputs []output) []output {
	return lists.Map(outputs, func(o output) output { return output{name: o.name, id: p.columnLike(p.read(o.id), o.name)} })
}

// columnLike returns a new column that can hold value.
func (p *planner) columnLike(value *scalar.Expr, name string) int {
	id := p.newColumn(name, value.Type)
	if value.Flavor() != scalar.Plain {
		p.flavors[id] = value.Flavor()
	}
	return id
}

// columnFor returns the column of n that value is, or else a new one, which it adds to more.
func (p *planner) columnFor(value *scalar.Expr, name string, n relation.Node, more computed) int {
	id, bare := value.AsColumn()
	if bare && n.Columns().Has(id) {
		return id
	}
	id = p.columnLike(value, name)
	more[id] = value
	return id
}

func (p *planner) schemaOf(outputs []output) column.Schema {
	return lists.Map(outputs, func(o output) column.Field { return column.Field{Name: o.name, Type: p.columns[o.id].Type} })
}

func (p *planner) read(id int) *scalar.Expr {
	return scalar.Column(id, p.columns[id].Type).WithFlavor(p.flavors[id])
}

func (p *planner) readAt(id int, pos sql.Pos) *scalar.Expr {
	e := p.read(id)
	e.Pos = pos
	return e
}

func (p *planner) readOutput(o output, pos sql.Pos) *scalar.Expr {
	e := p.readAt(o.id, pos)
	if o.fields != nil {
		p.records[e] = o.fields
	}
	return e
}

// convertible returns an output's value in the form that converts to most types.
func (p *planner) convertible(o output, pos sql.Pos) *scalar.Expr {
	if o.literal != nil {
		return o.literal
	}
	return p.readAt(o.id, pos)
}

// converted returns q with the given values in place of its outputs.
func (p *planner) converted(q query, values []*scalar.Expr) query {
	more := computed{}
	outputs := make([]output, len(values))
	for i, value := range values {
		name := q.outputs[i].name
		outputs[i] = output{name: name, id: p.columnFor(value, name, q.node, more)}
	}
	return query{relation.Extended(q.node, more), outputs}
}

// assigned converts the outputs of q to the types of schema.
func (p *planner) assigned(q query, schema column.Schema, pos sql.Pos) (query, error) {
	values := lists.Map(idsOf(q.outputs), p.read)
	for i, o := range q.outputs {
		if values[i].Type == schema[i].Type && o.literal == nil {
			continue
		}
		value, err := p.typeRules().Assign(p.convertible(o, pos), schema[i].Type)
		if err != nil {
			return query{}, err
		}
		values[i] = value
	}
	return p.converted(q, values), nil
}

// typed makes a string of each output that is a bare null or parameter.
func (p *planner) typed(q query) (query, error) {
	schema := p.schemaOf(q.outputs)
	for i := range schema {
		if schema[i].Type == column.Unknown {
			schema[i].Type = column.String
		}
	}
	return p.assigned(q, schema, sql.Pos{})
}

// typeRules returns a binder for converting values that are already bound.
func (p *planner) typeRules() *scalar.Binder {
	return &scalar.Binder{Dialect: scalar.SQL, User: p.env.User, Params: p.env.Params}
}

// into returns n with its values as the given columns, which another node may have too.
func into(n relation.Node, columns []output, values []*scalar.Expr) relation.Node {
	more := computed{}
	for i, o := range columns {
		more[o.id] = values[i]
	}
	return relation.Extended(n, more)
}

func placeOf(list []*scalar.Expr, e *scalar.Expr) int {
	return slices.IndexFunc(list, func(other *scalar.Expr) bool { return scalar.Equal(e, other) })
}
