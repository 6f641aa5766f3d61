// Package enginetest runs a streaming query in a real engine, for tests that compare
// it with a model and for benchmarks. The query reads the stream S and writes to Out.
package enginetest

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/runtime/engine"
	"github.com/freshet-sql/freshet/sql"
)

// Run is an engine with a manual clock.
type Run struct {
	t      testing.TB
	script string
	engine *engine.Engine
}

// Start returns an engine that has run a script.
func Start(t testing.TB, script string, options engine.Options) *Run {
	t.Helper()
	options.ManualClock = true
	r := &Run{t: t, script: script, engine: engine.New(options)}
	r.Exec(script)
	return r
}

// StartShaken starts an engine that cuts its batches at random. With an odd seed it also
// saves and restores its state after each entry. Neither may change a result.
func StartShaken(t testing.TB, script string, seed uint64) *Run {
	t.Helper()
	return Start(t, script, engine.Options{CutSeed: seed, RestoreAlways: seed%2 == 1})
}

// Exec runs statements that return no rows.
func (r *Run) Exec(text string) {
	r.t.Helper()
	statements, err := sql.Parse(&sql.Source{Text: text})
	if err != nil {
		r.t.Fatal(sql.Report(err))
	}
	for _, statement := range statements {
		r.apply(engine.Entry{Statement: statement})
	}
}

func (r *Run) apply(entry engine.Entry) {
	if _, err := r.engine.Apply(entry); err != nil {
		r.t.Fatal(sql.Report(err))
	}
}

// Insert feeds S one batch.
func (r *Run) Insert(b *column.Batch) {
	r.apply(engine.Entry{Rows: &engine.Rows{Parts: []engine.Part{{Target: "S", Batch: b}}}})
}

// Rows returns the rows of a relation, each as its cells with spaces between them.
func (r *Run) Rows(relation string) []string {
	r.t.Helper()
	view, err := r.engine.View(r.engine.Now(), relation)
	if err != nil {
		r.t.Fatal(err)
	}
	var lines []string
	for _, b := range view.Rows[0].Resident() {
		for row := range b.Len() {
			cells := make([]string, len(b.Cols))
			for col := range cells {
				cells[col] = b.Cols[col].Value(row).String()
			}
			lines = append(lines, strings.Join(cells, " "))
		}
	}
	return lines
}

// Expect fails the test unless Out has just these rows.
func (r *Run) Expect(want []string) {
	r.t.Helper()
	got := r.Rows("Out")
	same := 0 // rows before the first difference
	for same < min(len(got), len(want)) && got[same] == want[same] {
		same++
	}
	if !slices.Equal(got, want) {
		r.t.Fatalf("%s\nfrom row %d on:\n got %q\nwant %q",
			r.script, same, got[same:min(same+5, len(got))], want[same:min(same+5, len(want))])
	}
}

// Line spells cells as Rows does.
func Line(cells ...any) string { return strings.TrimSuffix(fmt.Sprintln(cells...), "\n") }

// StateBytes is the size of the state of the queries.
func (r *Run) StateBytes() (total int) {
	for _, operator := range r.engine.Operators() {
		if operator.Node.Query != nil {
			total += operator.Bytes
		}
	}
	return total
}

// Market feeds a query trades in order of time, a millisecond apart, with random keys.
type Market struct {
	*Run
	random *rand.Rand
	names  []string      // the keys
	batch  *column.Batch // reused for each insert
	now    int64         // the time of the latest trade
	arena  column.Arena
}

// NewMarket starts a query over S (ts long, sym string, price double, volume long). No stream retains rows.
func NewMarket(t testing.TB, query string, keys int) *Market {
	m := &Market{random: rand.New(rand.NewPCG(1, 1)), names: make([]string, keys)}
	m.Run = Start(t, "define stream S (ts long, sym string, price double, volume long);"+query,
		engine.Options{Retains: func(string) bool { return false }})
	m.batch = column.NewBatch(column.Schema{{Type: column.Long}, {Type: column.String}, {Type: column.Double}, {Type: column.Long}})
	for i := range m.names {
		m.names[i] = m.arena.Clone(strconv.FormatInt(int64(i), 36))
	}
	return m
}

// Feed inserts batches of column.BatchRows trades, and returns how long the engine took over them.
func (m *Market) Feed(batches int) (spent time.Duration) {
	for range batches {
		m.batch.Reset()
		for range column.BatchRows {
			m.now++
			// A key is copied, as a decoder would: the names are too far apart to be in the cache.
			sym := m.arena.Clone(m.names[m.random.IntN(len(m.names))])
			m.batch.AppendRow(column.LongValue(m.now), column.StringValue(sym),
				column.DoubleValue(float64(1000+m.random.IntN(40000))/100), column.LongValue(1+m.random.Int64N(1000)))
		}
		start := time.Now()
		m.Insert(m.batch)
		spent += time.Since(start)
	}
	return spent
}

// CheckSteady fails the test if a query, once warm, allocates for its rows or goes on growing.
func CheckSteady(t *testing.T, query string) {
	t.Helper()
	const allowed = 16 // for a batch: the entry itself, and chunks of text
	m := NewMarket(t, query, 50)
	m.Feed(20)
	early := m.StateBytes()
	if n := testing.AllocsPerRun(40, func() { m.Feed(1) }); n > allowed {
		t.Errorf("%s\nallocates %v times for %d rows", query, n, column.BatchRows)
	}
	if late := m.StateBytes(); early == 0 || late > early*3/2 {
		t.Errorf("%s\nhas a state that went from %d to %d bytes", query, early, late)
	}
}

// Measure reports the time for a row and the state at the end, at one and ten times
// two million rows, with 5,000 keys and with a million.
func Measure(b *testing.B, name, query string) {
	const batches = 2_000_000 / column.BatchRows
	for _, keys := range []int{5000, 1_000_000} {
		for _, scale := range []int{1, 10} {
			b.Run(fmt.Sprintf("%s/%d_keys/%dx", name, keys, scale), func(b *testing.B) {
				for b.Loop() {
					m := NewMarket(b, query, keys)
					spent := m.Feed(scale * batches)
					b.ReportMetric(float64(spent)/float64(scale*batches*column.BatchRows), "ns/row")
					b.ReportMetric(float64(m.StateBytes())/(1<<20), "MiB")
				}
			})
		}
	}
}
