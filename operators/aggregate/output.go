package aggregate

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/operators"
)

// Output is the last part of a Selection. An operator appends rows to all its
// vectors and its Meta, and has it emit what the selection makes of them.
type Output struct {
	column.Batch
	// These are the parts of Cols. Plain has the columns of Selection.Plain.
	Plain, GroupBy, Extras, Results []column.Vector

	selection Selection
	ctx       operators.Context
	columns   *operators.Evaluator
	having    *operators.Evaluator
	// thin, if set, narrows down the rows that have passed having.
	thin func(b *column.Batch, rows []int32) []int32

	failures  []error // by row
	sound     []int32 // the rows without, if there were any
	stepStart int

	rows, ordered []int32
	picker        operators.Picker
	picked, out   column.Batch
}

// NewOutput compiles the selection's columns.
func (s *Selection) NewOutput(ctx operators.Context) (*Output, error) {
	plain := s.Plain()
	schema := slices.Concat(s.Input.Pick(plain), s.groupSchema(), s.Extras, Schema(s.Calls))

	o := &Output{Batch: *column.NewBatch(schema), selection: *s, ctx: ctx}
	rest := o.Cols
	take := func(n int) (part []column.Vector) {
		part, rest = rest[:n], rest[n:]
		return part
	}
	o.Plain, o.GroupBy, o.Extras, o.Results = take(len(plain)), take(len(s.GroupBy)), take(len(s.Extras)), take(len(s.Calls))

	columns := make([]*scalar.Expr, len(s.Columns))
	for i, e := range s.Columns {
		columns[i] = e.Remap(func(col int) int {
			at, _ := slices.BinarySearch(plain, col)
			return at + max(col-len(s.Input), 0)
		})
	}
	var err error
	if o.columns, err = operators.NewEvaluator(ctx, columns...); err != nil {
		return nil, err
	}
	o.columns.Schema = schema
	if s.Having == nil {
		return o, nil
	}
	if o.having, err = operators.NewEvaluator(ctx, s.Having); err != nil {
		return nil, err
	}
	for _, e := range columns {
		o.having.Schema = append(o.having.Schema, column.Field{Name: e.Describe(schema), Type: e.Type})
	}
	return o, nil
}

// Note takes the failures of the results that a Set has just appended. Their rows are rejected.
func (o *Output) Note(from *Set) {
	for _, failure := range from.Failures() {
		*column.At(&o.failures, failure.Row) = failure.Err
	}
}

// AppendGroup appends the key of a group to GroupBy.
func (o *Output) AppendGroup(groups *column.Keys, slot int32) {
	for i := range o.GroupBy {
		o.GroupBy[i].Append(groups.Value(slot, i))
	}
}

// EndStep makes one step of the rows that were appended since the last.
func (o *Output) EndStep() {
	for row := o.stepStart; row < len(o.Meta); row++ {
		o.Meta[row].Step = uint32(o.stepStart + 1)
	}
	o.EndRows()
}

// EndRows is EndStep for rows that keep the Step that they were given.
func (o *Output) EndRows() {
	if o.stepStart = len(o.Meta); o.stepStart >= column.BatchRows {
		o.Emit()
	}
}

// Spill emits a long step in parts, if that does not show.
func (o *Output) Spill() {
	if len(o.Meta) >= column.BatchRows && !o.selection.NeedsSteps() {
		o.Emit()
	}
}

// Emit emits what the rows give, and forgets them.
func (o *Output) Emit() {
	if b := o.withoutFailures(); b.Len() > 0 {
		o.emit(o.columns.Eval(b))
	}
	o.Reset()
	o.stepStart = 0
}

func (o *Output) withoutFailures() *column.Batch {
	if o.sound = o.sound[:0]; len(o.failures) == 0 {
		return &o.Batch
	}
	for row := range o.Len() {
		if err := *column.At(&o.failures, row); err == nil {
			o.sound = append(o.sound, int32(row))
		} else {
			o.ctx.Reject(operators.Rejection{Reason: operators.Failed, Detail: operators.DetailOf(err),
				Schema: o.columns.Schema, Row: operators.RowOf(&o.Batch, row)})
		}
	}
	o.failures = o.failures[:0]
	return o.picker.Pick(&o.Batch, o.sound)
}

// source returns the appended row that a row of the evaluated columns stems from.
func (o *Output) source(row int) int32 {
	if len(o.sound) == 0 {
		return o.columns.Source(row)
	}
	return o.sound[o.columns.Source(row)]
}

func (o *Output) emit(b *column.Batch) {
	o.out.Cols, o.out.Meta = b.Cols[:o.selection.Width], b.Meta
	if b.Len() == 0 || o.having == nil && !o.selection.NeedsSteps() {
		o.ctx.Emit(&o.out)
		return
	}
	rows := o.passing(b)
	if o.selection.NeedsSteps() {
		rows = o.order(b, rows)
	}
	o.picked.ResetLike(&o.out)
	o.picked.Gather(&o.out, rows)
	o.ctx.Emit(&o.picked)
}

func (o *Output) passing(b *column.Batch) []int32 {
	if o.having == nil {
		o.rows = o.rows[:0]
		for row := range int32(b.Len()) {
			o.rows = append(o.rows, row)
		}
		return o.rows
	}
	rows := o.having.Passing(b)
	if o.thin != nil {
		return o.thin(b, rows)
	}
	return rows
}

// order applies order by, offset and limit to each step.
func (o *Output) order(b *column.Batch, rows []int32) []int32 {
	o.ordered = o.ordered[:0]
	for len(rows) > 0 {
		n, step := 1, b.Meta[rows[0]].Step
		for step != 0 && n < len(rows) && b.Meta[rows[n]].Step == step {
			n++
		}
		best := o.best(b, rows[:n])
		o.ordered, rows = append(o.ordered, best[min(o.selection.Offset, len(best)):]...), rows[n:]
	}
	return o.ordered
}

// best sorts the rows in place as far as the limit reaches, and returns those.
func (o *Output) best(b *column.Batch, rows []int32) []int32 {
	keys, n := o.selection.OrderBy, len(rows)
	if o.selection.Limit != NoLimit {
		n = min(n, o.selection.Offset+o.selection.Limit)
	}
	if n == 0 {
		return nil
	}
	column.SortRows(keys, b, rows[:n])
	kept := rows[:n]
	for _, row := range rows[n:] {
		if column.CompareRows(keys, b, int(row), b, int(kept[n-1])) >= 0 {
			continue
		}
		if kept = append(kept, row); len(kept) == 2*n {
			column.SortRows(keys, b, kept)
			kept = kept[:n]
		}
	}
	column.SortRows(keys, b, kept)
	return kept[:n]
}
