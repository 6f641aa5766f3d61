package pattern

import "github.com/freshet-sql/freshet/internal/data/column"

// offerToSequence follows the rules of a pattern, and three more:
//
//  1. An attempt that does not take the row ends.
//  2. With every, an attempt always waits at the first stage.
//  3. A stage has at most one attempt. Each row frees all stages, and the attempts that take it
//     claim them again. Those furthest on go first, so a run in progress shuts out a newer one.
func (m *matcher) offerToSequence() {
	part := m.cause.Part
	m.replenish(part)
	m.serial++
	m.offers = m.offers[:0]
	for stage := len(m.Stages) - 1; stage >= 0; stage-- {
		m.addStageOffers(stage)
	}
	m.freeStages(part)
	for _, o := range m.offers {
		if m.isOpen(o.attempt) {
			m.reclaim(o)
			m.accept(o)
		}
	}
	m.endThoseThatPassed()
	if m.elements[0].Absent {
		m.replenish(part) // Its wait starts now, and not with the next row.
	}
}

// freeStages takes every attempt out of its lists, and notes in m.claims where it was.
func (m *matcher) freeStages(part int32) {
	m.claims = m.claims[:0]
	for i := range m.elements {
		e := &m.elements[i]
		if a := e.waiting.First(part); a != column.NoRow {
			m.claims = append(m.claims, offer{attempt: a, element: e})
			m.leave(a, e)
		}
	}
}

// reclaim puts an attempt that takes the row back at that stage, if it may go on waiting there.
func (m *matcher) reclaim(o offer) {
	if o.element.Max == 1 && len(m.Stages[o.element.Stage].Elements) == 1 {
		return
	}
	for _, c := range m.claims {
		if c.attempt == o.attempt && c.element.Stage == o.element.Stage {
			m.wait(c.attempt, c.element)
		}
	}
}

// endThoseThatPassed ends the attempts that did not take the row.
func (m *matcher) endThoseThatPassed() {
	for _, c := range m.claims {
		if m.isOpen(c.attempt) {
			m.end(c.attempt)
		}
	}
}

func (m *matcher) isClaimed(part int32, stage int) bool {
	for _, i := range m.Stages[stage].Elements {
		if m.elements[i].waiting.Len(part) > 0 {
			return true
		}
	}
	return false
}

// replenish gives the first stage an attempt, if it has none and is under every.
func (m *matcher) replenish(part int32) {
	if m.leading > 0 && !m.isClaimed(part, 0) {
		m.begin(part)
	}
}
