package incremental

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/operators/incremental"
	"github.com/freshet-sql/freshet/operators/relational"
	"github.com/freshet-sql/freshet/planner/plan/relation"
	"github.com/freshet-sql/freshet/sql"
)

func (l *lowering) window(n *relation.Window) *step {
	in := l.lower(n.Input)
	in, key := l.withValues(in, in.columns(), n.Partition)
	if len(in.order) > 0 || len(l.subqueriesIn(n.Exprs()...)) > 0 || slices.ContainsFunc(n.Calls, looksAhead) {
		return l.recompute(n, n.Columns(), keyed{in, key})
	}
	values := relation.ValuesOf(n.Order)
	for _, call := range n.Calls {
		values = append(values, call.Args...)
	}
	in, ids := l.withValues(in, in.columns(), values)
	out := l.recompute(n, n.Columns(), keyed{in, key})
	spec := out.node.Spec.(incremental.Recompute)
	spec.Running = running(n, in.columns(), ids, out.layout)
	out.node.Spec = spec
	out.node.Detail = "unless its new rows are the last, " + out.node.Detail
	return out
}

// maxRunningLag bounds the rows that lag walks back for each new one.
const maxRunningLag = 64

// looksAhead reports whether a call is none of those that incremental.Running knows.
func looksAhead(call relation.WindowCall) bool {
	switch call.Function {
	case relational.RowNumber:
		return false
	case relational.Lag:
		offset, known := rowCount(call.Args[1])
		return !known || offset > maxRunningLag
	case relational.Aggregate:
		frame := call.Frame
		return frame.Start.Kind != sql.UnboundedPreceding || frame.End.Kind != sql.CurrentRow || frame.Exclude != sql.ExcludeNothing ||
			call.Aggregate.KeepsRows() || call.Aggregate.PerRow
	}
	return true
}

// running takes the columns of the input, those that have the window's order and then each call's arguments, and those of the output.
func running(n *relation.Window, input relation.Columns, values, output []int) *incremental.Running {
	in := &step{layout: input}
	places := in.places(values)
	r := &incremental.Running{Output: (&step{layout: slices.Concat(input, n.Results())}).places(output)}
	if slices.Contains(r.Output, -1) { // the rows are only counted
		return nil
	}
	for i, key := range n.Order {
		r.Order = append(r.Order, key.At(places[i]))
	}
	places = places[len(n.Order):]
	for _, call := range n.Calls {
		lowered := incremental.RunningCall{Function: call.Function, Aggregate: call.Aggregate, Args: places[:len(call.Args)]}
		places = places[len(call.Args):]
		switch call.Function {
		case relational.Lag:
			lowered.Offset, _ = rowCount(call.Args[1])
			lowered.Type = call.Args[0].Type
		case relational.RowNumber:
			lowered.Type = column.Long
		default:
			r.Strict = r.Strict || call.Frame.Unit != sql.RowsFrame
		}
		r.Calls = append(r.Calls, lowered)
	}
	return r
}
