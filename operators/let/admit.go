package let

import (
	"math"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/operators"
	"github.com/freshet-sql/freshet/sql"
)

// maxTime leaves room to add any duration to a time, or to subtract two times.
const maxTime = 1<<62 - 4*operators.MaxDuration

// MaxSize is the longest window of time, in any unit.
const MaxSize = 1 << 61

// progress is how far event time has come in one partition. Times are in the plan's Unit.
type progress struct {
	newest      int64 `state:"newest"`    // the greatest time of an admitted row
	watermark   int64 `state:"watermark"` // earlier rows are late
	nextEnd     int64 `state:"next end"`  // the first end of an open interval or slice
	lastEnd     int64 `state:"last end"`  // the last end of an open interval
	sliceEnd    int64 `state:"slice end"`
	closedEarly int64 `state:"closed early"` // before this time, some group's interval may have been closed early
	latest      seqNo `state:"-"`            // of the last that happened in the partition
}

var noProgress = progress{newest: never, watermark: never, nextEnd: never, lastEnd: never, sliceEnd: never, closedEarly: never}

func (o *operator) progressOf(part int32) *progress {
	for int(part) >= len(o.progress) {
		o.progress = append(o.progress, noProgress)
	}
	return &o.progress[part]
}

// Push decides for each row whether it counts, and then runs those that do.
func (o *operator) Push(_ int, b *column.Batch) {
	b = o.rowsInRange(b)
	if b == nil {
		return
	}
	f := o.computeEarly(b)
	times := &f.cols[o.timeColumn()]
	for row, t := range times.Words {
		meta := &f.meta[row]
		p := o.progressOf(meta.Part)
		if times.IsNull(row) {
			o.reject(f, row, operators.NullTime, "its "+o.input[o.Time].Name+" is null")
			continue
		}
		if f.failure(row) != "" && meta.Kind != column.Reset {
			o.rejectFailed(p, row, t)
			continue
		}
		late := t < p.watermark
		if !late && (t < p.newest || t < p.closedEarly) {
			late = o.checkLateForGroup(p, row, t)
		}
		if late {
			o.rejectLate(p, row)
			continue
		}

		o.lateRun = 0
		if t >= p.nextEnd {
			o.advanceWatermark(p, *meta, t)
		}
		p.newest = max(p.newest, t)
		o.number(p, *meta)
		o.kept = append(o.kept, int32(row))
		if len(o.buffers) > 0 && o.waiting+len(o.kept) > o.Waiting {
			o.admit()
			o.enforceLimit(*meta)
		}
	}
	o.admit()
}

// rowsInRange leaves out the rows whose time is outside the plan's range. It returns nil if none is left.
func (o *operator) rowsInRange(b *column.Batch) *column.Batch {
	if o.From == math.MinInt64 && o.To == math.MaxInt64 {
		return b
	}
	o.rows = o.rows[:0]
	times, unit := &b.Cols[o.Time], o.input[o.Time].Type.Unit()
	for row, word := range times.Words {
		if t := unit.Micros(word); t >= o.From && t < o.To || times.IsNull(row) {
			o.rows = append(o.rows, int32(row))
		}
	}
	if len(o.rows) == 0 {
		return nil
	}
	return o.inRange.Pick(b, o.rows)
}

// computeEarly returns the rows as a frame, with their time and the columns that need no state.
func (o *operator) computeEarly(b *column.Batch) *frame {
	f := o.incoming
	f.reset()
	f.meta = b.Meta
	copy(f.cols, b.Cols)
	if o.Time == byClock {
		f.cols[o.timeColumn()].Repeat(column.TimestampValue(o.ctx.Now()), len(b.Meta))
	} else {
		o.convertTimes(f)
	}
	o.earlySteps.run(f)
	return f
}

// convertTimes fills the plan's column of times from the input's.
func (o *operator) convertTimes(f *frame) {
	times, field := &f.cols[o.timeColumn()], o.input[o.Time]
	times.AppendAll(&f.cols[o.Time])
	field.Type.Unit().AllTo(o.Unit(), times.Words)
	for row, t := range times.Words {
		if t >= maxTime || t <= -maxTime {
			f.fail(row, "its "+field.Name+" is out of the range of times")
		}
	}
}

// rejectFailed rejects a row of the input. It may still end a slice, since where those end depends on times alone.
func (o *operator) rejectFailed(p *progress, row int, t int64) {
	f := o.incoming
	if o.Slice > 0 && t >= p.sliceEnd {
		o.advanceWatermark(p, f.meta[row], t)
	}
	o.reject(f, row, operators.Failed, f.failure(row))
}

// advanceWatermark takes a partition into the slice and the intervals of a time.
func (o *operator) advanceWatermark(p *progress, cause column.Meta, t int64) {
	p.nextEnd = math.MaxInt64
	if o.Slice > 0 {
		unit := o.Unit()
		if t >= p.sliceEnd {
			o.endSlice(p, cause)
			p.sliceEnd = unit.FromMicros(operators.NextTick(o.From, o.Slice, unit.Micros(t)))
		}
		p.watermark = max(p.watermark, p.sliceEnd-unit.FromMicros(o.Slice))
		p.nextEnd = p.sliceEnd
	}
	for _, a := range o.assigners {
		if a.Kind == sql.EveryDuration {
			open := a.interval(t)
			p.watermark = max(p.watermark, open.from)
			p.nextEnd = min(p.nextEnd, open.to)
			p.lastEnd = max(p.lastEnd, open.to)
		}
	}
	if o.Slice > 0 {
		p.lastEnd = min(p.lastEnd, p.sliceEnd)
	}
}

// endSlice lets out all rows of a partition, and drops its groups.
func (o *operator) endSlice(p *progress, cause column.Meta) {
	o.admit()
	o.number(p, cause)
	o.propagate(forgetAll)
}

// admit runs the rows that have been kept, as far as they can go.
func (o *operator) admit() {
	if len(o.kept) == 0 {
		return
	}
	b := o.admitted.Pick(o.earlyColumns.all(o.incoming), o.kept)
	o.kept = o.kept[:0]

	f := o.frames[0]
	f.reset()
	f.meta = b.Meta
	for i, col := range o.earlyColumns.columns {
		f.cols[col] = b.Cols[i]
	}
	arrived := column.Extend(&f.arrived, len(b.Meta))
	for i := range arrived {
		arrived[i] = o.done + 1 + seqNo(i)
	}
	f.reached = f.arrived
	o.waiting += len(b.Meta)
	o.runLevel(0)
	o.propagate(passTime)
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
