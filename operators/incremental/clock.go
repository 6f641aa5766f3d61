package incremental

import (
	"slices"
	"sort"

	"github.com/freshet-sql/freshet/internal/data/calendar"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/internal/data/state"
	"github.com/freshet-sql/freshet/operators"
)

// ClockFilter has the rows that meet a condition on the clock, such as ts > now() - interval '1 hour'.
// For each row the outcome changes at most once, and it does so in the order of one column.
type ClockFilter struct {
	Input      Input        // without a key
	Column     int          // of words
	Condition  *scalar.Expr // of the clock and that column, which is its column 0
	Leaves     bool         // rows pass until their time comes; otherwise from then on
	Descending bool         // the time of the greatest value comes first
}

// New returns the operator.
func (spec ClockFilter) New(ctx operators.Context) (operators.Operator, error) {
	single := ctx.State().Single()
	f := &clockFilter{ClockFilter: spec, ctx: ctx, keys: state.NewKeys(single, "all", nil), index: newTimeIndex(single)}
	f.bag = newBag(f.keys, "rows", spec.Input)
	f.pending = column.NewBatch(spec.Input.Schema)
	f.out = column.NewBatch(spec.Input.Schema)
	f.first = column.NewBatch(spec.Input.Schema.Pick([]int{spec.Column}))
	f.first.Meta = make([]column.Meta, 1)
	single.AfterLoad(func() {
		for _, handle := range f.lists.AppendTo(nil, 0) {
			f.enqueue(handle)
		}
	})
	var err error
	f.program, err = scalar.Compile(spec.Condition)
	return f, err
}

// clockFilter holds the rows whose time has yet to come, and has a timer for the first of them.
type clockFilter struct {
	ClockFilter
	*bag
	ctx     operators.Context
	keys    *state.Keys // has one key, for all rows
	index   *timeIndex
	program *scalar.Program
	pending *column.Batch

	env          scalar.Env    // scratch, with any time as its clock
	first, out   *column.Batch // scratch
	view, values column.Batch  // scratch
	picked       []int32       // scratch
	picker       operators.Picker
}

func (f *clockFilter) Push(_ int, b *column.Batch) { f.pending.AppendAll(b) }

// Timer has nothing to do, since the operator is settled after it.
func (f *clockFilter) Timer(int32) {}

func (f *clockFilter) Settle() {
	now := f.ctx.Now()
	f.releaseDue(now)
	for b := range pieces(f.pending, &f.view) {
		f.take(b)
	}
	empty(f.pending)
	first, found := f.index.tree.Min()
	if !found || !f.isDue(first.item, calendar.LastInstant) {
		return
	}
	wait := sort.Search(int(calendar.LastInstant-now), func(wait int) bool { return f.isDue(first.item, now+int64(wait)) })
	f.ctx.Wake(0, now+int64(wait))
}

// isDue reports whether the time of a held row has come when the clock shows now.
func (f *clockFilter) isDue(handle int32, now int64) bool {
	f.first.Cols[0].Reset()
	f.first.Cols[0].Append(f.rows.Value(handle, f.Column))
	f.env.Now = now
	outcome := f.program.Eval(f.first, &f.env).Value(0)
	return outcome.Null || outcome.True() != f.Leaves // it is null if it overflows, which is far in the future
}

func (f *clockFilter) releaseDue(now int64) {
	f.picked = f.picked[:0]
	for {
		first, found := f.index.tree.Min()
		if !found || !f.isDue(first.item, now) {
			break
		}
		f.index.remove(first.item)
		f.drop(first.item)
		f.picked = append(f.picked, first.item)
	}
	kind := column.Current
	if f.Leaves {
		kind = column.Expired
	}
	for handles := range slices.Chunk(f.picked, column.BatchRows) {
		f.out.Reset()
		f.appendChanges(f.out, handles, kind)
		f.ctx.Emit(f.out)
	}
	f.rows.Recycle()
}

func (f *clockFilter) take(b *column.Batch) {
	outcomes := f.program.Eval(f.values.Pick(b, []int{f.Column}), f.ctx.Env())
	for _, failure := range f.program.Failures() {
		reject(f.ctx, f.Schema, b, int(failure.Row), failure.Err)
	}
	slot := f.keys.Slot(b, nil, 0)
	f.stage(b)
	for row := range b.Len() {
		outcome := outcomes.Value(row)
		switch {
		case outcome.Null || outcome.True() != f.Leaves:
			f.skip(row)
		case isRetraction(b.Meta[row]):
			f.index.remove(f.retract(row))
		default:
			f.enqueue(f.keep(row, slot))
		}
	}
	f.rows.Recycle()
	f.picked = outcomes.TrueRows(f.picked[:0])
	f.picker.Emit(f.ctx, b, f.picked)
}

func (f *clockFilter) enqueue(handle int32) {
	value := f.rows.Word(handle, f.Column)
	if f.Descending {
		value = ^value
	}
	f.index.add(handle, value)
}
