package window

import (
	"cmp"
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
)

// model is one partition of a window, done the slow and plain way.
type model struct {
	now        int64
	held, open []event
	counts     map[int64]int
	edge       int64 // a boundary or a deadline, 0 before the first row
	step       string
	steps      []string
}

// modelRule is called for each row, and for each millisecond.
type modelRule struct {
	arrive func(*model, event)
	tick   func(*model)
}

func (m *model) endStep() {
	if m.step != "" {
		m.steps = append(m.steps, m.step)
		m.step = ""
	}
}

func (m *model) admit(e event) {
	m.held = append(m.held, e)
	m.step += describe(column.Current, e.id, e.stamp)
}

func (m *model) drop(e event) {
	m.held = slices.DeleteFunc(slices.Clone(m.held), func(held event) bool { return held == e })
}

func (m *model) expire(e event) {
	m.drop(e)
	m.step += describe(column.Expired, e.id, m.now)
}

func (m *model) expireWhile(leaves func(oldest event) bool) {
	for len(m.held) > 0 && leaves(m.held[0]) {
		m.expire(m.held[0])
	}
}

func (m *model) endBatch() {
	if len(m.held)+len(m.open) == 0 {
		return
	}
	m.expireWhile(func(event) bool { return true })
	m.step += describe(column.Reset, 0, 0)
	for _, e := range m.open {
		m.admit(e)
	}
	m.open = nil
}

func admitUpTo(n int) func(*model, event) {
	return func(m *model, e event) {
		m.expireWhile(func(event) bool { return len(m.held) == n })
		m.admit(e)
	}
}

func expireAfter7(m *model) { m.expireWhile(func(e event) bool { return e.stamp+7 <= m.now }) }

func gather(m *model, e event) {
	m.open = append(m.open, e)
	m.edge = cmp.Or(m.edge, m.now)
}

var models = map[string]modelRule{
	"length(3)":        {arrive: admitUpTo(3)},
	"time(7)":          {arrive: (*model).admit, tick: expireAfter7},
	"timeLength(7, 3)": {arrive: admitUpTo(3), tick: expireAfter7},
	"externalTime(ts, 9)": {arrive: func(m *model, e event) {
		m.expireWhile(func(oldest event) bool { return oldest.ts+9 <= e.ts })
		m.admit(e)
	}},
	"sort(4, k, 'desc')": {arrive: func(m *model, e event) {
		m.admit(e)
		if len(m.held) > 4 {
			m.expire(slices.MaxFunc(m.held, func(a, b event) int { return cmp.Or(cmp.Compare(b.k, a.k), cmp.Compare(a.id, b.id)) }))
		}
	}},
	"delay(7)": {
		arrive: func(m *model, e event) { m.held = append(m.held, e) },
		tick: func(m *model) {
			for len(m.held) > 0 && m.held[0].stamp+7 == m.now {
				m.steps = append(m.steps, describe(column.Current, m.held[0].id, m.now))
				m.held = m.held[1:]
			}
		},
	},
	"session(4, k, 3)": {arrive: (*model).admit, tick: func(m *model) {
		for _, last := range m.held {
			goesOn := slices.ContainsFunc(m.held, func(e event) bool { return e.k == last.k && e.id > last.id && e.stamp < last.stamp+4 })
			for _, e := range m.held {
				if !goesOn && last.stamp+4+3 == m.now && e.k == last.k && e.id <= last.id {
					m.expire(e)
				}
			}
		}
	}},
	"frequent(2, k)": {arrive: func(m *model, e event) {
		full := m.counts[e.k] == 0 && len(m.held) == 2
		for _, held := range m.held {
			if held.k == e.k {
				m.drop(held)
			} else if full {
				m.counts[held.k]--
				if m.counts[held.k] == 0 {
					m.expire(held)
				}
			}
		}
		if len(m.held) < 2 {
			m.counts[e.k]++
			m.admit(e)
		}
	}},
	"lengthBatch(3)": {arrive: func(m *model, e event) {
		gather(m, e)
		if len(m.open) == 3 {
			m.endBatch()
		}
	}},
	"lengthBatch(3, true)": {arrive: func(m *model, e event) {
		if len(m.held) == 3 {
			m.endBatch()
		}
		m.admit(e)
	}},
	"timeBatch(6)": {arrive: gather, tick: func(m *model) {
		if (m.now-m.edge)%6 == 0 {
			m.endBatch()
		}
	}},
	"timeBatch(6, 2, true)": {arrive: (*model).admit, tick: func(m *model) {
		if m.now%6 == 2 {
			m.endBatch()
		}
	}},
	"externalTimeBatch(ts, 10, 0)": {arrive: func(m *model, e event) {
		if e.ts >= m.edge {
			m.endBatch()
			m.edge = e.ts/10*10 + 10
		}
		m.open = append(m.open, e)
	}},
	"cron('* * * * * ?')": {arrive: gather, tick: func(m *model) {
		if m.now%1000 == 0 && len(m.open) > 0 {
			m.endBatch()
		}
	}},
}
