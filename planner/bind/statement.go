// Package bind checks the names and types of a streaming statement, and makes its logical plan.
//
// Binding changes nothing: it reads a catalog and returns a plan. Expressions are computed by
// projections and filters, so the steps that keep state work on plain columns. A file is named after
// the clause or definition that it binds, and a part of a large one adds a word: join.go, join_window.go.
//
// This package is part of the engine. Programs use the root package, freshet.
package bind

import (
	"slices"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/decimal"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/planner/plan"
	"github.com/freshet-sql/freshet/sql"
)

// maxColumns bounds the columns of a relation or of a query's rows.
const maxColumns = 1600

// Statement is a statement that has been bound.
type Statement struct {
	Plan *plan.Plan
	// Implied are the streams that the statement defines by inserting into them.
	Implied []*catalog.Definition
}

// Definition binds a definition, a partition or a query with a target. It returns nil if the statement
// only repeats a definition. names are those of Definition.QueryNames, or nil.
func Definition(c *catalog.Catalog, statement sql.Statement, names []string, lineage catalog.Lineage) (*Statement, error) {
	snapshot, err := SnapshotOf(statement)
	if err != nil {
		return nil, err
	}
	b := newStatementBinder(c, statement)
	b.names = names
	b.def.Lineage = lineage
	b.plan.HasSnapshot = snapshot != nil
	expanded, err := b.expandMacros(statement)
	if err != nil {
		return nil, err
	}
	err = define(&queryBinder{statementBinder: b}, expanded)
	if err != nil || b.repeated {
		return nil, err
	}
	return &Statement{Plan: b.plan, Implied: b.implied}, nil
}

// Once binds a query for which RunsOnce holds.
func Once(c *catalog.Catalog, q *sql.StreamQuery, params *scalar.Params) (*plan.Plan, error) {
	b := newStatementBinder(c, q)
	b.params = params
	b.plan.Once = true
	expanded, err := b.expandMacros(q)
	if err != nil {
		return nil, err
	}
	return b.plan, defineQuery(b, expanded.(*sql.StreamQuery))
}

func define(b *queryBinder, statement sql.Statement) error {
	switch s := statement.(type) {
	case *sql.App:
		return defineApp(b, s)
	case *sql.DefineStream:
		return defineStream(b, s)
	case *sql.DefineTable:
		return defineTable(b, s)
	case *sql.DefineWindow:
		return defineWindow(b, s)
	case *sql.DefineTrigger:
		return defineTrigger(b, s)
	case *sql.DefineFunction:
		return defineFunction(b, s)
	case *sql.DefineAggregation:
		return defineAggregation(b, s)
	case *sql.Partition:
		return definePartition(b, s)
	case *sql.StreamQuery:
		return defineQuery(b.statementBinder, s)
	}
	return sql.Errorf(statement.Position(), sql.FeatureNotSupported, "this statement defines nothing")
}

// statementBinder holds what the queries of one statement share: the names that they can
// use, and the plan so far. def lists every other definition that a bound name has led to.
type statementBinder struct {
	catalog *catalog.Catalog // with the implied streams
	params  *scalar.Params
	names   []string // still to be given to its queries

	def       *catalog.Definition
	plan      *plan.Plan
	implied   []*catalog.Definition
	repeated  bool            // the statement says what is defined already
	partition *partitionBlock // once the keys of one have been bound

	mentions []string // the statement's identifiers, once asked for
}

func newStatementBinder(c *catalog.Catalog, statement sql.Statement) *statementBinder {
	def := &catalog.Definition{Text: statement.Text(), Statement: statement}
	return &statementBinder{catalog: c, def: def, plan: &plan.Plan{Definition: def}}
}

// relation finds what a name stands for, and notes that the statement uses it.
func (b *statementBinder) relation(name sql.RelationName) (*catalog.Relation, error) {
	if name.Inner {
		return b.innerStream(name)
	}
	r, err := b.catalog.Resolve(name)
	if err == nil {
		b.use(r.Definition)
	}
	return r, err
}

func (b *statementBinder) use(d *catalog.Definition) {
	if d != b.def && !slices.Contains(b.def.Uses, d) {
		b.def.Uses = append(b.def.Uses, d)
	}
}

// function finds a user's function or aggregate, and notes that the statement uses it.
func (b *statementBinder) function(name string) *scalar.UserFunction {
	d := b.catalog.FunctionDefinition(name)
	if d == nil {
		return nil
	}
	b.use(d)
	return d.Function
}

// declare makes a relation part of the definition, with the node that has its rows, unless its
// name is taken. A statement that is not a query takes its kind and name from its first relation.
func (b *statementBinder) declare(pos sql.Pos, r *catalog.Relation, node *plan.Node) error {
	node.Defines = r
	return b.claim(pos, r)
}

// claim is declare for a relation that has no node in the plan.
func (b *statementBinder) claim(pos sql.Pos, r *catalog.Relation) error {
	if other := b.catalog.Relation(r.Name); other != nil {
		return sql.Errorf(pos, sql.DuplicateTable, "%s %q already exists, as %s", other.Kind, other.Name, other.Schema).
			WithHint("choose another name, or drop it first")
	}
	if b.def.Kind == "" {
		b.def.Kind = r.Kind
		b.def.Name = r.Name
	}
	r.Definition = b.def
	b.def.Relations = append(b.def.Relations, r)
	return nil
}

// repeats reports whether a relation like this one exists. Siddhi lets an app define a
// stream, table or window twice, and the statement then does nothing.
func (b *statementBinder) repeats(name sql.Name, kind catalog.Kind, schema column.Schema, annotations sql.Annotations) bool {
	other := b.catalog.Relation(name.Text)
	if other == nil || other.Kind != kind {
		return false
	}
	sameColumns := slices.EqualFunc(other.Schema, schema, sameField)
	if !sameColumns && other.Definition.Level() == b.def.Level() { // at another level, the same text may give other types
		return false
	}
	plain := sameColumns && len(annotations) == 0 && kind != catalog.Window
	b.repeated = plain || other.Definition.Statement != nil && sql.Canonical(other.Definition.Statement) == sql.Canonical(b.def.Statement)
	return b.repeated
}

func sameField(a, b column.Field) bool {
	return a.Type == b.Type && sql.Fold(a.Name) == sql.Fold(b.Name)
}

// schemaOf checks the columns of a definition.
func (b *statementBinder) schemaOf(columns []sql.ColumnDef) (column.Schema, error) {
	if len(columns) > maxColumns {
		return nil, tooManyColumns(columns[maxColumns].Name.Pos)
	}
	schema, err := scalar.ResolveColumns(columns)
	if err != nil {
		return nil, err
	}
	for i, c := range columns {
		if schema[i].Type.Elem() == column.Double && c.Type.IsRefined() && c.Name.Pos.Level() >= sql.Level2 {
			b.warn(c.Name.Pos, "column %s is a double and not exact: a decimal has at most %d digits, and no more places than digits",
				c.Name.Text, decimal.MaxDigits)
		}
	}
	return schema, nil
}

func tooManyColumns(pos sql.Pos) error {
	return sql.Errorf(pos, sql.ProgramLimitExceeded, "there are more than %d columns", maxColumns)
}

// warn adds a warning, and returns it so that it can take a hint.
func (b *statementBinder) warn(pos sql.Pos, format string, args ...any) *sql.Error {
	warning := sql.Errorf(pos, sql.Warning, format, args...)
	b.def.Warnings = append(b.def.Warnings, warning)
	return warning
}
