package pattern

import "github.com/freshet-sql/freshet/internal/data/column"

// offerToSequence follows the rules of a pattern, and three more. An attempt that does not take
// the row ends. With every, one always waits at the first stage. And after the row a stage has at
// most one attempt, the first to claim it.
func (m *matcher) offerToSequence() {
	part := m.cause.Part
	m.replenish(part)
	m.serial++
	m.offers, m.claims = m.offers[:0], m.claims[:0]
	for stage := len(m.Stages) - 1; stage >= 0; stage-- {
		m.stageOffers(stage)
	}
	for i := range m.elements {
		e := &m.elements[i]
		if a := e.waiting.First(part); a != column.NoRow {
			m.claims = append(m.claims, offer{a, e})
			m.leave(a, e)
		}
	}
	for _, o := range m.offers {
		if at := &m.list[o.attempt]; at.seen != m.serial && at.stage >= 0 {
			m.reclaim(o)
			m.accept(o)
		}
	}
	for _, c := range m.claims {
		if at := &m.list[c.attempt]; at.seen != m.serial && at.stage >= 0 {
			m.end(c.attempt)
		}
	}
	m.endOffer()
	if m.elements[0].Absent {
		m.replenish(part) // its wait starts now, and not with the next row
	}
}

// reclaim puts an attempt that takes the row back at that stage, if it will still wait there.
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

func (m *matcher) isClaimed(part int32, stage int) bool {
	for _, i := range m.Stages[stage].Elements {
		if m.elements[i].waiting.Len(part) > 0 {
			return true
		}
	}
	return false
}

func (m *matcher) replenish(part int32) {
	if m.leading > 0 && !m.isClaimed(part, 0) {
		m.begin(part)
	}
}
