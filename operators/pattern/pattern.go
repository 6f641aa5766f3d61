// Package pattern matches Siddhi's patterns and sequences.
//
// An attempt is a partial match that waits at a stage. A row is offered to the stages from
// last to first, and in a stage to the attempts in the order they got there. An attempt is a
// fixed number of cells, which hold only the rows that the query refers to. Where a stage's
// filter has an equality with an earlier row, the attempts wait in a list for each value, so a
// row costs the same however many others wait. The commonest kind of sequence needs no attempts
// at all, and is matched a stage at a time over whole batches.
//
// This package is part of the engine. Programs use the root package, freshet.
package pattern

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/operators"
)

// Spec describes a pattern or a sequence. Its rows have a column for each of Output.
type Spec struct {
	Sequence bool
	Ports    []Port
	Stages   []Stage
	Elements []Element
	Within   int64 // in microseconds; negative if there is no limit
	Output   []Ref
}

// Port is an input stream.
type Port struct {
	Stream string
	Schema column.Schema
	Held   []int // the columns that an attempt keeps of a row
}

// Stage is one element, or two that are joined by and or or.
type Stage struct {
	Elements []int
	Either   bool
	// Restarts has the first stage of each every that ends with this stage.
	Restarts []int
}

// Element is a stream with its filter.
type Element struct {
	Stage, Port int
	Min, Max    int // rows; both are 1 without a count
	Absent      bool
	For         int64 // how long it must be absent; negative if until the other element has its row

	// The filter is all of these together.
	Own      *scalar.Expr // over the row alone; may be nil
	Keys     []Comparison // equalities with rows that cannot change while the attempt waits
	Compared []Comparison
	Rest     *scalar.Expr // over the row's columns and then RestRefs; may be nil
	RestRefs []Ref
}

// Comparison compares a column of the offered row with a value of the same type in the attempt.
type Comparison struct {
	Column int
	Accept Outcomes
	With   Ref
}

// Outcomes is a set of results of a comparison.
type Outcomes uint8

// The results. A null or a NaN is Unordered.
const (
	Less Outcomes = 1 << iota
	Equal
	Greater
	Unordered
)

// Mirrored returns the outcomes with the two sides exchanged.
func (o Outcomes) Mirrored() Outcomes {
	if oneOf := o & (Less | Greater); oneOf == Less || oneOf == Greater {
		return o ^ (Less | Greater)
	}
	return o
}

// Ref is a value in an attempt. It is null while the attempt lacks the row.
type Ref struct {
	Element  int
	Index    int // among the element's rows
	FromLast bool
	Column   int // a place in Port.Held, or one of the two below
	Type     column.Type
}

// The values that a row has beside its columns.
const (
	StampColumn  = -1 // in milliseconds
	AbsentColumn = -2 // whether the attempt lacks the row; never null
)

// New returns the operator.
func (s *Spec) New(ctx operators.Context) (operators.Operator, error) {
	if s.isRun() {
		return s.newRun(ctx)
	}
	return s.newMatcher(ctx)
}

// refs lists every value that is read of an attempt.
func (s *Spec) refs() []Ref {
	refs := slices.Clone(s.Output)
	for _, e := range s.Elements {
		for _, c := range slices.Concat(e.Keys, e.Compared) {
			refs = append(refs, c.With)
		}
		refs = append(refs, e.RestRefs...)
	}
	return refs
}

func (s *Spec) newOutput() *column.Batch {
	out := &column.Batch{}
	for _, ref := range s.Output {
		out.Cols = append(out.Cols, column.Vector{Type: ref.Type})
	}
	return out
}
