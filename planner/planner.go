// Package planner turns streaming statements into typed graphs of operators.
//
// Planning checks every name and type, and changes nothing: its result is a
// definition for the catalog, whose nodes the engine then runs. Expressions are
// computed by projections and filters, so operators with state work on plain columns.
//
// This package is part of the engine. Programs use the root package, freshet.
package planner

import (
	"slices"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/internal/data/state"
	"github.com/freshet-sql/freshet/operators"
	"github.com/freshet-sql/freshet/operators/row"
	"github.com/freshet-sql/freshet/sql"
)

// The limits of a catalog.
const (
	maxDefinitions = 10_000
	maxColumns     = 1600
)

// Define plans a definition, a partition or a query with a target. It returns the streams
// that the statement defines by inserting into them, and last its own definition. If it only
// repeats a definition it returns none. names are those of Definition.QueryNames, or nil.
func Define(c *catalog.Catalog, statement sql.Statement, names []string) ([]*catalog.Definition, error) {
	if builtIn := slices.IndexFunc(c.Definitions(), isUsers); builtIn >= 0 && len(c.Definitions())-builtIn >= maxDefinitions {
		return nil, sql.Errorf(statement.Position(), sql.ProgramLimitExceeded, "there are already %d definitions", maxDefinitions).
			WithHint("drop those that are no longer needed")
	}
	if _, err := SnapshotOf(statement); err != nil {
		return nil, err
	}
	b := newBuilder(c, statement)
	b.names = names
	if err := b.define(statement); err != nil || b.repeated {
		return nil, err
	}
	if err := b.refuseCycle(); err != nil {
		return nil, err
	}
	b.warnOfUnbounded()
	for _, d := range append(b.implied, b.def) {
		var ids state.Names
		for _, node := range d.Nodes {
			node.ID = ids.Unique(node.Name)
		}
	}
	b.place()
	return append(b.implied, b.def), nil
}

// isUsers tells the definitions of users from the built-in ones, which come first.
func isUsers(d *catalog.Definition) bool { return d.Text != "" }

func (b *builder) define(statement sql.Statement) error {
	switch s := statement.(type) {
	case *sql.App:
		return b.defineApp(s)
	case *sql.DefineStream:
		return b.defineStream(s)
	case *sql.DefineTable:
		return b.defineTable(s)
	case *sql.DefineWindow:
		return b.defineWindow(s)
	case *sql.DefineTrigger:
		return b.defineTrigger(s)
	case *sql.DefineFunction:
		return b.defineFunction(s)
	case *sql.DefineAggregation:
		return b.defineAggregation(s)
	case *sql.Partition:
		return b.definePartition(s)
	case *sql.StreamQuery:
		return b.defineQuery(s)
	}
	return sql.Errorf(statement.Position(), sql.FeatureNotSupported, "this statement defines nothing")
}

// RunsOnce reports whether a streaming query runs once instead of being defined:
// either it returns rows, or it is one of Siddhi's on-demand changes, which have no input.
func RunsOnce(q *sql.StreamQuery) bool { return ReturnsRows(q) || q.Input == nil }

// ReturnsRows reports whether a streaming query has no target, and so returns its rows.
func ReturnsRows(q *sql.StreamQuery) bool {
	return q.Output == nil && (q.Section == nil || q.Section.Name.Text == "" || q.Items != nil)
}

// OneOff is the plan of a query that runs once.
type OneOff struct {
	// Definition has the nodes. Those of its Inputs have no inputs of their own, and
	// are to be given the rows that their relations hold.
	Definition *catalog.Definition
	Start      *operators.Node // if not nil, it is to be given one row without columns
	Result     *operators.Node // whose rows are returned; nil for a change
	Schema     column.Schema
}

// Once plans a query for which RunsOnce holds.
func Once(c *catalog.Catalog, q *sql.StreamQuery, params *scalar.Params) (*OneOff, error) {
	b := newBuilder(c, q)
	b.once, b.params = &OneOff{Definition: b.def}, params
	if err := b.defineQuery(q); err != nil {
		return nil, err
	}
	b.place()
	return b.once, nil
}

// start returns the single row without columns that sets an on-demand query going.
func (b *builder) start() rows {
	r := b.add(&operators.Node{Name: "start", Spec: row.Pass{}})
	b.once.Start = r.node
	return r
}
