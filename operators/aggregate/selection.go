package aggregate

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/internal/data/state"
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

// ColumnsOver returns Columns for rows that have only the given columns of Input, which ascend.
func (s *Selection) ColumnsOver(plain []int) []*scalar.Expr {
	place := func(col int) int {
		if col >= len(s.Input) {
			return col - len(s.Input) + len(plain)
		}
		at, _ := slices.BinarySearch(plain, col)
		return at
	}
	columns := make([]*scalar.Expr, len(s.Columns))
	for i, e := range s.Columns {
		columns[i] = e.Remap(place)
	}
	return columns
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

// NeedsSteps reports whether the other rows of its step decide if and where a row comes out.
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
	Plain                []int // those of Input that are in Selection.Plain
	// Schema describes the evaluated rows. Its names differ and say what a column means, so it may be stored.
	Schema column.Schema
}

// NewIntake compiles the selection's expressions over its input, and any more.
func (s *Selection) NewIntake(ctx operators.Context, more ...*scalar.Expr) (*Intake, error) {
	in := new(Intake)
	var expressions []*scalar.Expr
	var names state.Names
	add := func(name string, e *scalar.Expr) (place int) {
		expressions = append(expressions, e)
		in.Schema = append(in.Schema, column.Field{Name: names.Unique(name), Type: e.Type})
		return len(expressions) - 1
	}

	for i, id := range IDs(s.Calls) {
		for n, field := range s.Calls[i].argumentSchema() {
			add(id+" "+field.Name, s.Calls[i].Args[n])
		}
	}
	for i, field := range s.Input {
		in.Input = append(in.Input, add("column "+field.Name, scalar.Column(i, field.Type)))
	}
	for _, key := range s.GroupBy {
		in.GroupBy = append(in.GroupBy, add("group by "+key.Describe(s.Input), key))
	}
	for _, e := range more {
		in.More = append(in.More, add("value of "+e.Describe(s.Input), e))
	}
	for _, col := range s.Plain() {
		in.Plain = append(in.Plain, in.Input[col])
	}

	var err error
	in.Evaluator, err = operators.NewEvaluator(ctx, expressions...)
	return in, err
}

// Original returns an evaluated row as it came in.
func (in *Intake) Original(evaluated *column.Batch, row int) operators.Row {
	return func(col int) column.Value { return evaluated.Cols[in.Input[col]].Value(row) }
}
