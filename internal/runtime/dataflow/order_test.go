package dataflow_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/runtime/engine"
	"github.com/freshet-sql/freshet/internal/runtime/host"
	"github.com/freshet-sql/freshet/sql"
)

const streams = 6

// shapes are queries from the streams %[1]d and %[2]d into the later stream %[3]d.
var shapes = []string{
	"from S%[1]d select n + 1 as n insert into S%[3]d",
	"from S%[1]d[n %% 3 != 0] select n * 2 %% 101 as n insert into S%[3]d",
	"from S%[1]d#window.lengthBatch(3) select sum(n) %% 101 as n insert into S%[3]d",
	"from S%[1]d#window.length(2) select n insert all events into S%[3]d",
	"from S%[1]d#reorder:kslack(n) insert into S%[3]d",
	"from S%[1]d as a lookup join S%[2]d as b select coalesce(b.n, 0L) + a.n as n insert into S%[3]d",
	"from S%[1]d#window.length(1) as a join S%[2]d#window.length(1) as b select (a.n + b.n) %% 101 as n insert into S%[3]d",
	"from every a=S%[1]d, b=S%[2]d select (a.n + 2 * b.n) %% 101 as n insert into S%[3]d",
	"from S%[1]d[(T.n == n %% 7) in T] insert into S%[3]d",
	"from S%[1]d select n %% 7 as n update or insert into T on T.n == n -- %[3]d",
	"from S%[1]d select n %% 5 as k delete T on T.n == k -- %[3]d",
	"from S%[1]d insert into W -- %[3]d",
	"from S%[1]d as a unidirectional join W on a.n < W.n select W.n insert into S%[3]d",
	"partition with (n %% 3 of S%[1]d) begin from S%[1]d select count() as n insert into S%[3]d; from S%[2]d select sum(n) %% 101 as n insert into S%[3]d; end",
}

func randomScript(random *rand.Rand) string {
	script := []string{"define table T (n long)", "define window W (n long) length(2)"}
	for i := range streams {
		script = append(script, fmt.Sprintf("define stream S%d (n long)", i))
	}
	for range 2 + random.IntN(6) {
		target := 2 + random.IntN(streams-2)
		script = append(script, fmt.Sprintf(shapes[random.IntN(len(shapes))], random.IntN(target), random.IntN(target), target))
	}
	return strings.Join(script, "\n;\n")
}

// results feeds S0 and S1 the values in entries of a given size, and returns what every stream then holds.
func results(t *testing.T, script string, order []uint8, values []int64, size int) (all [][]int64) {
	host := host.New(engine.Options{ManualClock: true})
	submit := func(entry engine.Entry) {
		if _, err := host.Submit(entry); err != nil || host.Fault() != nil {
			t.Fatalf("%s\n%v %v", script, err, host.Fault())
		}
	}
	statements, err := sql.Parse(&sql.Source{Text: script})
	if err != nil {
		t.Fatal(sql.Report(err))
	}
	for _, statement := range statements {
		submit(engine.Entry{Statement: statement})
	}
	for from := 0; from < len(order); from += size {
		rows := &engine.Rows{Order: order[from:min(from+size, len(order))]}
		for _, target := range []string{"S0", "S1"} {
			rows.Parts = append(rows.Parts, engine.Part{Target: target, Batch: column.NewBatch(column.Schema{{Type: column.Long}})})
		}
		for i, part := range rows.Order {
			rows.Parts[part].Batch.AppendRow(column.LongValue(values[from+i]))
		}
		submit(engine.Entry{Rows: rows})
	}
	for i := range streams {
		view, err := host.View(fmt.Sprint("S", i))
		if err != nil {
			t.Fatal(err)
		}
		var held []int64
		for _, b := range view.Rows[0].Resident() {
			held = append(held, b.Cols[0].Words...)
		}
		all = append(all, held)
	}
	return all
}

// The model is the definition itself: the same queries, fed one row at a time.
func TestBatchingDoesNotShow(t *testing.T) {
	derived := 0
	for seed := range uint64(600) {
		random := rand.New(rand.NewPCG(seed, 0))
		script, order, values := randomScript(random), make([]uint8, 40), make([]int64, 40)
		for i := range order {
			order[i], values[i] = uint8(random.IntN(2)), random.Int64N(100)
		}
		want, got := results(t, script, order, values, 1), results(t, script, order, values, 17)
		for i := range want {
			if !slices.Equal(got[i], want[i]) {
				t.Fatalf("seed %d:\n%s\nS%d has %v\n   want %v", seed, script, i, got[i], want[i])
			}
		}
		derived += len(want[streams-1])
	}
	if derived == 0 {
		t.Fatal("no query gave a row")
	}
}
