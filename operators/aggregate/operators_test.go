package aggregate_test

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/freshet-sql/freshet/internal/data/calendar"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/testkit/enginetest"
)

const stream = "define stream S (ts long, part long, key long, x long);"

type event struct{ ts, part, key, x int64 }

// feed inserts random events, whose times mostly rise, in batches of any size. It hands each to the model.
func feed(run *enginetest.Run, random *rand.Rand, parts int64, model func(event)) {
	now := int64(-50)
	for range 12 {
		b := column.NewBatch(slices.Repeat(column.Schema{{Type: column.Long}}, 4))
		for range 1 + random.IntN(20) {
			now += random.Int64N(3) + 40*column.BoolWord(random.IntN(40) == 0)
			e := event{now - random.Int64N(8), random.Int64N(parts), random.Int64N(5), random.Int64N(100)}
			b.AppendRow(column.LongValue(e.ts), column.LongValue(e.part), column.LongValue(e.key), column.LongValue(e.x))
			model(e)
		}
		run.Insert(b)
	}
}

// partitioned puts a query in a partition for every third seed, and returns how many keys that has.
func partitioned(query string, seed uint64) (string, int64) {
	if seed%3 == 0 {
		return stream + "partition with (part of S) begin " + query + " end;", 3
	}
	return stream + query, 1
}

// summary is count(), sum(x) and max(x).
func summary(rows []event) string {
	if len(rows) == 0 {
		return "0 NULL NULL"
	}
	var sum, high int64
	for _, e := range rows {
		sum += e.x
		high = max(high, e.x)
	}
	return enginetest.Line(len(rows), sum, high)
}

func ofKey(rows []event, key int64) []event {
	return slices.DeleteFunc(slices.Clone(rows), func(e event) bool { return e.key != key })
}

type change struct {
	event
	kind column.Kind
}

// step is what a window makes of an arrival.
func step(window string, held *[]event, open *[]event, e event) (changes []change) {
	each := func(kind column.Kind, rows ...event) {
		for _, e := range rows {
			changes = append(changes, change{e, kind})
		}
	}
	switch window {
	case "length(4)":
		if len(*held) == 4 {
			each(column.Expired, (*held)[0])
			*held = (*held)[1:]
		}
		each(column.Current, e)
		*held = append(*held, e)
	case "sort(4, x)":
		each(column.Current, e)
		*held = append(*held, e)
		slices.SortStableFunc(*held, func(a, b event) int { return cmp.Compare(a.x, b.x) })
		if len(*held) > 4 {
			each(column.Expired, (*held)[4])
			*held = (*held)[:4]
		}
	case "lengthBatch(7)":
		*open = append(*open, e)
		if len(*open) == 7 {
			each(column.Expired, *held...)
			each(column.Reset, e)
			each(column.Current, *open...)
			*held, *open = *open, nil
		}
	}
	return changes
}

func TestSelectorMatchesAModel(t *testing.T) {
	type selected struct {
		event
		line string
	}
	for seed := range uint64(150) {
		random := rand.New(rand.NewPCG(seed, 1))
		window := []string{"length(4)", "sort(4, x)", "lengthBatch(7)"}[random.IntN(3)]
		having := random.IntN(2) == 0
		top := random.IntN(2) == 0
		events := []string{"current", "expired", "all"}[random.IntN(3)]
		// With having, a result that scans its rows is computed only for those that come out.
		count := []string{"count()", "size(to_array(x))"}[random.IntN(2)]
		query := "from S#window." + window + " select key, x, " + count + " as n, sum(x) as s, max(x) as m group by key"
		if having {
			query += " having x > 30"
		}
		if top {
			query += " order by x desc limit 2"
		}
		script, parts := partitioned(query+" insert "+events+" events into Out;", seed)
		run := enginetest.StartShaken(t, script, seed)

		var want []string
		var held, open, counted [3][]event
		feed(run, random, parts, func(e event) {
			var kept []selected
			for _, c := range step(window, &held[e.part], &open[e.part], e) {
				switch rows := &counted[e.part]; c.kind {
				case column.Reset:
					*rows = nil
					continue
				case column.Current:
					*rows = append(*rows, c.event)
				case column.Expired:
					*rows = slices.Delete(*rows, slices.Index(*rows, c.event), slices.Index(*rows, c.event)+1)
				}
				if having && c.x <= 30 || events != "all" && (events == "current") != (c.kind == column.Current) {
					continue
				}
				row := selected{c.event, enginetest.Line(c.key, c.x, summary(ofKey(counted[e.part], c.key)))}
				if at := slices.IndexFunc(kept, func(s selected) bool { return s.key == c.key }); at >= 0 {
					kept[at] = row
				} else {
					kept = append(kept, row)
				}
			}
			if top {
				slices.SortStableFunc(kept, func(a, b selected) int { return cmp.Compare(b.x, a.x) })
				kept = kept[:min(2, len(kept))]
			}
			for _, row := range kept {
				want = append(want, row.line)
			}
		})
		run.Expect(want)
	}
}

// windowModel keeps every row, by the start of each open window that it is in.
type windowModel struct {
	size, slide int64
	fill        bool
	started     bool
	next        int64 // the start of the first window that has not closed
	rows        map[int64][]event
	seen        []int64
}

func (m *windowModel) closeUpTo(t int64) (out []string) {
	for ; m.next+m.size <= t; m.next += m.slide {
		rows, keys := m.rows[m.next], m.seen
		if !m.fill {
			keys = nil
			for _, e := range rows {
				keys = withKey(keys, e.key)
			}
		}
		for _, key := range keys {
			group, last := ofKey(rows, key), "NULL"
			if len(group) > 0 {
				last = fmt.Sprint(group[len(group)-1].x)
			}
			out = append(out, enginetest.Line(m.next, key, last, summary(group)))
		}
		delete(m.rows, m.next)
	}
	return out
}

func withKey(keys []int64, key int64) []int64 {
	if slices.Contains(keys, key) {
		return keys
	}
	return append(keys, key)
}

func (m *windowModel) take(e event) (out []string, late bool) {
	if !m.started {
		m.started = true
		m.next = calendar.FloorTo(e.ts, m.slide) - 10*m.slide
		m.rows = map[int64][]event{}
	}
	out = m.closeUpTo(e.ts)
	for start := m.next; start <= e.ts; start += m.slide {
		m.rows[start] = append(m.rows[start], e)
		m.seen = withKey(m.seen, e.key)
	}
	return out, e.ts < m.next
}

func TestWindowsMatchAModel(t *testing.T) {
	for seed := range uint64(120) {
		random := rand.New(rand.NewPCG(seed, 2))
		size, fill := 1+random.Int64N(9), random.IntN(3) == 0
		slide := min(size, 1+random.Int64N(9))
		script, parts := partitioned(fmt.Sprintf(`from S#window.hop(ts, %d, %d) with (fill = %t)
			select window_start_time() as start, key, x, count() as n, sum(x) as s, max(x) as m group by key insert into Out;`, size, slide, fill), seed)
		run := enginetest.StartShaken(t, script, seed)

		models := slices.Repeat([]windowModel{{size: size, slide: slide, fill: fill}}, int(parts))
		var want []string
		var order []int64
		lateRows := 0
		feed(run, random, parts, func(e event) {
			out, late := models[e.part].take(e)
			want = append(want, out...)
			order = withKey(order, e.part)
			if late {
				lateRows++
			}
		})
		run.Exec("flush")
		for _, part := range order {
			want = append(want, models[part].closeUpTo(slices.Max(slices.Collect(maps.Keys(models[part].rows)))+size)...)
		}
		run.Expect(want)
		if got := len(run.Rows("freshet.rejected")); got != lateRows {
			t.Fatalf("%s\nrejected %d rows, not %d", script, got, lateRows)
		}
	}
}

// Having is tested after each of the rows. Only the one that comes out may pay for a result that reads them all.
func TestHavingComputesASlowResultOnce(t *testing.T) {
	const rows = 2000
	run := enginetest.StartShaken(t, stream+fmt.Sprintf(`from S#window.lengthBatch(%d)
		select count() as n, size(to_array(x)) as listed having n < 1500 insert into Out;`, rows), 0)
	b := column.NewBatch(slices.Repeat(column.Schema{{Type: column.Long}}, 4))
	for i := range int64(rows) {
		b.AppendRow(slices.Repeat([]column.Value{column.LongValue(i)}, 4)...)
	}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	run.Insert(b)
	runtime.ReadMemStats(&after)
	run.Expect([]string{"1499 1499"})

	const allArrays = 8 * rows * rows / 2
	if allocated := after.TotalAlloc - before.TotalAlloc; allocated > allArrays {
		t.Errorf("the batch allocated %d bytes, as if each row had got its array", allocated)
	}
}

var workloads = []struct{ name, query string }{
	{"running", `from S select sym, count() as n, avg(price) as mean, max(price) as high group by sym insert into Out;`},
	{"sliding", `from S#window.length(10000) select sym, avg(price) as mean, min(price) as low group by sym insert into Out;`},
	{"deviation", `from S#window.length(10000) select sym, stdDev(price) as spread group by sym insert into Out;`},
	{"bars", `from S#window.tumble(ts, 1 min) select window_start_time() as bar, sym, first(price) as open, max(price) as high,
		min(price) as low, last(price) as close, sum(price * volume) / sum(volume) as vwap group by sym insert into Out;`},
	{"hop", `from S#window.hop(ts, 5 min, 1 min) select sym, avg(price) as mean group by sym insert into Out;`},
}

func TestARowAllocatesNothing(t *testing.T) {
	for _, w := range workloads {
		enginetest.CheckSteady(t, w.query)
	}
}

func BenchmarkAggregate(b *testing.B) {
	for _, w := range workloads {
		enginetest.Measure(b, w.name, w.query)
	}
}
