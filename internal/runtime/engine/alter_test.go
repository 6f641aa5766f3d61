package engine_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/runtime/engine"
	"github.com/freshet-sql/freshet/internal/runtime/host"
	"github.com/freshet-sql/freshet/internal/testkit/enginetest"
	"github.com/freshet-sql/freshet/sql"
)

// eachSeed runs a quarter of the cases of the other tests of random queries.
func eachSeed(try func(seed uint64, random *rand.Rand)) {
	for seed := *firstSeed; seed < *firstSeed+*queryCount/4; seed++ {
		try(seed, rand.New(rand.NewPCG(seed, 0)))
	}
}

func run(h *host.Host, text string) error {
	_, err := execute(h, text)
	return err
}

func TestAlterToTheSameTextChangesNoRow(t *testing.T) {
	eachSeed(func(seed uint64, random *rand.Rand) {
		script := randomScript(random)
		want, wantRejected, err := play(script, seed, engine.Options{}, false)
		if err != nil {
			t.Fatalf("seed %d: %s\n%s", seed, script, sql.Report(err))
		}
		got, rejected, err := playWith(script, seed, engine.Options{}, false, func(_ int, h *host.Host) error {
			queries := h.Catalog().Queries()
			if d := queries[random.IntN(len(queries))].Definition; d.Kind != catalog.Aggregation {
				return run(h, fmt.Sprintf("alter query %s as %s", d.Name, d.Text))
			}
			return nil
		})
		if difference := firstDifference(got, want) + firstDifference(rejected, wantRejected); err != nil || difference != "" {
			t.Errorf("seed %d: %s\n%v %s", seed, script, err, difference)
		}
	})
}

func TestColumnsThatNoQueryReadsChangeNoRow(t *testing.T) {
	eachSeed(func(seed uint64, random *rand.Rand) {
		script := strings.ReplaceAll(randomScript(random), "random()", "0.5") // draws go by the place in the plan
		want, _, err := play(script, seed, engine.Options{}, false)
		if err != nil {
			t.Fatalf("seed %d: %s\n%s", seed, script, sql.Report(err))
		}
		addedAt := random.IntN(12)
		got, _, err := playWith(script, seed, engine.Options{}, false, func(step int, h *host.Host) error {
			changes := map[int]string{addedAt: "add column extra long default 7", addedAt + 9: "drop column extra"}
			for _, relation := range []string{"stream A", "stream C", "table T", "table U"} {
				if change := changes[step]; change != "" {
					if err := run(h, "alter "+relation+" "+change); err != nil {
						return err
					}
				}
			}
			return nil
		})
		if difference := firstDifference(got, want); err != nil || difference != "" {
			t.Errorf("seed %d: %s\n%v %s", seed, script, err, difference)
		}
	})
}

// editsOf returns texts of one template that share most of their choices.
func editsOf(random *rand.Rand, template string, count int) []string {
	seeds := map[int]uint64{}
	texts := make([]string, count)
	for i := range texts {
		place := 0
		texts[i] = placeholder.ReplaceAllStringFunc(template, func(name string) string {
			place++
			if seeds[place] == 0 || random.IntN(4) == 0 {
				seeds[place] = random.Uint64()
			}
			return generate(rand.New(rand.NewPCG(seeds[place], 0)), name)
		})
	}
	return texts
}

// randomTemplate returns that of one query or partition, whose choices are still to be made.
func randomTemplate(random *rand.Rand) string {
	templates := slices.DeleteFunc(slices.Clone(grammar["query"]), func(q string) bool { return strings.Contains(q, ";") })
	query := templates[random.IntN(len(templates))]
	switch random.IntN(5) {
	case 0:
		return "partition with (k of A, k of B) begin " + query + "; end"
	case 1:
		return "@purge(idle.period = '<duration>') partition with (k of A) begin " + query + "; end"
	}
	return query
}

func TestAlteredStateDoesNotDependOnBatchesOrRestores(t *testing.T) {
	applied := 0
	eachSeed(func(seed uint64, random *rand.Rand) {
		texts := editsOf(random, randomTemplate(random), 9)
		script := "@info(name = 'q') " + texts[0] + "; -- " + strings.Join(texts, "\n-- ")
		alter := func(step int, h *host.Host) error {
			if step%3 != 2 {
				return nil
			}
			err := run(h, "alter query q reset as "+texts[1+step/3])
			if refusal, ok := errors.AsType[*sql.Error](err); ok && refusal.Code == sql.DatatypeMismatch { // the target has other types
				return nil
			}
			applied++
			return err
		}
		want, wantRejected, err := playWith(script, seed, engine.Options{}, false, alter)
		got, rejected, shakenErr := playWith(script, seed, engine.Options{CutSeed: seed + 1, RestoreAlways: true}, false, alter)
		difference := firstDifference(got, want) + firstDifference(rejected, wantRejected)
		if err := errors.Join(err, shakenErr); err != nil || difference != "" {
			t.Errorf("seed %d: %s\n%v %s", seed, script, err, difference)
		}
	})
	if least := 8 * int(*queryCount/4); applied < least {
		t.Errorf("only %d alters were applied, and not %d", applied, least)
	}
}

// outOfReach matches what retained rows cannot bring back: draws, and the rows of a table as they were.
var outOfReach = regexp.MustCompile(`random\(|in U|partition by`)

func TestWarmUpGivesTheRowsOfTheNewQuery(t *testing.T) {
	eachSeed(func(seed uint64, random *rand.Rand) {
		before, after := generate(random, randomTemplate(random)), "random("
		for outOfReach.MatchString(after) {
			after = generate(random, randomTemplate(random))
		}
		before = strings.ReplaceAll(strings.TrimSuffix(before, " partition by k"), "Out", "Earlier")
		if strings.HasSuffix(before, "end") != strings.HasSuffix(after, "end") {
			before = strings.ReplaceAll(after, "Out", "Earlier")
		}
		if difference := compareWithFresh(random, before, "@warmup "+after); difference != "" {
			t.Errorf("seed %d: %s; then %s\n%s", seed, before, after, difference)
		}
	})
}

func TestNewAggregatesAreComputedFromHeldRows(t *testing.T) {
	const template = "select k, <aggregate> as v, <aggregate> as w, sum(n + x) as paired, count(k) as named GROUP <after> insert into Out"
	notRebuilt := regexp.MustCompile(`random\(|in U|picky|Forever|[fF]requent`)
	eachSeed(func(seed uint64, random *rand.Rand) {
		before, after := "random(", ""
		for notRebuilt.MatchString(before + after) {
			input, group := generate(random, "from A<steps>#window.<kind><filter> "), generate(random, "<group>")
			before = input + strings.ReplaceAll(generate(random, template), "GROUP", group)
			after = input + strings.ReplaceAll(generate(random, template), "GROUP", group)
		}
		if difference := compareWithFresh(random, strings.ReplaceAll(before, "Out", "Earlier"), after); difference != "" {
			t.Errorf("seed %d: %s; then %s\n%s", seed, before, after, difference)
		}
	})
}

// compareWithFresh alters a query in mid-stream, and says how its rows then differ from those of the new text run from the start.
func compareWithFresh(random *rand.Rand, before, after string) string {
	h := host.New(engine.Options{ManualClock: true})
	defer h.Close()
	err := run(h, definitionsFor(before+after)+"@info(name = 'q') "+before+"; "+strings.ReplaceAll(after, "Out", "Wanted"))
	alterAt, now := 2+random.IntN(14), int64(10_000)
	for step := 0; step < 24 && err == nil; step++ {
		if step == alterAt {
			err = run(h, "truncate Wanted; alter query q as "+after)
		}
		if step >= 2 { // so that a warm-up, which starts at the first row, starts when the other query did
			err = errors.Join(err, run(h, fmt.Sprintf("advance clock by %d ms", 100*random.IntN(4))))
		}
		part := engine.Part{Target: []string{"A", "B"}[step%2], Batch: randomRows(random, &now, false)}
		_, insertErr := h.Submit(engine.Entry{Rows: &engine.Rows{Parts: []engine.Part{part}}})
		err = errors.Join(err, insertErr)
	}
	view, viewErr := h.View("Out", "Wanted")
	if err := errors.Join(err, viewErr, h.Fault()); err != nil {
		return err.Error()
	}
	return firstDifference(lines("", view.Rows[0].Resident()), lines("", view.Rows[1].Resident()))
}

// windowedSums is a query whose window, filter and aggregates are altered, and a naive model of it.
type windowedSums struct {
	size, least int64
	form        int // of the filter
	hasMax      bool
	held        map[int64][]modelRow // by key, oldest first
}

type modelRow struct {
	n       int64
	entered bool
}

func (m *windowedSums) edit(random *rand.Rand) string {
	m.size = 1 + random.Int64N(6)
	m.least = random.Int64N(8)
	m.form = random.IntN(4)
	m.hasMax = random.IntN(2) == 0
	for key, rows := range m.held {
		m.held[key] = rows[max(0, len(rows)-int(m.size)):]
	}
	filter := []string{"", "[n >= %d]", " where n >= %d", "[n >= 0][n >= %d]"}[m.form]
	if m.form == 0 {
		m.least = 0
	} else {
		filter = fmt.Sprintf(filter, m.least)
	}
	last := map[bool]string{false: "min(n)", true: "max(n)"}[m.hasMax]
	return fmt.Sprintf("partition with (k of S) begin from S#window.length(%d)%s select k, sum(n) as total, %s as edge insert into Out; end",
		m.size, filter, last)
}

// add returns the row that comes out, if any.
func (m *windowedSums) add(key, n int64) []string {
	rows := append(m.held[key], modelRow{n: n, entered: n >= m.least})
	rows = rows[max(0, len(rows)-int(m.size)):]
	m.held[key] = rows
	if n < m.least {
		return nil
	}
	var total int64
	var values []int64
	for _, row := range rows {
		if row.entered {
			total += row.n
			values = append(values, row.n)
		}
	}
	if m.hasMax {
		return []string{enginetest.Line(key, total, slices.Max(values))}
	}
	return []string{enginetest.Line(key, total, slices.Min(values))}
}

func TestARowLeavesOnlyTheAggregatesThatItEntered(t *testing.T) {
	for seed := range uint64(12) {
		random := rand.New(rand.NewPCG(seed, 0))
		model := &windowedSums{held: map[int64][]modelRow{}}
		script := "define stream S (k long, n long); @info(name = 'q') " + model.edit(random)
		r := enginetest.Start(t, script, engine.Options{RestoreAlways: seed%3 == 0})
		var want []string
		for range 30 {
			rows := column.NewBatch(column.Schema{{Type: column.Long}, {Type: column.Long}})
			for range 1 + random.IntN(4) {
				key, n := random.Int64N(2), random.Int64N(10)
				rows.AppendRow(column.LongValue(key), column.LongValue(n))
				want = append(want, model.add(key, n)...)
			}
			r.Insert(rows)
			if random.IntN(2) == 0 {
				r.Exec("alter partition q as " + model.edit(random))
			}
		}
		r.Expect(want)
	}
}
