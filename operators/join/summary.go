package join

import (
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/operators"
	"github.com/freshet-sql/freshet/operators/aggregate"
)

// summary adds the aggregates of their windows to joined rows, and emits them.
type summary interface {
	// emit takes the rows of whole windows, with the right handle of each row and
	// the end of each window.
	emit(joined *column.Batch, rights, ends []int32)
}

// results is the part that summaries share.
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
	computed := aggregate.Schema(w.Calls)
	return results{ctx: ctx, set: aggregate.NewSet(w.Calls, removal, ctx.Env()), schema: w.Schema(), asStep: w.Steps,
		values: column.NewBatch(computed), out: column.NewBatch(append(w.Schema(), computed...))}
}

// noteFailures follows a call that asks the set for results.
func (r *results) noteFailures() {
	for _, failure := range r.set.Failures() {
		*column.At(&r.failed, failure.Row) = failure.Err
	}
}

// pick adds a joined row to those that go out, unless its window's aggregates failed.
func (r *results) pick(joined *column.Batch, row, place, window int32) {
	if int(place) < len(r.failed) && r.failed[place] != nil {
		r.ctx.Reject(operators.Rejection{Port: Left, Schema: r.schema, Reason: operators.Failed,
			Detail: operators.DetailOf(r.failed[place]), Row: operators.RowOf(joined, int(row))})
		return
	}
	r.rows, r.places = append(r.rows, row), append(r.places, place)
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
	r.rows, r.places = r.rows[:0], r.places[:0]
}

func (r *results) finish(joined *column.Batch) {
	r.emitPicked(joined)
	r.values.Reset()
	r.failed = r.failed[:0]
}

// sliding keeps the aggregates of each key's latest window. What happens to them is
// noted first and done at the end, when the arguments can be gathered in one go.
type sliding struct {
	results
	store   *column.Store // of the right side, which begins with the arguments
	steps   []step
	handles []int32 // of the rows that enter and leave
	args    *column.Batch
}

type step struct {
	action action
	slot   int32 // of the key plus one: slot 0 is the empty window of a null key
}

type action uint8

const (
	enter action = iota
	leave
	report
	restart
)

func newSliding(ctx operators.Context, w Window, store *column.Store) *sliding {
	removal := aggregate.OldestFirst
	if w.SincePrevious {
		removal = aggregate.Never
	}
	return &sliding{results: newResults(ctx, w, removal), store: store, args: column.NewBatch(w.Sides[Right].Schema.Pick(w.Arguments))}
}

func (s *sliding) note(action action, slot, handle int32) {
	s.steps = append(s.steps, step{action, slot + 1})
	if handle != column.NoRow {
		s.handles = append(s.handles, handle)
	}
}

func (s *sliding) emit(joined *column.Batch, _, ends []int32) {
	s.catchUp()
	var row int32
	for window, end := range ends {
		for ; row < end; row++ {
			s.pick(joined, row, int32(window), int32(window))
		}
	}
	s.finish(joined)
}

func (s *sliding) catchUp() {
	s.args.Reset()
	for col := range s.args.Cols {
		s.store.GatherColumn(&s.args.Cols[col], col, s.handles)
	}
	for _, handle := range s.handles {
		s.args.Meta = append(s.args.Meta, s.store.Meta(handle, column.Meta{}))
	}
	row := 0
	for _, step := range s.steps {
		switch step.action {
		case enter:
			s.set.AddRow(step.slot, s.args, row)
			row++
		case leave:
			s.set.RemoveRow(step.slot, s.args, row)
			row++
		case report:
			s.set.Result(step.slot, s.values.Cols)
			s.noteFailures()
		case restart:
			s.set.Reset(step.slot)
		}
	}
	s.steps, s.handles = s.steps[:0], s.handles[:0]
}

// recomputed works each window out from its pairs, in a slot of its own.
type recomputed struct {
	results
	where, args *operators.Evaluator // where may be nil
	perPair     bool
	groups      *column.Keys // nil without group by
	groupBy     []int        // the places of the keys among the arguments

	// The rest is scratch space.
	windowOf []int32 // by joined row
	passing  []int32
	slots    []int32 // by passing row: its group
	addTo    []int32
	keys     []int32 // in groups, of one window
	slotOf   []int32 // by key
	pairs    column.Batch
}

func newRecomputed(ctx operators.Context, w Window) (*recomputed, error) {
	r := &recomputed{results: newResults(ctx, w, aggregate.Never), perPair: w.PerPair}
	var err error
	args := append(aggregate.Arguments(w.Calls), w.GroupBy...)
	if len(w.GroupBy) > 0 {
		r.groups = column.NewSharedKeys(aggregate.Types(w.GroupBy))
		r.groupBy = column.Sequence(len(args))[len(args)-len(w.GroupBy):]
	}
	if r.args, err = operators.NewEvaluator(ctx, args...); err != nil {
		return nil, err
	}
	r.args.Port, r.args.Schema = Left, r.schema
	if w.Where != nil {
		if r.where, err = operators.NewEvaluator(ctx, w.Where); err != nil {
			return nil, err
		}
		r.where.Port, r.where.Schema = Left, r.schema
	}
	return r, nil
}

func (r *recomputed) emit(joined *column.Batch, rights, ends []int32) {
	if len(ends) == 0 {
		return
	}
	r.windowOf, r.passing = r.windowOf[:0], r.passing[:0]
	for window, end := range ends {
		for row := int32(len(r.windowOf)); row < end; row++ {
			r.windowOf, r.passing = append(r.windowOf, int32(window)), append(r.passing, row)
		}
	}
	args := r.arguments(joined)

	// The row that stands for an empty window is no pair, so it goes to a spare slot.
	spare := r.numberGroups(args)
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

	var unseen int32
	for i, row := range r.passing {
		if r.perPair || r.slots[i] == unseen {
			r.pick(joined, row, int32(i), r.windowOf[row])
		}
		unseen = max(unseen, r.slots[i]+1)
	}
	r.finish(joined)
}

// numberGroups gives each passing row the slot of its group, in order of appearance, and returns how many there are.
func (r *recomputed) numberGroups(args *column.Batch) (count int32) {
	r.slots = r.slots[:0]
	for from, to := 0, 0; from < len(r.passing); from = to {
		for to < len(r.passing) && r.windowOf[r.passing[to]] == r.windowOf[r.passing[from]] {
			r.slots, to = append(r.slots, count), to+1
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
		if r.groups.Len() > len(r.keys) {
			*column.At(&r.slotOf, key) = next
			r.keys, next = append(r.keys, key), next+1
		}
		r.slots[i] = r.slotOf[key]
	}
	for _, key := range r.keys {
		r.groups.Delete(key)
	}
	return next
}

// arguments evaluates those of the calls, and leaves in passing the row that each
// set of them belongs to. A pair that fails, or fails where, has none.
func (r *recomputed) arguments(joined *column.Batch) *column.Batch {
	rows := r.passing
	if r.where != nil {
		rows = r.where.Passing(joined)
	}
	r.pairs.ResetLike(joined)
	r.pairs.Gather(joined, rows)
	for i, row := range rows {
		r.pairs.Meta[i].Step = uint32(row) + 1 // which survives the evaluation
	}
	r.passing = r.passing[:0]
	if len(rows) == 0 {
		return &r.pairs
	}
	args := r.args.Eval(&r.pairs)
	for _, meta := range args.Meta {
		r.passing = append(r.passing, int32(meta.Step-1))
	}
	return args
}
