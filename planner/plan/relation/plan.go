// Package relation holds the logical plan of a SQL statement: a tree of nodes, each of
// which stands for a bag of rows.
//
// Every column of a statement has an id of its own, and expressions read columns by these ids.
// So a condition means the same wherever a rule moves it. A column that a node reads and none of
// its inputs has is an outer one: it belongs to the row of an enclosing query or of a [Lateral].
//
// A plan is plain data, and never changes once it is made. It is correct as it is bound: a rule only
// makes it cheaper. It does not say how rows are computed, which is the choice of a lowering.
//
// This package is part of the engine. Programs use the root package, freshet.
package relation

import (
	"slices"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/data/chunks"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/operators/relational"
	"github.com/freshet-sql/freshet/operators/table"
	"github.com/freshet-sql/freshet/planner/internal/lists"
	"github.com/freshet-sql/freshet/sql"
)

// Plan is the query of a statement, with all that it refers to.
type Plan struct {
	Query
	Subqueries []*Subquery   // each after those that its own expressions call
	Columns    column.Schema // by id; the names are only for explain
	Reads      []*Source     // what its scans read, each once
}

// Query is a node, and the columns that are wanted of it in their order. They may repeat.
type Query struct {
	Root    Node
	Outputs []int
}

// Subquery is a query within an expression, which calls it as the scalar.Provided function Name.
type Subquery struct {
	Query
	Name string
	Kind relational.SubqueryKind
	// Params are the outer columns that take the first arguments of the call. Any further
	// arguments are the row that relational.Contains looks for.
	Params []int
	Pos    sql.Pos
}

// Source is a stream, a table or anything else that has rows.
type Source struct {
	// Name tells the source from all others, as in "Trades" and "freshet.queries".
	Name     string
	Schema   column.Schema
	Key      []int // the primary key
	Unique   []table.Unique
	Indexes  [][]int
	Defaults []sql.Expr // by column; it may be short
	Serials  []table.Serial
	// SystemColumns is how many columns at the end of Schema can be named but are not part of *.
	SystemColumns int
	Appends       bool // no row of it is ever changed or taken back
	// Query is that of a plain view, which is bound in its place, and so is never scanned.
	Query  *sql.Select
	Unseen []catalog.ColumnName // by Query
}

// Snapshots has the rows of each source in Plan.Reads, all from one point. They must not change.
type Snapshots []chunks.Rows

// Of returns the rows that a scan reads, or none if s is nil.
func (s Snapshots) Of(scan *Scan) chunks.Rows {
	if s == nil {
		return chunks.List(nil)
	}
	return s[scan.Snapshot]
}

// Count returns the number of rows that a scan reads.
func (s Snapshots) Count(scan *Scan) int { return s.Of(scan).Len() }

// CalledBy returns the subquery that e is a call of, or nil.
func (p *Plan) CalledBy(e *scalar.Expr) *Subquery {
	name, _ := e.AsCall()
	i := slices.IndexFunc(p.Subqueries, func(sub *Subquery) bool { return sub.Name == name })
	if i < 0 {
		return nil
	}
	return p.Subqueries[i]
}

// WithRoots returns a plan in which the query and each subquery have the root that replace gives them.
func (p *Plan) WithRoots(replace func(Query) Node) *Plan {
	rewritten := *p
	rewritten.Root = replace(p.Query)
	rewritten.Subqueries = lists.Map(p.Subqueries, func(old *Subquery) *Subquery {
		sub := *old
		sub.Root = replace(old.Query)
		return &sub
	})
	return &rewritten
}

// Rewrite returns a plan with what replace makes of each node, from the leaves up.
// replace is given a node whose inputs are already the new ones, and each Shared only once.
func (p *Plan) Rewrite(replace func(Node) Node) *Plan {
	done := map[*Shared]Node{}
	var rewrite func(Node) Node
	rewrite = func(n Node) Node {
		shared, isShared := n.(*Shared)
		if isShared && done[shared] != nil {
			return done[shared]
		}
		n = replace(WithInputs(n, lists.Map(n.Inputs(), rewrite)...))
		if isShared {
			done[shared] = n
		}
		return n
	}
	return p.WithRoots(func(q Query) Node { return rewrite(q.Root) })
}

// Walk visits each node before its inputs. It visits a Shared for each of its readers, but what is below it only once.
func (p *Plan) Walk(visit func(Node)) {
	seen := map[*Shared]bool{}
	var walk func(Node)
	walk = func(n Node) {
		visit(n)
		if shared, isShared := n.(*Shared); isShared {
			if seen[shared] {
				return
			}
			seen[shared] = true
		}
		for _, input := range n.Inputs() {
			walk(input)
		}
	}
	walk(p.Root)
	for _, sub := range p.Subqueries {
		walk(sub.Root)
	}
}
