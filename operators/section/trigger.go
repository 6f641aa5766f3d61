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
	started bool
	touched bool  // by the open batch
	time    int64 // of the last row applied
	round   int64 // how many calculations there have been
	pending int64 // the keys whose row no calculation has seen
	since   int64 // the clock when the first of those came

	origin int64 // of the clock's ticks, or the start of the open interval
	due    int64 // of the next tick, or the end of a wait

	heldTime, heldKeys int64
}

func (p *progress) startRound() { p.pending, p.round = 0, p.round+1 }

// hold has the rows that wait outside the section while its time still lacks keys.
type hold struct {
	rows     *column.Store // as evaluated
	lists    column.Lists  // by partition
	keys     *column.Keys
	released *column.Batch // scratch
}

func (h *hold) clear(part int32) {
	h.rows.ReleaseList(&h.lists, part)
	h.rows.Recycle()
	for slot := range h.keys.In(part) {
		h.keys.Delete(slot)
	}
}

// copyOut returns the rows of a partition, until the next call.
func (h *hold) copyOut(cause column.Meta) *column.Batch {
	handles := h.lists.AppendTo(nil, cause.Part)
	h.released.Reset()
	h.rows.Gather(h.released.Cols, handles)
	for _, handle := range handles {
		h.released.Meta = append(h.released.Meta, h.rows.Meta(handle, cause))
	}
	return h.released
}

func (s *section) holding(part int32) bool { return s.hold.lists.Len(part) > 0 }

func (s *section) Start(part int32) { column.At(&s.parts, part).origin = s.ctx.Now() }

func (s *section) Push(_ int, b *column.Batch) {
	s.purger.Sweep()
	in := s.intake.Eval(b)
	for row := range in.Meta {
		part := in.Meta[row].Part
		if p := column.At(&s.parts, part); !p.touched && (s.Trigger.When == PerBatch || s.Trigger.When == KeyCount) {
			p.touched, s.touched = true, append(s.touched, part)
		}
	}
	if s.bulk != nil && (s.Time == NoTime || !in.Cols[s.timeColumn].MayHaveNulls()) {
		s.takeAll(in)
	} else {
		for row := range in.Meta {
			s.take(in, row)
		}
	}
	s.out.Emit()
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

func (s *section) markPending(part int32, p *progress) {
	if p.pending++; p.pending > 1 || s.Trigger.When == PerRow {
		return
	}
	if p.since = s.ctx.Now(); s.Trigger.When == ClockInterval {
		p.due = operators.NextTick(p.origin, s.Trigger.Every, p.since)
		s.ctx.Wake(part, p.due)
	}
}

func (s *section) takeInInterval(in *column.Batch, row int) {
	p, start := &s.parts[in.Meta[row].Part], calendar.FloorTo(in.Cols[s.timeColumn].Words[row], s.Trigger.Every)
	if p.started && start < p.origin {
		s.reject(in, row, operators.Late, "its interval has closed")
		return
	}
	if start > p.origin {
		s.calculate(in.Meta[row])
	}
	p.started, p.origin = true, start
	s.apply(in, row)
}

func (s *section) takeCounted(in *column.Batch, row int) {
	cause, t := in.Meta[row], in.Cols[s.timeColumn].Words[row]
	p := &s.parts[cause.Part]
	if s.holding(cause.Part) && t > p.heldTime {
		s.release(cause)
	}
	waits := s.Trigger.OrNext > 0 || s.Trigger.OrWait > 0
	switch {
	case !p.started || t == p.time:
		p.started = true
		s.apply(in, row)
	case t < p.time || s.holding(cause.Part) && t < p.heldTime:
		s.reject(in, row, operators.Late, "the cross-section has moved on to a later time")
	case s.holding(cause.Part):
		s.keep(in, row)
	case waits && p.pending > 0 && p.pending < s.Trigger.Count:
		if p.heldTime, p.heldKeys = t, 0; s.Trigger.OrWait > 0 {
			p.due = s.ctx.Now() + s.Trigger.OrWait
			s.ctx.Wake(cause.Part, p.due)
		}
		s.keep(in, row)
	default:
		s.moveOn(cause)
		s.apply(in, row)
	}
}

func (s *section) keep(in *column.Batch, row int) {
	part, before := in.Meta[row].Part, s.hold.keys.Len()
	s.hold.lists.PushBack(part, s.hold.rows.Add(in, row))
	s.hold.keys.Slot(in, s.keyColumns, row)
	s.parts[part].heldKeys += int64(s.hold.keys.Len() - before)
}

// moveOn ends the section's present time.
func (s *section) moveOn(cause column.Meta) {
	if s.calculate(cause); s.Trigger.LastBatchOnly {
		s.empty(cause.Part)
	}
}

// release ends a hold.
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
	for _, part := range s.touched {
		p, t := &s.parts[part], &s.Trigger
		p.touched = false
		complete := p.pending >= t.Count
		if s.holding(part) && (t.OrNext > 0 && p.heldKeys >= t.OrNext || t.OrWait > 0 && complete) {
			s.release(s.ctx.Origin(part))
		} else if complete {
			s.calculate(s.ctx.Origin(part))
		}
	}
	s.touched = s.touched[:0]
	s.out.Emit()
}

func (s *section) Timer(part int32) {
	s.purger.Timer(part)
	p := column.At(&s.parts, part)
	ticks := s.Trigger.When == ClockInterval && p.pending > 0
	switch {
	case !ticks && (s.Trigger.OrWait == 0 || !s.holding(part)):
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
		if column.At(&s.parts, part); s.holding(part) {
			s.release(s.ctx.Origin(part))
		}
		s.calculate(s.ctx.Origin(part))
	}
	s.out.Emit()
}
