// Package sqlplan binds and plans one-off SQL: select, insert, update and delete.
//
// Binding gives every column of a statement a number of its own and makes a tree
// of nodes. When the snapshots are known, one pass from the top turns that tree
// into operators: each node is told which columns are needed and which conditions
// its rows must meet, and hands on what it can. Names, types and errors are
// PostgreSQL's.
//
// This package is part of the engine. Programs use the root package, freshet.
package sqlplan

import (
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/operators/relational"
	"github.com/freshet-sql/freshet/operators/table"
	"github.com/freshet-sql/freshet/sql"
)

// Relation is a stream, a table or anything else that has rows.
type Relation struct {
	// Name tells the relation from all others, as in "Trades" and "freshet.queries".
	Name     string
	Schema   column.Schema
	Key      []int // the primary key
	Indexes  [][]int
	Defaults []sql.Expr // by column; it may be short
	Serials  []table.Serial
	// SystemColumns is how many columns at the end of Schema can be named but are not part of *.
	SystemColumns int
}

// Environment is what the names of a statement mean.
type Environment struct {
	// Relation returns a relation, or the error for an unknown name.
	Relation func(sql.RelationName) (*Relation, error)
	// User returns a user's function, or nil. It may be nil.
	User func(name string) *scalar.UserFunction
	// Intercept may bind any expression, with b for its operands, or decline with
	// nil, nil. It adds functions and casts to the library's, and may be nil.
	Intercept func(b *scalar.Binder, e sql.Expr) (*scalar.Expr, error)
	// SetFunctions adds functions that return rows, by sql.FoldCall of their names.
	SetFunctions map[string]SetFunction
	Params       *scalar.Params
}

// SetFunction checks a call of a function that returns rows.
type SetFunction func(b *scalar.Binder, call *sql.Call, args []*scalar.Expr) (*SetCall, error)

// SetCall is a checked call of a SetFunction.
type SetCall struct {
	Args []*scalar.Expr // converted as Start needs them
	// Columns are those of the rows. A single one may have no name.
	Columns column.Schema
	Start   relational.StartRows
}

// Plan is a checked statement. It runs once, with Query, Insert or Changes.
type Plan struct {
	// Schema is that of a query's rows or of a returning clause, or else nil. Names may repeat.
	Schema column.Schema
	// Reads lists the relations whose snapshots the statement needs.
	Reads []*Relation
	// Target is the relation that the statement writes to, or nil.
	Target *Relation
	// InEngine is set for update, delete, insert ... on conflict and an insert that returns
	// serial numbers, which the engine runs.
	InEngine bool

	planner *planner
	common  *scope // the with clause of an update or delete, or nil
	node    node
	// A write's columns are the handle of the row to change if it is InEngine, then
	// the new row unless it deletes, then those of Schema.
	columns []int
	deletes bool

	numbered         []int // the serial columns whose default the statement uses
	leavesNumbering  bool  // it sends nulls in them, for the table to number
	overridesSerials bool
}

// DefaultMaxBytes is the memory that a query may hold, unless its Input says otherwise.
const DefaultMaxBytes = 1 << 30

// Input is what a plan runs on.
type Input struct {
	// Snapshots has the rows of each relation in Plan.Reads, all from one point. They must not change.
	Snapshots [][]*column.Batch
	Env       *scalar.Env
	MaxBytes  int
}

// The limits on the size of a statement.
const (
	maxColumns      = 1664
	maxGroupingSets = 4096
	maxJoinedTables = 128
)

// New plans a *sql.Select, *sql.Insert, *sql.Update or *sql.Delete. If env.Params
// has no values, their types are inferred and the plan cannot run.
func New(statement sql.Statement, env Environment) (*Plan, error) {
	plan := &Plan{planner: &planner{env: env, flavors: map[int]scalar.Flavor{}, records: map[*scalar.Expr][]output{}}}
	var err error
	switch s := statement.(type) {
	case *sql.Select:
		err = plan.planSelect(s)
	case *sql.Insert:
		err = plan.planInsert(s)
	case *sql.Update:
		err = plan.planUpdate(s)
	case *sql.Delete:
		err = plan.planDelete(s)
	default:
		err = sql.Errorf(statement.Position(), sql.FeatureNotSupported, "expected select, insert, update or delete")
	}
	if err != nil {
		return nil, err
	}
	plan.Reads = plan.planner.reads
	return plan, nil
}

func (p *Plan) planSelect(s *sql.Select) error {
	q, err := p.planner.query(s, nil)
	if err != nil {
		return err
	}
	if len(q.outputs) == 0 {
		return sql.Errorf(s.Position(), sql.FeatureNotSupported, "the query selects no column")
	}
	return p.yield(q)
}

// yield makes the outputs of q the result.
func (p *Plan) yield(q query) error {
	q, err := p.planner.typed(q)
	p.node, p.columns, p.Schema = q.node, append(p.columns, idsOf(q.outputs)...), p.planner.schemaOf(q.outputs)
	return err
}

// planner holds what the parts of one statement share.
type planner struct {
	env        Environment
	columns    column.Schema // by id; the names are for explain
	flavors    map[int]scalar.Flavor
	reads      []*Relation
	records    map[*scalar.Expr][]output
	subqueries []*subquery
	exec       relational.Exec
}

func (p *planner) newColumn(name string, t column.Type) int {
	p.columns = append(p.columns, column.Field{Name: name, Type: t})
	return len(p.columns) - 1
}

func (p *planner) newOutputs(schema column.Schema) []output {
	return mapped(schema, func(f column.Field) output { return output{name: f.Name, id: p.newColumn(f.Name, f.Type)} })
}

func (p *planner) schemaOf(outputs []output) column.Schema {
	return mapped(outputs, func(o output) column.Field { return column.Field{Name: o.name, Type: p.columns[o.id].Type} })
}

func (p *planner) read(id int) *scalar.Expr {
	return scalar.Column(id, p.columns[id].Type).WithFlavor(p.flavors[id])
}

// columnLike returns a new column that can hold value.
func (p *planner) columnLike(value *scalar.Expr, name string) int {
	id := p.newColumn(name, value.Type)
	p.flavors[id] = value.Flavor()
	return id
}

// columnFor returns the column that value is, or else a new one, which it adds to computed.
func (p *planner) columnFor(value *scalar.Expr, name string, computed map[int]*scalar.Expr) int {
	id, bare := value.AsColumn()
	if !bare {
		id = p.columnLike(value, name)
		computed[id] = value
	}
	return id
}
