// Package oneoff lowers the logical plan of a SQL statement to operators that run it once, over snapshots.
//
// A plan reads columns by their ids and an operator by their places, so lowering keeps track of which
// column is where. It also chooses how each join finds its rows, and which side it indexes.
//
// This package is part of the engine. Programs use the root package, freshet.
package oneoff

import (
	"cmp"
	"slices"
	"strings"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/operators/relational"
	"github.com/freshet-sql/freshet/operators/table"
	"github.com/freshet-sql/freshet/planner/plan/relation"
)

// Input is what the operators work on.
type Input struct {
	Exec      *relational.Exec // its Env is given the subqueries
	Snapshots relation.Snapshots
	Target    *table.Table // that the statement changes; it may be nil if the operators are not to run
}

// Program is the operators of a plan.
type Program struct {
	// Root emits the outputs of the plan, in their order.
	Root relational.Operator

	query      *step
	subqueries []*step
}

// Lower makes the operators of a plan.
func Lower(p *relation.Plan, in Input) (*Program, error) {
	l := &lowering{
		Input:   in,
		columns: slices.Clip(p.Columns),
		cells:   map[int]*column.Value{},
		shared:  map[*relation.Shared]*step{},
		rounds:  map[int]*relational.WorkingTable{},
	}
	program := &Program{query: l.query(p.Query)}
	program.Root = program.query.op
	for _, sub := range p.Subqueries {
		program.subqueries = append(program.subqueries, l.subquery(sub))
	}
	for _, id := range program.query.outer {
		l.lost(id)
	}
	return program, l.err
}

// Explain has a line for each operator, above and left of its inputs. If heading is not empty, it stands above them all.
func (p *Program) Explain(heading string) string {
	query := p.query
	if heading != "" {
		query = query.then(func() string { return heading })
	}
	var text strings.Builder
	seen := map[*step]bool{}
	query.explain(&text, 0, seen)
	for _, sub := range p.subqueries {
		sub.explain(&text, 0, seen)
	}
	return cmp.Or(text.String(), "one row\n")
}

// step is an operator with what its reader has to know.
type step struct {
	op     relational.Operator
	layout []int            // the column at each place; never empty
	outer  relation.Columns // that its rows depend on
	rows   int              // a guess

	label  func() string // nil for a step that explain leaves out
	inputs []*step
}

// then returns a step that reads s, and has its columns and rows.
func (s *step) then(label func() string) *step {
	return &step{layout: s.layout, outer: s.outer, rows: s.rows, label: label, inputs: []*step{s}}
}

func (s *step) columns() relation.Columns { return relation.SetOf(s.layout...) }

func (s *step) explain(text *strings.Builder, depth int, seen map[*step]bool) {
	if s.label != nil {
		text.WriteString(strings.Repeat("  ", depth) + s.label() + "\n")
		depth++
	}
	if seen[s] {
		return
	}
	seen[s] = true
	for _, input := range s.inputs {
		input.explain(text, depth, seen)
	}
}
