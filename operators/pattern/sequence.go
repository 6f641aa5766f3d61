package pattern

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
)

// offerToSequence follows the rules of a pattern, and three more:
//
//  1. An attempt that does not take the row ends, unless it waits for an absence (see mayLetPass).
//  2. With every, an attempt always waits at the first stage.
//  3. A stage has at most one attempt. Each row frees all stages, and the attempts that take it
//     claim them again. Those furthest on go first, so a run in progress shuts out a newer one.
func (m *matcher) offerToSequence() {
	part := m.cause.Part
	m.replenish(part)
	hadOptionalRun := m.hasOptionalRun(part)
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
	m.settleUnmoved(part)
	if hadOptionalRun && !m.isClaimed(part, 0) {
		m.startNextRun(part)
	}
	if m.opensWithAbsence {
		m.replenish(part) // Its wait starts now, and not with the next row.
	}
}

// hasOptionalRun reports whether the first stage is "every a*" or the like, and its attempt has rows.
func (m *matcher) hasOptionalRun(part int32) bool {
	first := &m.elements[0]
	a := first.waiting.First(part)
	return m.leading > 0 && first.Min == 0 && a != column.NoRow && m.attempts[a].hasRow
}

// startNextRun offers the row that ended such a run to a new attempt, at the first stage alone.
func (m *matcher) startNextRun(part int32) {
	a, first := m.create(part), &m.elements[0]
	m.attempts[a].lastRow = 0
	m.wait(a, first)
	m.offers = m.offers[:0]
	m.addOffers(first)
	if len(m.offers) == 0 {
		m.end(a)
		return
	}
	m.accept(m.offers[0])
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
	if o.element.Max > 1 || len(m.Stages[o.element.Stage].Elements) > 1 {
		m.putBack(o.attempt, o.element.Stage)
	}
}

// putBack has an attempt wait again where it did in one stage before the row.
func (m *matcher) putBack(a int32, stage int) {
	for _, c := range m.claims {
		if c.attempt == a && c.element.Stage == stage {
			m.wait(a, c.element)
		}
	}
}

// settleUnmoved ends the attempts that did not take the row. One that may let it pass keeps its
// furthest stage instead, unless a newer attempt has claimed that.
func (m *matcher) settleUnmoved(part int32) {
	for _, c := range slices.Backward(m.claims) {
		a, stage := c.attempt, c.element.Stage
		if !m.isOpen(a) {
			continue
		}
		if m.mayLetPass(a, stage) && !m.isClaimed(part, stage) {
			m.attempts[a].lastRow = m.serial
			m.putBack(a, stage)
		} else {
			m.end(a)
		}
	}
}

// mayLetPass reports whether an attempt outlives a row that it does not take. It does if it waits
// only for an absence to last. So does the attempt without rows that every keeps at a first stage
// with an absence, since a new one would lose the time that it has waited.
func (m *matcher) mayLetPass(a int32, stage int) bool {
	if stage == 0 && m.leading > 0 && m.opensWithAbsence && !m.attempts[a].hasRow {
		return true
	}
	wantsRow := func(c offer) bool { return c.attempt == a && c.element.Stage == stage && !c.element.isTimed() }
	return !slices.ContainsFunc(m.claims, wantsRow)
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
