package incremental

import (
	"cmp"
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/operators"
	"github.com/freshet-sql/freshet/operators/aggregate"
	"github.com/freshet-sql/freshet/operators/relational"
)

// Running describes window functions that look only at earlier rows. Rows that come after all others
// of their key change no result but their own, so a Recompute need not run its query for them.
type Running struct {
	Order  []column.SortKey
	Strict bool // a call also sees the later rows that tie with its own
	Calls  []RunningCall
	Output []int // among the columns of the input, and then the results of the calls
}

// RunningCall is row_number, lag, or an aggregate of all rows so far.
type RunningCall struct {
	Function  relational.WindowFunction
	Aggregate *aggregate.Call
	Args      []int
	Offset    int // of lag
	Type      column.Type
}

// runner takes such rows out of the pending ones of a port. Nothing that it holds is saved.
// If a key is ready, its list is in the window's order, and its slot of set has all its rows.
type runner struct {
	Running
	*port
	keys  *column.Keys
	set   *aggregate.Set
	args  []int
	ready []bool // by slot

	// The rest is scratch.
	touched               touched
	fits                  []bool  // by slot: its pending rows are all insertions, and in order
	latest                []int32 // by slot: the last of them so far, or NoRow
	taken, left, rowSlots []int32
	rows, rest, view      column.Batch
	results, aggregated   *column.Batch
}

func newRunner(ctx operators.Context, spec Running, p *port, keys *column.Keys) *runner {
	r := &runner{Running: spec, port: p, keys: keys, results: &column.Batch{}}
	var calls []*aggregate.Call
	for _, call := range spec.Calls {
		r.results.Cols = append(r.results.Cols, column.Vector{Type: call.Type})
		if call.Function == relational.Aggregate {
			calls = append(calls, call.Aggregate)
			r.args = append(r.args, call.Args...)
		}
	}
	r.set = aggregate.NewSet(calls, aggregate.Never, ctx.Env())
	r.aggregated = column.NewBatch(aggregate.Schema(calls))
	ctx.State().Single().Derived(r.set)
	return r
}

// takeInOrder holds the pending rows of the keys that fit, and appends their output to changes.
func (r *runner) takeInOrder(changes *column.Batch) {
	slots := r.keys.Slots(r.pending, r.Key)
	r.findFitting(slots)
	r.taken = r.taken[:0]
	r.left = r.left[:0]
	r.rowSlots = r.rowSlots[:0]
	for row, slot := range slots {
		if r.fits[slot] {
			r.taken = append(r.taken, int32(row))
			r.rowSlots = append(r.rowSlots, slot)
		} else {
			r.left = append(r.left, int32(row))
		}
	}
	r.rows.ResetLike(r.pending)
	r.rows.Gather(r.pending, r.taken)
	isSound := r.aggregate(&r.rows, r.rowSlots)
	for _, slot := range r.touched.slots {
		*column.At(&r.ready, slot) = isSound && r.fits[slot]
	}
	r.touched.reset()
	if isSound { // otherwise the query is left to fail in its own way
		r.holdTaken()
		r.appendTaken(changes)
		r.rest.ResetLike(r.pending)
		r.rest.Gather(r.pending, r.left)
		*r.pending, r.rest = r.rest, *r.pending
	}
	empty(&r.rows)
	empty(&r.rest)
}

func (r *runner) findFitting(slots []int32) {
	for _, slot := range slots {
		r.touched.add(slot)
		*column.At(&r.fits, slot) = true
		*column.At(&r.latest, slot) = column.NoRow
	}
	for row, slot := range slots {
		r.fits[slot] = r.fits[slot] && !isRetraction(r.pending.Meta[row])
	}
	for row, slot := range slots {
		if !r.fits[slot] {
			continue
		}
		if before := r.latest[slot]; before != column.NoRow {
			order := column.CompareRows(r.Order, r.pending, int(before), r.pending, row)
			r.fits[slot] = r.mayFollow(order, r.pending.Meta[before].ID, row)
		} else {
			r.fits[slot] = r.prepare(slot) && r.followsHeld(slot, row)
		}
		r.latest[slot] = int32(row)
	}
}

// mayFollow takes the order of an earlier row against a pending one, and the id of the earlier.
func (r *runner) mayFollow(order int, id int64, row int) bool {
	return order < 0 || order == 0 && !r.Strict && id <= r.pending.Meta[row].ID
}

func (r *runner) followsHeld(slot int32, row int) bool {
	last := r.lists.Last(slot)
	if last == column.NoRow {
		return true
	}
	order := 0
	for i := 0; i < len(r.Order) && order == 0; i++ {
		key := r.Order[i]
		order = key.Compare(r.bag.rows.Value(last, key.Column), r.pending.Cols[key.Column].Value(row))
	}
	return r.mayFollow(order, r.bag.rows.ID(last), row)
}

// prepare makes a key ready, unless an aggregate fails on its rows.
func (r *runner) prepare(slot int32) bool {
	if *column.At(&r.ready, slot) {
		return true
	}
	r.set.Reset(slot)
	if r.lists.Len(slot) == 0 {
		return true
	}
	store := &r.bag.rows.Store
	handles := r.lists.AppendTo(nil, slot)
	slices.SortStableFunc(handles, func(a, b int32) int { return compareHeld(store, r.Order, a, b) })
	for _, handle := range handles {
		r.lists.Remove(slot, handle)
		r.lists.PushBack(slot, handle)
	}
	return r.aggregate(operators.CopyRows(r.Schema, store, handles), slices.Repeat([]int32{slot}, len(handles)))
}

// compareHeld orders two held rows by some keys, and then by their ids.
func compareHeld(store *column.Store, keys []column.SortKey, a, b int32) int {
	for _, key := range keys {
		if order := key.Compare(store.Value(a, key.Column), store.Value(b, key.Column)); order != 0 {
			return order
		}
	}
	return cmp.Compare(store.ID(a), store.ID(b))
}

// aggregate adds rows to the set, keeps the results after each, and reports whether none has failed.
func (r *runner) aggregate(b *column.Batch, slots []int32) bool {
	r.aggregated.Reset()
	if len(r.aggregated.Cols) == 0 {
		return true
	}
	every := make([]int32, len(slots))
	for row := range every {
		every[row] = int32(row)
	}
	r.set.Run(r.view.Pick(b, r.args), slots, every, r.aggregated.Cols)
	return len(r.set.Failures()) == 0
}

func (r *runner) holdTaken() {
	r.results.Reset()
	r.stage(&r.rows)
	for row, slot := range r.rowSlots {
		handle := r.keep(row, slot)
		for i, call := range r.Calls {
			switch {
			case call.Function == relational.RowNumber:
				r.results.Cols[i].AppendWord(int64(r.lists.Len(slot)))
			case call.Function == relational.Lag && call.Offset >= r.lists.Len(slot):
				r.results.Cols[i].Append(r.rows.Cols[call.Args[lagDefault]].Value(row))
			case call.Function == relational.Lag:
				r.results.Cols[i].Append(r.bag.rows.Value(r.lists.Back(handle, call.Offset), call.Args[0]))
			}
		}
	}
}

// lagDefault is the place of the default among the arguments of lag.
const lagDefault = 2

func (r *runner) appendTaken(changes *column.Batch) {
	all := append(r.view.Cols[:0], r.rows.Cols...)
	aggregated := r.aggregated.Cols
	for i, call := range r.Calls {
		if call.Function == relational.Aggregate {
			all = append(all, aggregated[0])
			aggregated = aggregated[1:]
		} else {
			all = append(all, r.results.Cols[i])
		}
	}
	for i, col := range r.Output {
		changes.Cols[i].AppendAll(&all[col])
	}
	changes.Meta = append(changes.Meta, r.rows.Meta...)
}
