package section

import (
	"fmt"

	"github.com/freshet-sql/freshet/internal/data/calendar"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/operators"
)

// When is the kind of a Trigger.
type When uint8

// The kinds of trigger.
const (
	PerBatch When = iota
	PerRow
	ClockInterval
	EventInterval
	KeyCount
)

// Trigger says when a section calculates.
type Trigger struct {
	When  When
	Every int64 // microseconds of the clock, or for an EventInterval units of the time column

	// The rest belongs to KeyCount. At most one of OrNext and OrWait is above zero.
	Count, OrNext int64
	OrWait        int64 // microseconds
	LastBatchOnly bool
}

func (t Trigger) waitsFor() string {
	switch t.When {
	case ClockInterval:
		return "the clock"
	case EventInterval:
		return "a row past the interval's end"
	case KeyCount:
		return fmt.Sprintf("%d keys, or a later time", t.Count)
	}
	return "the end of the batch"
}

// progress is where the trigger of one partition stands.
type progress struct {
	started bool  `state:"started"`
	touched bool  `state:"-"`             // it is in section.touched
	time    int64 `state:"time"`          // of the last row applied
	round   int64 `state:"round"`         // how many calculations there have been
	pending int64 `state:"pending keys"`  // those whose row no calculation has seen
	since   int64 `state:"pending since"` // the clock when the first of those came

	origin int64 `state:"origin"` // of the clock's ticks, or the start of the open interval
	due    int64 `state:"due"`    // of the next tick, or the end of a wait

	heldTime int64 `state:"held time"` // of the rows in the hold
	heldKeys int64 `state:"held keys"` // how many different keys they have
}

func (p *progress) startRound() {
	p.pending = 0
	p.round++
}

func (s *section) Start(part int32) { s.parts.At(part).origin = s.ctx.Now() }

func (s *section) Push(_ int, b *column.Batch) {
	s.purger.Sweep()
	in := s.intake.Eval(b)
	s.notePartitions(in.Meta)
	if s.bulk != nil && (s.Time == NoTime || !in.Cols[s.timeColumn].MayHaveNulls()) {
		s.takeAll(in)
	} else {
		for row := range in.Meta {
			s.take(in, row)
		}
	}
	s.awaitWatermark(in.Meta)
	s.out.Emit()
}

// notePartitions makes room for the partitions of some rows, and lists them for EndBatch if the trigger acts then.
func (s *section) notePartitions(metas []column.Meta) {
	actsAtEnd := s.Trigger.When == PerBatch || s.Trigger.When == KeyCount
	for row := range metas {
		part := metas[row].Part
		if p := s.parts.At(part); actsAtEnd && !p.touched {
			p.touched = true
			s.touched.PushBack(0, part)
		}
	}
}

func (s *section) take(in *column.Batch, row int) {
	switch {
	case s.Time != NoTime && in.Cols[s.timeColumn].IsNull(row):
		s.reject(in, row, operators.NullTime, "the cross-section's time column is null")
	case s.Trigger.When == KeyCount:
		s.takeCounted(in, row)
	case s.Trigger.When == EventInterval:
		s.takeInInterval(in, row)
	default:
		s.apply(in, row)
		s.afterRow(in.Meta[row])
	}
}

func (s *section) afterRow(cause column.Meta) {
	if s.Trigger.When == PerRow {
		s.calculate(cause)
	}
}

func (s *section) reject(in *column.Batch, row int, reason operators.Reason, detail string) {
	s.ctx.Reject(operators.Rejection{Reason: reason, Detail: detail, Row: s.intake.Original(in, row)})
}

// markPending counts a key whose row the next calculation will see.
func (s *section) markPending(part int32, p *progress) {
	p.pending++
	if p.pending > 1 || s.Trigger.When == PerRow {
		return
	}
	p.since = s.ctx.Now()
	if s.Trigger.When == ClockInterval {
		p.due = operators.NextTick(p.origin, s.Trigger.Every, p.since)
		s.ctx.Wake(part, p.due)
	}
}

func (s *section) takeInInterval(in *column.Batch, row int) {
	p := &s.parts[in.Meta[row].Part]
	start := calendar.FloorTo(in.Cols[s.timeColumn].Words[row], s.Trigger.Every)
	if p.started && start < p.origin {
		s.reject(in, row, operators.Late, "its interval has closed")
		return
	}
	if start > p.origin {
		s.calculate(in.Meta[row])
	}
	p.started = true
	p.origin = start
	s.apply(in, row)
}

// takeCounted applies a row of the section's present time. A row of a later
// time ends the present one, or is held if that may still get the keys that it lacks.
func (s *section) takeCounted(in *column.Batch, row int) {
	cause := in.Meta[row]
	t := in.Cols[s.timeColumn].Words[row]
	p := &s.parts[cause.Part]
	if s.hold.has(cause.Part) && t > p.heldTime {
		s.release(cause)
	}
	isHolding := s.hold.has(cause.Part)
	mayWait := s.Trigger.OrNext > 0 || s.Trigger.OrWait > 0
	lacksKeys := p.pending > 0 && p.pending < s.Trigger.Count
	switch {
	case !p.started || t == p.time:
		p.started = true
		s.apply(in, row)
	case t < p.time || isHolding && t < p.heldTime:
		s.reject(in, row, operators.Late, "the cross-section has moved on to a later time")
	case isHolding:
		s.holdRow(in, row)
	case mayWait && lacksKeys:
		s.startHold(cause.Part, t)
		s.holdRow(in, row)
	default:
		s.moveOn(cause)
		s.apply(in, row)
	}
}

func (s *section) startHold(part int32, t int64) {
	p := &s.parts[part]
	p.heldTime = t
	p.heldKeys = 0
	if s.Trigger.OrWait > 0 {
		p.due = s.ctx.Now() + s.Trigger.OrWait
		s.ctx.Wake(part, p.due)
	}
}

func (s *section) holdRow(in *column.Batch, row int) {
	isNewKey := s.hold.add(in, row, s.keyColumns)
	if isNewKey {
		s.parts[in.Meta[row].Part].heldKeys++
	}
}

// moveOn ends the section's present time.
func (s *section) moveOn(cause column.Meta) {
	s.calculate(cause)
	if s.Trigger.LastBatchOnly {
		s.dropAll(cause.Part)
	}
}

// release ends the present time, and applies the held rows as the next.
func (s *section) release(cause column.Meta) {
	s.moveOn(cause)
	held := s.hold.copyOut(cause)
	s.hold.clear(cause.Part)
	for row := range held.Meta {
		s.apply(held, row)
	}
	if s.parts[cause.Part].pending >= s.Trigger.Count {
		s.calculate(cause)
	}
}

func (s *section) EndBatch() {
	s.purger.Sweep()
	for s.touched.Len(0) > 0 {
		part := s.touched.PopFront(0)
		p := &s.parts[part]
		p.touched = false
		isComplete := p.pending >= s.Trigger.Count // always, for PerBatch
		nextHasEnough := s.Trigger.OrNext > 0 && p.heldKeys >= s.Trigger.OrNext
		waitHasPaid := s.Trigger.OrWait > 0 && isComplete
		if s.hold.has(part) && (nextHasEnough || waitHasPaid) {
			s.release(s.ctx.Origin(part))
		} else if isComplete {
			s.calculate(s.ctx.Origin(part))
		}
	}
	s.out.Emit()
}

func (s *section) Timer(part int32) {
	s.purger.Timer(part)
	s.closePassed(part)
	p := s.parts.At(part)
	ticks := s.Trigger.When == ClockInterval && p.pending > 0
	waits := s.Trigger.OrWait > 0 && s.hold.has(part)
	switch {
	case !ticks && !waits: // the timer was the purger's, or is out of date
	case s.ctx.Now() < p.due:
		s.ctx.Wake(part, p.due)
	case ticks:
		s.calculate(s.ctx.Origin(part))
	default:
		s.release(s.ctx.Origin(part))
	}
	s.out.Emit()
}

func (s *section) Flush(int) {
	s.purger.Sweep()
	for part := range s.ctx.Partitions() {
		if s.hold.has(part) {
			s.release(s.ctx.Origin(part))
		}
		s.calculate(s.ctx.Origin(part))
	}
	s.out.Emit()
}
