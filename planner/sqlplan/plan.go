// Package sqlplan plans and runs one-off SQL: select, insert, update, delete and merge.
//
//	syntax - bind -> relation.Plan - sqlrules -> relation.Plan - oneoff -> operators
//
// Binding is here. It resolves names and checks types, with PostgreSQL's rules and errors,
// and needs no rows. The other two steps wait until the snapshots are known.
//
// This package is part of the engine. Programs use the root package, freshet.
package sqlplan

import (
	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/operators/relational"
	"github.com/freshet-sql/freshet/planner/plan/relation"
	"github.com/freshet-sql/freshet/sql"
)

// Relation is a stream, a table or anything else that has rows.
type Relation = relation.Source

// Environment is what the names of a statement mean.
type Environment struct {
	// Relation returns a relation, or the error for an unknown name.
	Relation func(sql.RelationName) (*Relation, error)
	// Files returns the rows of a call of read_csv, read_json or read_parquet. It is nil where files cannot be read.
	Files func(*sql.Call) (*Relation, error)
	// User returns a user's function, or nil. It may be nil.
	User func(name string) *scalar.UserFunction
	// Intercept may bind any expression, with b for its operands, or decline with
	// nil, nil. It adds functions and casts to the library's, and may be nil.
	Intercept func(b *scalar.Binder, e sql.Expr) (*scalar.Expr, error)
	// SetFunctions adds functions that return rows, by sql.FoldCall of their names.
	SetFunctions map[string]SetFunction
	Params       *scalar.Params
	// Unseen are columns that the statement does not know, as they were added after it was written.
	Unseen []catalog.ColumnName
}

// Plan is a checked statement. It runs once, with Query, Insert or Changes.
type Plan struct {
	// Logical is the plan as it is bound. The outputs of a write are the handle of the row to change
	// if it is InEngine, then the new row unless it deletes, then for a merge whether to
	// delete that row, then the columns of Schema.
	Logical *relation.Plan
	// Schema is that of a query's rows or of a returning clause, or else nil. Names may repeat.
	Schema column.Schema
	// Reads lists the relations whose snapshots the statement needs.
	Reads []*Relation
	// Target is the relation that the statement writes to, or nil.
	Target *Relation
	// InEngine is set for update, delete, merge, insert ... on conflict and an insert that returns
	// serial numbers, which the engine runs.
	InEngine bool

	merge     *sql.Merge // if it is one
	deletes   bool
	numbered  []int // the serial columns whose default the statement uses
	level     sql.Level
	exec      relational.Exec
	interrupt scalar.Interrupt
}

// The limits on the size of a statement.
const (
	maxColumns      = 1664
	maxGroupingSets = 4096
	maxJoinedTables = 128
)

// New binds a *sql.Select, *sql.Insert, *sql.Update, *sql.Delete or *sql.Merge. If env.Params
// has no values, their types are inferred and the plan cannot run.
func New(statement sql.Statement, env Environment) (*Plan, error) {
	p := &planner{env: env, flavors: map[int]scalar.Flavor{}, records: map[*scalar.Expr][]output{}}
	bound := &Plan{level: statement.Position().Level()}
	bound.interrupt.Handle = bound.leaveIfInterrupted
	var q relation.Query
	var err error
	if s, isSelect := statement.(*sql.Select); isSelect {
		q, bound.Schema, err = p.selectStatement(s)
	} else {
		q, err = p.writeStatement(statement, bound)
	}
	if err != nil {
		return nil, err
	}
	bound.Logical = &relation.Plan{Query: q, Subqueries: p.subqueries, Columns: p.columns, Reads: p.reads}
	bound.Reads = p.reads
	return bound, nil
}

func (p *planner) selectStatement(s *sql.Select) (relation.Query, column.Schema, error) {
	q, err := p.query(s, nil)
	if err != nil {
		return relation.Query{}, nil, err
	}
	if len(q.outputs) == 0 {
		return relation.Query{}, nil, sql.Errorf(s.Position(), sql.FeatureNotSupported, "the query selects no column")
	}
	q, err = p.typed(q)
	return q.unnamed(), p.schemaOf(q.outputs), err
}
