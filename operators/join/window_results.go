package join

import (
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/operators"
	"github.com/freshet-sql/freshet/operators/aggregate"
)

// aggregator adds the aggregates of their windows to the rows of a window join, and emits them.
// There are two: sliding and recomputed.
type aggregator interface {
	// emit takes the joined rows of whole windows. rights has the right handle of each row, which
	// is NoRow in an empty window. ends has, for each window, the row after its last.
	emit(joined *column.Batch, rights, ends []int32)
}

// results is what the aggregators share: it puts joined rows and the values of their aggregates
// side by side. All but set is empty between calls.
type results struct {
	ctx    operators.Context
	set    *aggregate.Set
	schema column.Schema // of a joined row
	asStep bool          // a window's rows are one step

	values *column.Batch // of the calls
	failed []error       // by row of values
	rows   []int32       // the joined rows that go out
	places []int32       // of each of them in values
	out    *column.Batch
}

func newResults(ctx operators.Context, w Window, removal aggregate.Removal) results {
	set := aggregate.NewSet(w.Calls, removal, ctx.Env())
	ctx.State().Single().Derived(set)
	computed := aggregate.Schema(w.Calls)
	return results{ctx: ctx, set: set, schema: w.Schema(), asStep: w.Steps,
		values: column.NewBatch(computed), out: column.NewBatch(append(w.Schema(), computed...))}
}

// noteFailures follows a call that asks the set for results.
func (r *results) noteFailures() {
	for _, failure := range r.set.Failures() {
		*column.At(&r.failed, failure.Row) = failure.Err
	}
}

// pick sends a joined row out with a row of values, or rejects it if those failed.
func (r *results) pick(joined *column.Batch, row, place, window int32) {
	if int(place) < len(r.failed) && r.failed[place] != nil {
		r.ctx.Reject(operators.Rejection{Port: Left, Schema: r.schema, Reason: operators.Failed,
			Detail: operators.DetailOf(r.failed[place]), Row: operators.RowOf(joined, int(row))})
		return
	}
	r.rows = append(r.rows, row)
	r.places = append(r.places, place)
	if r.asStep {
		joined.Meta[row].Step = uint32(window) + 1
	} else if len(r.rows) >= column.BatchRows {
		r.emitPicked(joined)
	}
}

func (r *results) emitPicked(joined *column.Batch) {
	column.GatherColumns(r.out.Cols[:len(joined.Cols)], joined.Cols, r.rows)
	column.GatherColumns(r.out.Cols[len(joined.Cols):], r.values.Cols, r.places)
	for _, row := range r.rows {
		r.out.Meta = append(r.out.Meta, joined.Meta[row])
	}
	r.ctx.Emit(r.out)
	r.out.Reset()
	r.rows = r.rows[:0]
	r.places = r.places[:0]
}

func (r *results) finish(joined *column.Batch) {
	r.emitPicked(joined)
	r.values.Reset()
	r.failed = r.failed[:0]
}
