package pattern

import (
	"cmp"
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
)

// begin starts an attempt without rows at the first stage.
func (m *matcher) begin(part int32) { m.settle(m.create(part), 0) }

// settle sends an attempt on to a stage, and ends it if it then waits nowhere.
func (m *matcher) settle(a int32, stage int) {
	m.enter(a, stage)
	if m.list[a].waits == 0 {
		m.end(a)
	}
}

// enter has an attempt wait at a stage, or past the last one match.
func (m *matcher) enter(a int32, stage int) {
	if stage == len(m.Stages) {
		m.match(a)
		m.leaveBefore(a, stage)
		return
	}
	if m.Sequence && m.isClaimed(m.list[a].part, stage) {
		return
	}
	m.arrivals++
	at := &m.list[a]
	at.stage, at.arrival = int32(stage), m.arrivals
	elements := m.Stages[stage].Elements
	for _, i := range elements {
		if m.elements[i].isTimed() {
			at.reached = m.ctx.Now()
		}
		m.wait(a, &m.elements[i])
	}
	if m.elements[elements[0]].Min == 0 {
		m.complete(a, stage)
	}
}

// complete starts the attempts that every asks for, and sends this one on.
func (m *matcher) complete(a int32, stage int) {
	if !m.Sequence {
		for _, first := range m.Stages[stage].Restarts {
			if m.tookRowSince(a, first) {
				m.settle(m.copyBefore(a, first), first)
			} else {
				m.list[a].owes = int32(first + 1) // starting one now would go on for ever
			}
		}
	}
	m.enter(a, stage+1)
}

func (m *matcher) tookRowSince(a int32, stage int) bool {
	for i := m.Stages[stage].Elements[0]; i < len(m.elements); i++ {
		if *m.cell(a, &m.elements[i], countCell) > 0 {
			return true
		}
	}
	return false
}

func (m *matcher) leaveBefore(a int32, stage int) {
	for i := 0; i < len(m.elements) && m.elements[i].Stage < stage; i++ {
		m.leave(a, &m.elements[i])
	}
}

// stageOffers lists who can take the offered row at a stage, in the order they got there.
func (m *matcher) stageOffers(stage int) []offer {
	start, elements := len(m.offers), m.Stages[stage].Elements
	for _, i := range elements {
		m.findOffers(&m.elements[i])
	}
	if len(elements) > 1 {
		slices.SortStableFunc(m.offers[start:], func(x, y offer) int {
			return cmp.Compare(m.list[x.attempt].arrival, m.list[y.attempt].arrival)
		})
	}
	return m.offers[start:]
}

func (m *matcher) offerToPattern() {
	m.serial++
	for stage := len(m.Stages) - 1; stage >= 0; stage-- {
		m.offers = m.offers[:0]
		for _, o := range m.stageOffers(stage) {
			m.accept(o)
		}
	}
	m.endOffer()
}

// accept lets an attempt take the offered row, unless it has already.
func (m *matcher) accept(o offer) {
	a, e := o.attempt, o.element
	at := &m.list[a]
	if at.seen == m.serial || at.stage < 0 {
		return
	}
	at.seen = m.serial
	switch {
	case m.isOverdue(a, m.cause.Stamp):
		m.timeOut(a)
	case e.Absent:
		m.breakAbsence(a, e)
	default:
		m.take(a, e)
	}
}

func (m *matcher) take(a int32, e *element) {
	if first := int(m.list[a].owes) - 1; first >= 0 {
		m.list[a].owes = 0
		m.settle(m.copyBefore(a, first), first)
	}
	m.leaveBefore(a, e.Stage)
	count := m.capture(a, e)
	if count == e.Max && e.Max != MaxCount {
		m.leave(a, e)
	}
	switch {
	case count == e.Min:
		m.fulfil(a, e)
	case count > e.Min && m.Sequence:
		m.enter(a, e.Stage+1) // it claims the next stage anew after each row
	}
	if m.list[a].waits == 0 {
		m.end(a)
	}
}

// fulfil completes the stage of an element that is done, unless it needs its other element too.
func (m *matcher) fulfil(a int32, e *element) {
	stage := &m.Stages[e.Stage]
	for _, i := range stage.Elements {
		other := &m.elements[i]
		if other == e {
			continue
		}
		if !stage.Either && *m.cell(a, other, countCell) == 0 && (!other.Absent || other.isTimed()) {
			return
		}
		m.leave(a, other)
	}
	m.complete(a, e.Stage)
}

// breakAbsence handles a row that was not to come.
func (m *matcher) breakAbsence(a int32, e *element) {
	stage, part := &m.Stages[e.Stage], m.list[a].part
	m.leave(a, e)
	if stage.Either && slices.ContainsFunc(stage.Elements,
		func(i int) bool { return *m.cell(a, &m.elements[i], listCell) != column.NoSlot }) {
		return
	}
	m.end(a)
	if e.Stage == 0 && (e.isTimed() || m.leading > 0) {
		m.begin(part)
	}
}

// Timer completes the absences that have lasted, from the last stage to the first.
func (m *matcher) Timer(part int32) {
	m.cause = m.ctx.Origin(part)
	now := m.cause.Stamp
	m.expire(part, now)
	for i := len(m.elements) - 1; i >= 0; i-- {
		e := &m.elements[i]
		for a := e.timed.First(part); a != column.NoRow; a = e.timed.First(part) {
			if due := m.list[a].reached + e.For; due > now {
				m.ctx.Wake(part, due)
				break
			}
			m.leaveBefore(a, e.Stage)
			m.leave(a, e)
			*m.cell(a, e, countCell) = 1
			if m.fulfil(a, e); m.list[a].waits == 0 {
				m.end(a)
			}
		}
	}
	if m.Sequence {
		m.replenish(part)
	}
	m.send()
}

func (m *matcher) isOverdue(a int32, now int64) bool {
	return m.Within >= 0 && m.list[a].hasRow && now-m.list[a].since > m.Within
}

// expire ends the attempts that within has run out for.
func (m *matcher) expire(part int32, now int64) {
	for a := m.started.First(part); a != column.NoRow && m.isOverdue(a, now); a = m.started.First(part) {
		m.timeOut(a)
	}
}

func (m *matcher) timeOut(a int32) {
	at := m.list[a]
	m.end(a)
	if at.stage < m.leading && !m.Sequence {
		m.begin(at.part)
	}
}
