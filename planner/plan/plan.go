// Package plan holds the logical plan of a statement: what binding makes, what rules
// rewrite and what lowering turns into operators.
//
// A plan is plain data. It has no function value in it, so it can be printed and compared.
// It is correct as it is bound: a rule only makes it cheaper, or finds out something about it.
//
// This package is part of the engine. Programs use the root package, freshet.
package plan

import (
	"slices"
	"strings"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/operators"
	"github.com/freshet-sql/freshet/operators/probe"
	"github.com/freshet-sql/freshet/operators/row"
)

// Plan is the graph of one streaming definition, or of a streaming query that runs once.
type Plan struct {
	// Definition says what the statement defines and uses. Lowering adds its nodes.
	Definition *catalog.Definition
	// Nodes has each node after its inputs and its partition. Where two take the same
	// rows, the earlier one gets each row first.
	Nodes []*Node

	Once   bool  // it runs over retained rows, and is not connected to its streams
	Start  *Node // of a query that runs once without an input: it is given one row without columns
	Result *Node // of a query that runs once and returns rows

	HasSnapshot bool // its state goes to the file of a @snapshot
	Locality    Locality
	// Bound is nil unless the plan runs on event time. It then has, by node, the columns that follow the watermark.
	Bound map[*Node][]int
}

// Locality says whether each shard can run a plan over its own keys. The zero value says that it cannot.
type Locality struct {
	Local  bool
	Reason string // why not, if the plan reads a sharded stream
	// Keys has, for each target of a local plan, the column that gets the shard key, or catalog.NoKey.
	Keys map[*catalog.Relation]int
}

// Node is one step of a plan.
type Node struct {
	// Op says what the step does. Its expressions read the columns of its input by their places.
	Op     operators.Spec
	Inputs []Input // by port
	Schema column.Schema

	Name   string // such as "asof join"
	Detail string // its arguments as they were written
	// Meaning is what the node's state stands for, such as "aggregate by (sym)". It leaves
	// out all that may change while the state stays valid. If it is empty, Name serves.
	Meaning string
	// Side tells the two inputs of a join apart, on the nodes that read them.
	Side string

	Query     *operators.Query // nil for a stream or a table
	Partition *Node            // that it runs under

	Defines *catalog.Relation   // whose rows it holds or hands on
	Source  *catalog.Relation   // outside the plan, whose rows it takes
	Target  *catalog.Relation   // the stream or named window that gets its rows
	Reads   []*catalog.Relation // that it looks rows up in
	Writes  *catalog.Relation   // the table that it changes

	Lookups  []Lookup // that Op makes: one for each side of a Siddhi join, or one in the table that it changes
	Searches []Search // that its expressions may make

	// Retracts is set on a window, and on what reads or joins one, if rows are taken back.
	Retracts bool
	// Groups has a key for each state that the node keeps by group: the input columns that the key names.
	Groups [][]Origin
	// Copies gives the origin of each column, where Op does not show it.
	Copies []Origin
	// Named lists the columns that later clauses name, in ascending order. It is nil if they may read any.
	Named []int
	// Keyable lists, on a node with a Target, the columns that may become its shard key.
	Keyable []int
	// Unbounded says what makes the state grow without limit, if anything does.
	Unbounded string
}

// Input is where a port's rows come from.
type Input struct {
	From   *Node
	Stream string // that the rows stem from
}

// Origin is a column of one of a node's inputs.
type Origin struct{ Port, Column int }

// Computed is the origin of a column that is no copy.
var Computed = Origin{Port: -1}

// Lookup finds the held rows that meet a condition together with a probing row.
// As it is bound it scans them all, and a rule chooses an index.
type Lookup struct {
	probe.Lookup
	In     *catalog.Relation // nil for a window of the join itself
	Label  string            // what is searched, or "" if no row ever probes it
	Method string            // such as "by index (sym)"

	// Computed are expressions over the held row, whose values are in its last columns.
	Computed []*scalar.Expr
	// Span has the unit and the bounds in which an aggregation is read, over the probing row.
	Span []*scalar.Expr
}

// ColumnOf returns the held column that has the value of an expression over the held row.
func (l Lookup) ColumnOf(e *scalar.Expr) (int, bool) {
	i := slices.IndexFunc(l.Computed, func(c *scalar.Expr) bool { return scalar.Equal(c, e) })
	if i >= 0 {
		return len(l.Held) - len(l.Computed) + i, true
	}
	return e.AsColumn()
}

// Search is a condition of the form (...) in T. Expressions call it as a function.
type Search struct {
	Function string
	Lookup
}

// Input returns the node on the first port.
func (n *Node) Input() *Node { return n.Inputs[0].From }

// MakeProjection has a node with an input and a schema compute its columns from those of the input.
func (n *Node) MakeProjection(values row.Project) {
	details := make([]string, len(values))
	for i, value := range values {
		details[i] = value.Describe(n.Input().Schema)
		if details[i] != n.Schema[i].Name {
			details[i] += " as " + n.Schema[i].Name
		}
	}
	n.Op = values
	n.Name = "project"
	n.Detail = strings.Join(details, ", ")
	n.Meaning = ""
}
