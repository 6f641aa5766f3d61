package window

import (
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/operators"
)

// externalTimeBatch cuts batches at even boundaries of the time that rows carry.
type externalTimeBatch struct {
	batches
	externalTimeBatchRule
	spans []span // by partition
}

type externalTimeBatchRule struct {
	times  timeColumn
	period int64 // in the units of times, like start
	// The boundaries start at the first row's cell in startColumn, or if that is negative at start.
	startColumn int
	start       int64
	timeout     int64 // of the clock, or 0
	restamp     bool
}

// span is the stretch of time whose rows a partition is gathering.
type span struct {
	start, end int64
	tick       int64 // the next timeout, or an earlier one while no row waits
	begun      bool
	sent       bool // a timeout has handed on some of its rows: the held ones
}

func defineExternalTimeBatch(a *arguments) rule {
	x := externalTimeBatchRule{times: a.timeColumn()}
	x.period, x.startColumn = a.periodIn(x.times), x.times.col
	if a.nextIsColumn() {
		x.startColumn = a.timeColumn().col
	} else if a.more() {
		x.startColumn, x.start = -1, a.start(x.times.tick)
	}
	if a.more() {
		x.timeout = a.duration("timeout")
	}
	x.restamp = a.flag("restamp")
	a.batched("a later row", false)
	return x
}

func (r externalTimeBatchRule) newPolicy(w *Window) (policy, error) {
	return &externalTimeBatch{batches: batches{plain: plain{w}}, externalTimeBatchRule: r}, nil
}

func (x *externalTimeBatch) arrive(handle int32) {
	t, ok := x.timeOf(handle, x.times)
	if !ok {
		return
	}
	s := column.At(&x.spans, x.part)
	if !s.begun {
		s.start = x.startOf(handle, t)
	}
	if !s.begun || t >= s.end {
		x.send(s)
		*s = span{start: s.start, end: t + x.period - (t-s.start)%x.period, tick: x.now, begun: true}
	}
	if x.restamp {
		x.store.Set(handle, x.times.col, column.Value{Word: s.end})
	}
	x.add(handle)
	if x.timeout > 0 && x.openSize() == 1 {
		s.tick = operators.NextTick(s.tick, x.timeout, x.now)
		x.wake(s.tick)
	}
}

func (x *externalTimeBatch) startOf(first int32, t int64) int64 {
	switch {
	case x.startColumn < 0:
		return x.start
	case x.store.IsNull(first, x.startColumn):
		return t
	}
	return inTicks(x.store.Value(first, x.startColumn), x.times.tick)
}

// send hands on all rows of the span, also those sent before, if it has new ones.
func (x *externalTimeBatch) send(s *span) {
	switch {
	case x.openSize() == 0:
	case !s.sent:
		x.end()
	default:
		for handle := range x.each {
			x.expired(handle)
		}
		x.reset(x.oldest())
		for handle := range x.each {
			x.current(handle)
		}
		x.admitOpen()
	}
}

func (x *externalTimeBatch) timer() {
	if x.timeout == 0 || x.openSize() == 0 {
		return
	}
	if s := &x.spans[x.part]; s.tick <= x.now {
		x.send(s)
		s.sent = true
	} else {
		x.wake(s.tick)
	}
}

func (x *externalTimeBatch) flush() {
	s := column.At(&x.spans, x.part)
	if s.sent {
		x.send(s)
	} else {
		x.batches.flush()
	}
}

func (x *externalTimeBatch) forget() {
	x.batches.forget()
	*column.At(&x.spans, x.part) = span{}
}

func (x *externalTimeBatch) save(e *column.Encoder) {
	x.batches.save(e)
	s := column.At(&x.spans, x.part)
	e.Word(s.start)
	e.Word(s.end)
	e.Word(s.tick)
	e.Bool(s.begun)
	e.Bool(s.sent)
}

func (x *externalTimeBatch) load(d *column.Decoder) {
	x.batches.load(d)
	*column.At(&x.spans, x.part) = span{start: d.Word(), end: d.Word(), tick: d.Word(), begun: d.Bool(), sent: d.Bool()}
}
