package join

import (
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/operators"
	"github.com/freshet-sql/freshet/operators/aggregate"
)

// recomputed works each window out from its pairs. It is for aggregates that cannot be carried
// from one window to the next, as when they read the left row. It keeps nothing between calls:
// each group of each window borrows a slot of the set, and without group by a window is one group.
type recomputed struct {
	results
	where   *operators.Evaluator // or nil
	args    *operators.Evaluator // those of the calls, and then the keys of group by
	perPair bool
	groups  *column.Keys // nil without group by
	groupBy []int        // the places of the keys among the arguments

	// The rest is scratch space.
	windowOf []int32 // by joined row
	passing  []int32 // the joined rows that meet where, and whose arguments did not fail
	slots    []int32 // by passing row: its group
	addTo    []int32 // by passing row
	keys     []int32 // in groups, of one window
	slotOf   []int32 // by key
	pairs    column.Batch
}

func newRecomputed(ctx operators.Context, w Window) (*recomputed, error) {
	r := &recomputed{results: newResults(ctx, w, aggregate.Never), perPair: w.PerPair}
	args := append(aggregate.Arguments(w.Calls), w.GroupBy...)
	if len(w.GroupBy) > 0 {
		r.groups = column.NewSharedKeys(aggregate.Types(w.GroupBy))
		r.groupBy = column.Sequence(len(args))[len(args)-len(w.GroupBy):]
	}
	var err error
	r.args, err = newEvaluator(ctx, Left, r.schema, args...)
	if err == nil && w.Where != nil {
		r.where, err = newEvaluator(ctx, Left, r.schema, w.Where)
	}
	return r, err
}

func (r *recomputed) emit(joined *column.Batch, rights, ends []int32) {
	if len(ends) == 0 {
		return
	}
	r.numberWindows(ends)
	args := r.evaluate(joined)
	groups := r.numberGroups(args)
	r.aggregate(args, rights, groups)
	r.pickRows(joined)
	r.finish(joined)
}

// numberWindows fills windowOf, and starts with every row passing.
func (r *recomputed) numberWindows(ends []int32) {
	r.windowOf = r.windowOf[:0]
	r.passing = r.passing[:0]
	for window, end := range ends {
		for row := int32(len(r.windowOf)); row < end; row++ {
			r.windowOf = append(r.windowOf, int32(window))
			r.passing = append(r.passing, row)
		}
	}
}

// evaluate narrows passing down, and returns the arguments of each row that is left.
func (r *recomputed) evaluate(joined *column.Batch) *column.Batch {
	rows := r.passing
	if r.where != nil {
		rows = r.where.Passing(joined)
	}
	r.pairs.ResetLike(joined)
	r.pairs.Gather(joined, rows)
	r.passing = r.passing[:0]
	if len(rows) == 0 {
		return &r.pairs
	}
	args := r.args.Eval(&r.pairs)
	for i := range args.Meta {
		r.passing = append(r.passing, rows[r.args.Source(i)]) // which overwrites no row still to be read
	}
	return args
}

// numberGroups gives each passing row the slot of its group, in order of appearance, and returns how many there are.
func (r *recomputed) numberGroups(args *column.Batch) (count int32) {
	r.slots = r.slots[:0]
	for from, to := 0, 0; from < len(r.passing); from = to {
		window := r.windowOf[r.passing[from]]
		for to < len(r.passing) && r.windowOf[r.passing[to]] == window {
			r.slots = append(r.slots, count)
			to++
		}
		if r.groups == nil {
			count++
		} else {
			count = r.divide(args, from, to, count)
		}
	}
	return count
}

// divide numbers the groups of one window from next, and returns the first number that is left.
func (r *recomputed) divide(args *column.Batch, from, to int, next int32) int32 {
	r.keys = r.keys[:0]
	for i := from; i < to; i++ {
		key := r.groups.Slot(args, r.groupBy, i)
		if isNew := r.groups.Len() > len(r.keys); isNew {
			*column.At(&r.slotOf, key) = next
			r.keys = append(r.keys, key)
			next++
		}
		r.slots[i] = r.slotOf[key]
	}
	for _, key := range r.keys {
		r.groups.Delete(key)
	}
	return next
}

// aggregate leaves a row in values for each passing row, and the set empty.
func (r *recomputed) aggregate(args *column.Batch, rights []int32, groups int32) {
	// The row that stands for an empty window is no pair, so it is added to a spare slot.
	spare := groups
	r.addTo = append(r.addTo[:0], r.slots...)
	for i, row := range r.passing {
		if rights[row] == column.NoRow {
			r.addTo[i] = spare
		}
	}
	r.set.Add(args, r.addTo)
	r.set.ResultsFor(args, r.slots, r.values.Cols)
	r.noteFailures()
	for slot := range spare + 1 {
		r.set.Reset(slot)
	}
}

// pickRows sends out every passing row, or only the first of each group.
func (r *recomputed) pickRows(joined *column.Batch) {
	var nextGroup int32
	for i, row := range r.passing {
		startsGroup := r.slots[i] == nextGroup
		if startsGroup {
			nextGroup++
		}
		if startsGroup || r.perPair {
			r.pick(joined, row, int32(i), r.windowOf[row])
		}
	}
}
