package let

import (
	"math"
	"slices"

	"github.com/freshet-sql/freshet/internal/data/calendar"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/operators"
	"github.com/freshet-sql/freshet/sql"
)

// maxTime leaves room to add any duration to a time, or to subtract two times.
const maxTime = 1<<62 - 4*operators.MaxDuration

// lane is how far time has come in one partition.
type lane struct {
	newest   int64
	floor    int64 // earlier rows are late
	next     int64 // the first end of an open interval or slice
	ceiling  int64 // the last end of an open interval
	sliceEnd int64
	shut     int64 // before this time, some group's interval may have been closed early
	touched  event
}

var newLane = lane{newest: never, floor: never, next: never, ceiling: never, sliceEnd: never, shut: never}

func (o *operator) lane(part int32) *lane {
	for int(part) >= len(o.lanes) {
		o.lanes = append(o.lanes, newLane)
	}
	return &o.lanes[part]
}

// Push decides for each row whether it counts, and then runs those that do.
func (o *operator) Push(_ int, b *column.Batch) {
	f := o.enter(b)
	if f == nil {
		return
	}
	times := &f.cols[o.micros()]
	for row, t := range times.Words {
		meta := &f.meta[row]
		lane := o.lane(meta.Part)
		switch {
		case times.IsNull(row):
			o.reject(f, row, operators.NullTime, "its "+o.input[o.Time].Name+" is null")
		case f.failure(row) != "" && meta.Kind != column.Reset:
			if o.Slice > 0 && t >= lane.sliceEnd { // Where slices end depends on times alone.
				o.move(lane, *meta, t)
			}
			o.reject(f, row, operators.Failed, f.failure(row))
		case t < lane.floor || (t < lane.newest || t < lane.shut) && o.lateForGroup(lane, row, t):
			o.rejectLate(row, lane)
		default:
			o.lateRun = 0
			if t >= lane.next {
				o.move(lane, *meta, t)
			}
			lane.newest = max(lane.newest, t)
			o.note(lane, *meta)
			if o.kept = append(o.kept, int32(row)); len(o.holds) > 0 && o.waiting+len(o.kept) > o.Waiting {
				o.admit()
				o.relieve(*meta)
			}
		}
	}
	o.admit()
}

// enter returns the rows that are in range, with their time and the columns that need no state.
func (o *operator) enter(b *column.Batch) *frame {
	if o.From != math.MinInt64 || o.To != math.MaxInt64 {
		o.rows = o.rows[:0]
		times, tick := &b.Cols[o.Time], o.input[o.Time].Type.Tick()
		for row, word := range times.Words {
			if t := toMicros(word, tick); t >= o.From && t < o.To || times.IsNull(row) {
				o.rows = append(o.rows, int32(row))
			}
		}
		if len(o.rows) == 0 {
			return nil
		}
		b = o.inRange.Pick(b, o.rows)
	}
	f := o.entry
	f.reset()
	f.meta = b.Meta
	copy(f.cols, b.Cols)
	if times := &f.cols[o.micros()]; o.Time == byClock {
		times.Repeat(column.TimestampValue(o.ctx.Now()), len(b.Meta))
	} else {
		times.AppendAll(&b.Cols[o.Time])
		tick := o.input[o.Time].Type.Tick()
		for row, word := range times.Words {
			times.Words[row] = toMicros(word, tick)
			if t := times.Words[row]; t >= maxTime || t <= -maxTime {
				f.fail(row, "its "+o.input[o.Time].Name+" is out of the range of times")
			}
		}
	}
	o.earlySteps.run(f)
	return f
}

// toMicros converts a cell of a time column, and gives maxTime for what is beyond it.
func toMicros(word, tick int64) int64 {
	const largest = maxTime / calendar.Millisecond
	if tick > 1 && (word > largest || word < -largest) {
		return maxTime
	}
	return word * tick
}

// Independent reports whether the plan has slices that depend on nothing but their own rows.
func (p *Plan) Independent() bool {
	return p.Slice > 0 && p.Purge == 0 && !p.draws &&
		!slices.ContainsFunc(p.groupings, func(g *Grouping) bool { return g.Timeout > 0 }) &&
		!slices.ContainsFunc(p.computed, func(e *scalar.Expr) bool { return e != nil && e.Volatile() })
}

// SliceOf returns the number of the slice that a row of the input is in, or -1.
func (p *Plan) SliceOf(b *column.Batch, row int) int64 {
	times := &b.Cols[p.Time]
	if t := toMicros(times.Words[row], times.Type.Tick()); t >= p.From && t < p.To && !times.IsNull(row) {
		return (t - p.From) / p.Slice
	}
	return -1
}

func (o *operator) rejectLate(row int, lane *lane) {
	o.reject(o.entry, row, operators.Late, "its window has closed")
	if o.lateRun++; o.lateRun == operators.LateRun && o.Time != byClock {
		field := o.input[o.Time]
		operators.WarnOfLateRun(o.ctx, field, lane.newest/field.Type.Tick())
	}
}

func (o *operator) lateForGroup(lane *lane, row int, t int64) bool {
	for _, c := range o.cutters {
		if t < lane.shut && c.endedEarly(o.entry, row, t) {
			return true
		}
		if c.lags(t, lane.newest) {
			if o.admit(); c.missed(o.entry, row, t) {
				return true
			}
		}
	}
	return false
}

// move takes a lane into the intervals and the slice of a time.
func (o *operator) move(lane *lane, cause column.Meta, t int64) {
	lane.next = math.MaxInt64
	if o.Slice > 0 {
		if t >= lane.sliceEnd {
			o.admit()
			o.note(lane, cause)
			o.settle(forgetAll)
			lane.sliceEnd = operators.NextTick(o.From, o.Slice, t)
		}
		lane.floor, lane.next = max(lane.floor, lane.sliceEnd-o.Slice), lane.sliceEnd
	}
	for _, c := range o.cutters {
		if c.Kind == sql.EveryDuration {
			open := c.interval(t)
			lane.floor, lane.next, lane.ceiling = max(lane.floor, open.from), min(lane.next, open.to), max(lane.ceiling, open.to)
		}
	}
	if o.Slice > 0 {
		lane.ceiling = min(lane.ceiling, lane.sliceEnd)
	}
}

// admit runs the rows that have been kept.
func (o *operator) admit() {
	if len(o.kept) == 0 {
		return
	}
	b, f := o.admitted.Pick(o.earlyColumns.all(o.entry), o.kept), o.frames[0]
	f.reset()
	f.meta, o.kept = b.Meta, o.kept[:0]
	for i, col := range o.earlyColumns.columns {
		f.cols[col] = b.Cols[i]
	}
	for i := range column.Extend(&f.arrived, len(b.Meta)) {
		f.arrived[i] = o.past + 1 + event(i)
	}
	f.reached, o.waiting = f.arrived, o.waiting+len(b.Meta)
	o.runLevel(0)
	o.settle(passTime)
}

// reject lists a row with those of its input columns that the frame has.
func (o *operator) reject(f *frame, row int, reason operators.Reason, detail string) {
	var present []int
	for col := range o.input {
		if row < f.cols[col].Len() {
			present = append(present, col)
		}
	}
	o.ctx.Reject(operators.Rejection{Reason: reason, Detail: detail, Schema: o.input.Pick(present),
		Row: func(i int) column.Value { return f.cols[present[i]].Value(row) }})
}
