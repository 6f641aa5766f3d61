// Package let computes the let clause, and holds merge and output partitions.
//
// A [Plan] is a graph of small steps, each of which adds a column to the rows. A batch goes this way:
//
//  1. The early steps compute the columns that need no state.
//  2. Rows that are late or have failed are rejected, and the others are admitted.
//  3. The steps of level 0 run. For each over clause an assigner gives every row its window, and
//     functions keep their state by the window's slot.
//  4. If some function needs a whole window, rows wait in a buffer, in order of arrival, until their
//     windows have closed. Then the steps of level 1 run, and so on.
//
// A window function takes its values before the buffer and gives its results after it, so rows are kept
// once, whatever their windows. There is a further level only where one such result feeds another window.
//
// Steps take whole batches, except where a result feeds back into the next row: in
// scan, in an until that reads its own window, and in a data structure. Those form a loop.
//
// This package is part of the engine. Programs use the root package, freshet.
package let

import (
	"math"
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/sql"
)

// MaxWaiting is how many rows a query holds back, unless it sets a limit of its own.
const MaxWaiting = 20_000_000

// byClock is the Time of a Plan that has no time column.
const byClock = -1

// Plan describes the columns of one query. Its expressions read the columns of the
// input, and those that its methods return.
type Plan struct {
	Time     int   // a column of the input, or byClock
	From, To int64 // rows outside these microseconds are skipped
	Slice    int64 // all state is dropped at this distance from From, and again; 0 is never
	Purge    int64 // how long a group may be idle, or 0
	Waiting  int   // the limit on rows that wait
	// Owner names the let column that the next steps are for, in messages.
	Owner string

	input     column.Schema
	columns   column.Schema  // the input's, the time, and what the nodes add; named by their meaning
	producers []*node        // by column; nil for the input and the time
	computed  []*scalar.Expr // by column, for those that are expressions
	nodes     []*node
	groupings []*Grouping
	draws     bool // an aggregate draws at random

	// Finish sets these.
	early   stage // what needs no state, and comes before rows are admitted
	levels  []stage
	outputs []int
}

// node is a step in the plan. It refers only to nodes that run before it.
type node struct {
	op       operation
	owner    string // the let column that it was made for
	grouping int    // whose windows it works on, unless it only computes an expression
	meaning  string // of its state; empty if it has none
	id       string // of its state: the meaning, made unique within the grouping

	reads, writes []int
	after         []*node   // that it needs, beside those whose columns it reads
	pure          bool      // it has no state, and reads only columns that have none
	waits         *Grouping // whose window must have closed before it runs
	loopStart     *node     // from where steps have to run row by row, up to this one
	fixed         bool      // it runs as early as it can
	level         int
}

// operation is what a node does, as plain data.
type operation interface {
	// start returns the running form of node n. The nodes that n needs have been started.
	start(o *operator, n *node) (step, error)
}

// step adds cells to its columns for the rows [from, to) of a frame.
type step interface {
	run(f *frame, from, to int)
}

// NewPlan returns a plan without columns, which takes all rows and goes by the clock.
func NewPlan(input column.Schema) *Plan {
	p := &Plan{Time: byClock, From: math.MinInt64, To: math.MaxInt64, Waiting: MaxWaiting, input: input}
	for _, field := range input {
		p.newColumn(sql.Fold(field.Name), field.Type, nil)
	}
	p.newColumn("row time", column.Timestamp, nil)
	return p
}

// timeColumn is the column that has each row's time, counted in the Unit.
func (p *Plan) timeColumn() int { return len(p.input) }

// Unit is what event times count while the plan runs: microseconds, unless the input's are finer.
func (p *Plan) Unit() column.Unit {
	if p.Time != byClock && p.input[p.Time].Type.IsNanos() {
		return column.Nanos
	}
	return column.Micros
}

// RowTime returns the time of a row, in the type of the time column.
func (p *Plan) RowTime() *scalar.Expr {
	if p.Time == byClock {
		return p.read(p.timeColumn())
	}
	return p.read(p.Time)
}

func (p *Plan) read(col int) *scalar.Expr { return scalar.Column(col, p.columns[col].Type) }

func (p *Plan) newColumn(meaning string, t column.Type, producer *node) int {
	col := len(p.columns)
	p.columns = append(p.columns, column.Field{Name: shorten(meaning), Type: t})
	p.producers = append(p.producers, producer)
	p.computed = append(p.computed, nil)
	if producer != nil {
		producer.writes = append(producer.writes, col)
	}
	return col
}

func (p *Plan) add(n *node) *node {
	n.owner = p.Owner
	p.nodes = append(p.nodes, n)
	return n
}

// addResult adds a column that a node writes, as the result of a call over a grouping's windows.
func (p *Plan) addResult(n *node, call string, t column.Type) *scalar.Expr {
	meaning := call + " over (" + p.groupings[n.grouping].meaning + ")"
	return p.read(p.newColumn(meaning, t, n))
}

// Compute has an expression evaluated once for each row, and returns its column.
func (p *Plan) Compute(e *scalar.Expr) *scalar.Expr { return p.read(p.columnOf(e)) }

// columnOf returns the column that has an expression's value, and adds it if there is none.
func (p *Plan) columnOf(e *scalar.Expr) int {
	if col, bare := e.AsColumn(); bare {
		return col
	}
	known := slices.IndexFunc(p.computed, func(have *scalar.Expr) bool { return scalar.Equal(have, e) })
	if known >= 0 && !e.Volatile() {
		return known
	}
	reads := e.Columns()
	compact := e.Remap(func(col int) int { return slices.Index(reads, col) })
	n := p.add(&node{op: computeOp{compact}, reads: reads, pure: p.allPure(reads)})
	col := p.newColumn(p.Describe(e), e.Type, n)
	p.computed[col] = e
	return col
}

func (p *Plan) columnsOf(all []*scalar.Expr) []int {
	columns := make([]int, len(all))
	for i, e := range all {
		columns[i] = p.columnOf(e)
	}
	return columns
}

func (p *Plan) allPure(columns []int) bool {
	return !slices.ContainsFunc(columns, func(col int) bool { return p.producers[col] != nil && !p.producers[col].pure })
}

// needs lists the nodes that have to run before n.
func (p *Plan) needs(n *node) []*node {
	needed := slices.Clone(n.after)
	for _, col := range n.reads {
		if producer := p.producers[col]; producer != nil {
			needed = append(needed, producer)
		}
	}
	return needed
}

// ancestors returns the nodes with all that they need, each after what it needs.
func (p *Plan) ancestors(nodes ...*node) []*node {
	var sorted []*node
	seen := map[*node]bool{}
	var visit func([]*node)
	visit = func(list []*node) {
		for _, n := range list {
			if !seen[n] {
				seen[n] = true
				visit(p.needs(n))
				sorted = append(sorted, n)
			}
		}
	}
	visit(nodes)
	return sorted
}

// sources returns all the nodes that some columns come from.
func (p *Plan) sources(columns ...int) []*node { return p.ancestors(p.needs(&node{reads: columns})...) }

func anyWaits(nodes []*node) bool {
	return slices.ContainsFunc(nodes, func(n *node) bool { return n.waits != nil })
}

// Waits reports whether an expression has no value until some window has closed.
func (p *Plan) Waits(e *scalar.Expr) bool { return anyWaits(p.sources(e.Columns()...)) }

// HasState reports whether any column depends on other rows.
func (p *Plan) HasState() bool { return len(p.groupings) > 0 }
