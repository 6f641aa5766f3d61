package join

import "github.com/freshet-sql/freshet/operators"

// Timed is a join whose rows wait for the time columns of its sides.
type Timed interface {
	// Awaits returns what bounds a column of the output, or nil if nothing does.
	Awaits(col int) []operators.Await
}

// Awaits implements Timed.
func (a Asof) Awaits(col int) []operators.Await { return a.awaitsOfLeft(col, 0) }

// Awaits implements Timed.
func (w Window) Awaits(col int) []operators.Await {
	if w.SincePrevious {
		return w.awaitsOfLeft(col, 0)
	}
	return w.awaitsOfLeft(col, w.High)
}

// Awaits implements Timed. A pair has one time, and is out once both sides have passed it.
func (e Equi) Awaits(col int) []operators.Await {
	left, right := e.Sides[Left], e.Sides[Right]
	if !left.outputsTimeAt(col) && !right.outputsTimeAt(col-len(left.Output)) {
		return nil
	}
	return []operators.Await{{Port: Left, Column: left.Time}, {Port: Right, Column: right.Time}}
}

// awaitsOfLeft bounds the time of the left side, whose rows wait until the right side is reach past them.
func (s Spec) awaitsOfLeft(col int, reach int64) []operators.Await {
	left, right := s.Sides[Left], s.Sides[Right]
	if !left.outputsTimeAt(col) {
		return nil
	}
	return []operators.Await{{Port: Left, Column: left.Time}, {Port: Right, Column: right.Time, Lag: operators.Shift(reach)}}
}

func (s *Side) outputsTimeAt(place int) bool {
	return place >= 0 && place < len(s.Output) && s.Output[place] == s.Time
}

// dueFor returns the time on the clock at which the right side's watermark has passed all matches of a left row.
func (o *ordered) dueFor(leftTime int64) int64 {
	right := &o.sides[Right]
	last := operators.Micros(plus(leftTime, o.keyReach), right.Schema[right.Time].Type.Unit())
	return operators.Due(o.ctx, Right, right.Time, last+1)
}

// awaitsWatermark reports whether a watermark may make left rows ready.
func (o *ordered) awaitsWatermark() bool {
	return o.keyReach != Never && operators.OnEventTime(o.ctx)
}

// Timer emits the left rows that the watermark has made ready, and then expires what is due.
func (o *ordered) Timer(slot int32) {
	o.now = o.ctx.Now()
	if o.awaitsWatermark() {
		o.releasePassed(slot)
	}
	o.join.Timer(slot)
}

func (o *ordered) releasePassed(slot int32) {
	part, cause := o.partition(slot), o.ctx.Origin(slot)
	for {
		earliest, waits := part.byTime.earliest()
		if !waits {
			return
		}
		if due := o.dueFor(earliest); due > o.now {
			operators.WakeAt(o.ctx, slot, due)
			return
		}
		o.ready = part.byTime.popBefore(o.ready[:0], earliest, -1, &o.join)
		sortByArrival(o.ready)
		for _, r := range o.ready {
			o.release(r.handle, part, &cause)
		}
	}
}
