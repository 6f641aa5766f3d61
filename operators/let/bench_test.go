package let_test

import (
	"fmt"
	"runtime"
	"testing"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/runtime/engine"
	"github.com/freshet-sql/freshet/sql"
)

const vwap = `vwap = sum(price * volume) / sum(volume) over w, first_row = window_start() over w window w as (by sym every %s) where first_row select ts, sym, vwap`

// ticker feeds a query one trade each millisecond.
type ticker struct {
	engine *engine.Engine
	rows   engine.Rows
	count  int64
}

func newTicker(tb testing.TB, query string) *ticker {
	t := &ticker{engine: engine.New(engine.Options{ManualClock: true, Retains: func(string) bool { return false }})}
	const columns = "(ts long, sym long, price double, volume long)"
	text := "define stream Trades " + columns + "; define stream Idle " + columns + "; from Trades " + query + " insert into Out;"
	for parsed := range sql.Statements(&sql.Source{Text: text}) {
		if _, err := t.engine.Apply(engine.Entry{Statement: parsed.Statement}); err != nil || parsed.Err != nil {
			tb.Fatal(err, parsed.Err)
		}
	}
	t.rows.Parts = []engine.Part{{Target: "Trades",
		Batch: column.NewBatch(column.Schema{{Type: column.Long}, {Type: column.Long}, {Type: column.Double}, {Type: column.Long}})}}
	return t
}

func (t *ticker) feed(tb testing.TB, batches int, symbols int64) {
	for range batches {
		b := t.rows.Parts[0].Batch
		b.Reset()
		for range column.BatchRows {
			t.count++
			b.Cols[0].AppendWord(t.count)
			b.Cols[1].AppendWord(t.count * 7919 % symbols)
			b.Cols[2].AppendFloat(float64(1000+t.count%997) / 100)
			b.Cols[3].AppendWord(1 + t.count%101)
		}
		if _, err := t.engine.Apply(engine.Entry{Rows: &t.rows}); err != nil {
			tb.Fatal(err)
		}
	}
}

var workloads = []struct{ name, let string }{
	{"vwap", fmt.Sprintf(vwap, "10 sec")},
	{"stream", "a = previous(price) over (by sym), b = ema(price, 0.1) over (by sym), c = prefix(max(price)) over (by sym)"},
	{"sliding", "a = avg(price) over (by sym last 10 rows)"},
	{"until", "a = sum(volume) over (by sym until prefix(sum(volume)) > 300)"},
	{"scan", "a = scan(0.0, 0.9 * acc + price) over (by sym)"},
	{"deque", "s = deque('double', push_back(price), if(size(acc) > 5, pop_front())) over (by sym), a = front(s)"},
}

func TestRowsCostNoAllocation(t *testing.T) {
	for _, w := range workloads {
		ticker := newTicker(t, "time ts let "+w.let)
		ticker.feed(t, 10, 100)
		if perBatch := testing.AllocsPerRun(5, func() { ticker.feed(t, 1, 100) }); perBatch > 40 {
			t.Errorf("%s: %v allocations for %d rows", w.name, perBatch, column.BatchRows)
		}
	}
}

func BenchmarkLet(b *testing.B) {
	for _, w := range workloads {
		b.Run(w.name, func(b *testing.B) {
			ticker := newTicker(b, "time ts let "+w.let)
			for b.Loop() {
				ticker.feed(b, 1, 500)
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(ticker.count), "ns/row")
		})
	}
}

func liveHeap() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}

// BenchmarkGroupMemory compares the heap for the same waiting rows in two million groups and in one.
func BenchmarkGroupMemory(b *testing.B) {
	const batches = 489
	const groups = batches * column.BatchRows
	heapOf := func(build func() any) float64 {
		before, kept := liveHeap(), build()
		defer runtime.KeepAlive(kept)
		return liveHeap() - before
	}
	query := func(symbols int64) func() any {
		return func() any {
			ticker := newTicker(b, "time ts let "+fmt.Sprintf(vwap, "1 day"))
			ticker.feed(b, batches, symbols)
			return ticker
		}
	}
	for b.Loop() {
		keys := heapOf(func() any {
			keys, row := column.NewKeys([]column.Type{column.Long}),
				&column.Batch{Cols: []column.Vector{{Type: column.Long, Words: []int64{0}}}}
			for row.Cols[0].Words[0] = range groups {
				keys.Slot(row, []int{0}, 0)
			}
			return keys
		})
		b.ReportMetric(keys/groups, "key-B/group")
		b.ReportMetric((heapOf(query(groups))-heapOf(query(1))-keys)/groups, "state-B/group")
	}
}
