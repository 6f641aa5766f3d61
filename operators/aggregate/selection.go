package aggregate

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/operators"
)

// NoLimit is the Limit of a Selection that has none.
const NoLimit = -1

// Selection is a streaming query's select list with the clauses that follow it.
type Selection struct {
	Input   column.Schema
	GroupBy []*scalar.Expr // over Input
	Extras  column.Schema  // what the operator itself knows of a row, such as its window's bounds
	Calls   []*Call        // over Input

	// Columns read those of Input, GroupBy, Extras and Calls, numbered in that
	// order. The first Width come out, and the rest serve Having and OrderBy.
	Columns       []*scalar.Expr
	Width         int
	Having        *scalar.Expr     // over Columns, or nil
	OrderBy       []column.SortKey // of Columns
	Offset, Limit int
}

// Plain lists the columns of Input that Columns read.
func (s *Selection) Plain() []int {
	var read []int
	for _, e := range s.Columns {
		read = append(read, e.Columns()...)
	}
	slices.Sort(read)
	read = slices.Compact(read)
	end, _ := slices.BinarySearch(read, len(s.Input))
	return read[:end]
}

func (s *Selection) groupSchema() column.Schema {
	schema := make(column.Schema, len(s.GroupBy))
	for i, key := range s.GroupBy {
		schema[i] = column.Field{Name: key.Describe(s.Input), Type: key.Type}
	}
	return schema
}

// IsPlain reports whether the selection only computes columns from each row.
func (s *Selection) IsPlain() bool {
	return len(s.Calls) == 0 && len(s.GroupBy) == 0 && s.Having == nil && !s.NeedsSteps()
}

// NeedsSteps reports whether a row's fate depends on the others of its step.
func (s *Selection) NeedsSteps() bool {
	return len(s.OrderBy) > 0 || s.Offset > 0 || s.Limit != NoLimit
}

// Types returns the types of some expressions.
func Types(expressions []*scalar.Expr) []column.Type {
	types := make([]column.Type, len(expressions))
	for i, e := range expressions {
		types[i] = e.Type
	}
	return types
}

// Intake evaluates what a Selection needs of each row. A row for which that fails is
// rejected before it has changed anything.
type Intake struct {
	*operators.Evaluator
	// The evaluated rows begin with the Arguments. These are the places of their other columns.
	Input, GroupBy, More []int
	Schema               column.Schema // of the evaluated rows
}

// NewIntake compiles the selection's expressions over its input, and any more.
func (s *Selection) NewIntake(ctx operators.Context, more ...*scalar.Expr) (*Intake, error) {
	in, all := new(Intake), Arguments(s.Calls)
	place := func(expressions ...*scalar.Expr) []int {
		all = append(all, expressions...)
		return column.Sequence(len(all))[len(all)-len(expressions):]
	}
	for i, field := range s.Input {
		in.Input = append(in.Input, place(scalar.Column(i, field.Type))...)
	}
	in.GroupBy, in.More = place(s.GroupBy...), place(more...)
	for _, e := range all {
		in.Schema = append(in.Schema, column.Field{Type: e.Type})
	}
	var err error
	in.Evaluator, err = operators.NewEvaluator(ctx, all...)
	return in, err
}

// Original returns an evaluated row as it came in.
func (in *Intake) Original(evaluated *column.Batch, row int) operators.Row {
	return func(col int) column.Value { return evaluated.Cols[in.Input[col]].Value(row) }
}
