package section_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/freshet-sql/freshet/internal/data/calendar"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/testkit/enginetest"
)

type event struct{ ts, part, key, group, x int64 }

// shape is a selection, and a naive way to compute it over the rows that a group uses.
type shape struct {
	text    string
	grouped bool
	lines   func(rows []event) []string
}

func total(rows []event) (sum int64) {
	for _, e := range rows {
		sum += e.x
	}
	return sum
}

func byX(a, b event) int { return cmp.Compare(a.x, b.x) }

func summary(rows []event) []string {
	return []string{enginetest.Line(len(rows), total(rows), slices.MaxFunc(rows, byX).x, rows[0].x, rows[len(rows)-1].key)}
}

func perKey(rows []event) (lines []string) {
	for _, e := range rows {
		below := slices.DeleteFunc(slices.Clone(rows), func(other event) bool { return other.x >= e.x })
		lines = append(lines, enginetest.Line(e.key, e.x-total(rows), len(below)+1))
	}
	return lines
}

var shapes = []shape{
	{"count() as n, sum(x) as s, max(x) as m, first(x) as f, last(key) as l", false, summary},
	{"count() as n, sum(x) as s, max(x) as m, first(x) as f, last(key) as l group by g", true, summary},
	{"key, x - sum(x) as d, rank(x) as r", false, perKey},
	{"key, x - sum(x) as d, rank(x) as r group by g", true, perKey},
	{"key, x order by x desc limit 2 offset 1", false, func(rows []event) (lines []string) {
		slices.SortStableFunc(rows, func(a, b event) int { return byX(b, a) })
		for _, e := range rows[1:min(3, len(rows))] {
			lines = append(lines, enginetest.Line(e.key, e.x))
		}
		return lines
	}},
}

var filters = []struct {
	text  string
	picks func(e event, all []event) bool
}{
	{"", func(event, []event) bool { return true }},
	{"", func(event, []event) bool { return true }},
	{"where x > 3", func(e event, _ []event) bool { return e.x > 3 }},
	{"where x * count() >= sum(x)", func(e event, all []event) bool { return e.x*int64(len(all)) >= total(all) }},
}

const (
	perRow   = "per row"
	perBatch = "per batch"
	interval = "every 4 ms"
	counted  = "key count 3"
	lastOnly = "key count 3 last batch only"
	orNext   = "key count 3 or next 2 last batch only"
)

// model is the section of one partition, recomputed from its rows each time.
type model struct {
	trigger     string
	shape       shape
	picks       func(event, []event) bool
	updatedOnly bool
	out         *[]string

	rows, held []event
	groups     []int64
	updated    map[int64]bool
	pending    map[int64]bool
	time       int64
}

func (m *model) apply(e event) {
	if !m.shape.grouped {
		e.group = 0
	}
	if at := slices.IndexFunc(m.rows, func(old event) bool { return old.key == e.key }); at >= 0 {
		m.updated[m.rows[at].group] = true
		m.rows[at] = e
	} else {
		m.rows = append(m.rows, e)
	}
	if !slices.Contains(m.groups, e.group) {
		m.groups = append(m.groups, e.group)
	}
	m.groups = slices.DeleteFunc(m.groups,
		func(g int64) bool { return !slices.ContainsFunc(m.rows, func(e event) bool { return e.group == g }) })
	m.updated[e.group] = true
	m.pending[e.key] = true
	m.time = e.ts
}

func (m *model) calculate() {
	if len(m.pending) == 0 {
		return
	}
	time := m.time
	if m.trigger == interval {
		time = calendar.FloorTo(time, 4) + 4
	}
	for _, g := range m.groups {
		rows := slices.DeleteFunc(slices.Clone(m.rows), func(e event) bool { return e.group != g || !m.picks(e, m.rows) })
		if len(rows) > 0 && (m.updated[g] || !m.updatedOnly) {
			for _, line := range m.shape.lines(rows) {
				*m.out = append(*m.out, enginetest.Line(time, line))
			}
		}
	}
	clear(m.pending)
	clear(m.updated)
}

func (m *model) moveOn() {
	m.calculate()
	if m.trigger != counted {
		m.rows, m.groups = nil, nil
	}
}

func (m *model) release() {
	m.moveOn()
	for _, e := range m.held {
		m.apply(e)
	}
	m.held = nil
	if len(m.pending) >= 3 {
		m.calculate()
	}
}

func (m *model) take(e event) {
	if len(m.held) > 0 && e.ts > m.held[0].ts {
		m.release()
	}
	switch {
	case m.trigger == perRow:
		m.apply(e)
		m.calculate()
	case m.trigger == perBatch || len(m.rows) == 0 || e.ts == m.time:
		m.apply(e)
	case m.trigger == interval:
		start, open := calendar.FloorTo(e.ts, 4), calendar.FloorTo(m.time, 4)
		if start > open {
			m.calculate()
		}
		if start >= open {
			m.apply(e)
		}
	case e.ts < m.time || len(m.held) > 0 && e.ts < m.held[0].ts:
	case len(m.held) > 0 || m.trigger == orNext && len(m.pending) > 0 && len(m.pending) < 3:
		m.held = append(m.held, e)
	default:
		m.moveOn()
		m.apply(e)
	}
}

func (m *model) endBatch() {
	switch {
	case slices.ContainsFunc(m.held, func(e event) bool { return e.key != m.held[0].key }):
		m.release()
	case m.trigger == perBatch || m.trigger != interval && len(m.pending) >= 3:
		m.calculate()
	}
}

func TestSectionMatchesAModel(t *testing.T) {
	for seed := range uint64(500) {
		random := rand.New(rand.NewPCG(seed, 3))
		var want []string
		filter := filters[random.IntN(len(filters))]
		m := model{trigger: []string{perRow, perBatch, interval, counted, lastOnly, orNext}[random.IntN(6)],
			shape: shapes[random.IntN(len(shapes))], picks: filter.picks, updatedOnly: random.IntN(4) == 0, out: &want}
		options := fmt.Sprintf("updated_context_groups_only = %t", m.updatedOnly)
		if m.trigger == interval {
			options += ", event_time = true"
		}
		query := fmt.Sprintf("by key time ts trigger %s with (%s) %s select section_time() as at, %s insert into Out;",
			m.trigger, options, filter.text, m.shape.text)
		parts := int64(1)
		switch seed % 3 {
		case 0:
			query = "partition with (part of S) begin from S cross section " + query + " end;"
			parts = 3
		case 1:
			query = "from S cross section Latest " + query
		default:
			query = "from S cross section " + query
		}
		run := enginetest.StartShaken(t, "define stream S (ts long, part long, key long, g long, x long);"+query, seed)
		models := play(run, random, m, parts)
		run.Expect(want)
		if seed%3 == 1 {
			checkTable(t, run, models[0])
		}
	}
}

// play feeds the engine and a model for each partition the same random batches, and flushes them.
func play(run *enginetest.Run, random *rand.Rand, like model, parts int64) (models []*model) {
	byPart := map[int64]*model{}
	now := int64(-5)
	for range 15 {
		b := column.NewBatch(slices.Repeat(column.Schema{{Type: column.Long}}, 5))
		var touched []*model
		for range 1 + random.IntN(8) {
			now += random.Int64N(8) / 6 * random.Int64N(3)
			e := event{now - random.Int64N(8)/7, random.Int64N(parts), random.Int64N(6), random.Int64N(3), random.Int64N(10)}
			b.AppendRow(column.LongValue(e.ts), column.LongValue(e.part),
				column.LongValue(e.key), column.LongValue(e.group), column.LongValue(e.x))
			m := byPart[e.part]
			if m == nil {
				m = new(like)
				m.updated = map[int64]bool{}
				m.pending = map[int64]bool{}
				byPart[e.part] = m
				models = append(models, m)
			}
			m.take(e)
			if !slices.Contains(touched, m) {
				touched = append(touched, m)
			}
		}
		run.Insert(b)
		for _, m := range touched {
			m.endBatch()
		}
	}
	run.Exec("flush")
	for _, m := range models {
		if len(m.held) > 0 {
			m.release()
		}
		m.calculate()
	}
	return models
}

func checkTable(t *testing.T, run *enginetest.Run, m *model) {
	t.Helper()
	got := run.Rows("Latest")
	if !slices.EqualFunc(got, m.rows, func(line string, want event) bool {
		var e event
		_, err := fmt.Sscan(line, &e.ts, &e.part, &e.key, &e.group, &e.x)
		return err == nil && e.ts == want.ts && e.key == want.key && e.x == want.x
	}) {
		t.Fatalf("the table has %q, not %v", got, m.rows)
	}
}

var workloads = []struct{ name, query string }{
	{"mean", `from S cross section by sym time ts trigger per row select section_time() as ts, avg(price) as mean insert into Out;`},
	{"extremes", `from S cross section by sym trigger per row select min(price) as low, max(price) as high insert into Out;`},
	{"groups", `from S cross section by sym trigger per row with (updated_context_groups_only = true)
		select volume % 10 as lot, sum(volume) as total group by lot insert into Out;`},
	{"top", `from S cross section by sym trigger per row select sym, price order by price desc limit 3 insert into Out;`},
	{"table", `from S cross section Latest by sym;`},
}

func TestARowAllocatesNothing(t *testing.T) {
	for _, w := range workloads {
		enginetest.CheckSteady(t, w.query)
	}
}

func BenchmarkSection(b *testing.B) {
	for _, w := range workloads {
		enginetest.Measure(b, w.name, w.query)
	}
}
