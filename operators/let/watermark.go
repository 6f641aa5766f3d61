package let

import "github.com/freshet-sql/freshet/operators"

// HoldsRowsBack reports whether rows of a finished plan wait for their windows to close.
func (p *Plan) HoldsRowsBack() bool { return len(p.levels) > 1 }

// nextDeadline returns the first time in a partition that an assigner has yet to see pass,
// and when on the clock the watermark passes it. That is Never if there is none.
func (o *operator) nextDeadline(a *assigner, part int32) (time, due int64) {
	if o.Time == byClock || !a.closesByTime() || int(part) >= len(a.deadlines) {
		return 0, operators.Never
	}
	deadlines := a.deadlines[part].Items
	if len(deadlines) == 0 || deadlines[0].at <= o.progressOf(part).newest {
		return 0, operators.Never
	}
	return deadlines[0].at, operators.Due(o.ctx, 0, o.Time, operators.MicrosUp(deadlines[0].at, o.Unit()))
}

// followWatermark moves a partition's time on as far as windows end that the watermark has passed.
func (o *operator) followWatermark(part int32) {
	for _, a := range o.assigners {
		if time, due := o.nextDeadline(a, part); due <= o.ctx.Now() {
			o.progressOf(part).newest = time
		}
	}
}

// Awaits returns what bounds the time column of the merged rows.
func (def Merge) Awaits() []operators.Await {
	awaits := make([]operators.Await, len(def.Streams))
	for port := range awaits {
		awaits[port] = operators.Await{Port: port, Column: def.Time}
	}
	return awaits
}

// dueToRelease returns when on the clock all watermarks pass a partition's earliest row, or Never.
func (m *merge) dueToRelease(part int32) int64 {
	if m.queue.Len(part) == 0 || !operators.OnEventTime(m.ctx) {
		return operators.Never
	}
	earliest := operators.Micros(m.heaps[part].Items[0].time, m.Schema[m.Time].Type.Unit())
	due := int64(never)
	for port := range m.Streams {
		due = max(due, operators.Due(m.ctx, port, m.Time, earliest+1))
	}
	return due
}
