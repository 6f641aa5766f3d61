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
	"context"

	"github.com/freshet-sql/freshet/internal/column"
	"github.com/freshet-sql/freshet/internal/scalar"
	"github.com/freshet-sql/freshet/operators/relational"
	"github.com/freshet-sql/freshet/sql"
)

// Relation is a stream, a table or anything else that has rows.
type Relation struct {
	// Name tells the relation from all others, as in "Trades" and "freshet.queries".
	Name   string
	Schema column.Schema
	Key    []int // the primary key
	// NotNull and Defaults go by column, and may be short.
	NotNull  []bool
	Defaults []sql.Expr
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

// Plan is a checked statement. It runs once, with Query, Insert or Apply.
type Plan struct {
	// Schema is that of a query's rows or of a returning clause, or else nil. Names may repeat.
	Schema column.Schema
	// Reads lists the relations whose snapshots the statement needs.
	Reads []*Relation
	// Target is the relation that the statement writes to, or nil.
	Target *Relation
	// InEngine is set for update, delete and insert ... on conflict, which the engine runs.
	InEngine bool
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

// New plans a *sql.Select, *sql.Insert, *sql.Update or *sql.Delete. If env.Params
// has no values, their types are inferred and the plan cannot run.
func New(statement sql.Statement, env Environment) (*Plan, error) {
	return nil, sql.Errorf(statement.Position(), sql.FeatureNotSupported, "this statement cannot be planned")
}

// Query starts a select.
func (p *Plan) Query(in Input) *Rows { return &Rows{} }

// Insert returns the rows that a plain insert adds to Target, in its schema, and
// those of its returning clause, if it has one. The caller owns both.
func (p *Plan) Insert(ctx context.Context, in Input) (rows, returned *column.Batch, err error) {
	return nil, nil, ctx.Err()
}

// Explain describes the operators, one a line, without running them.
func (p *Plan) Explain(in Input) (string, error) { return "", nil }

// Rows is a running query. It works only during Next, and must be closed.
type Rows struct{}

// Next returns some rows, which are valid until the next call, or nil at the end.
// If ctx ends, so does the query: with its cause if that is a *sql.Error, else with 57014.
func (r *Rows) Next(ctx context.Context) (*column.Batch, error) { return nil, ctx.Err() }

// Close ends the query. It may be called more than once.
func (r *Rows) Close() {}
