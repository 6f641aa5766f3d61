package feed

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/runtime/engine"
	"github.com/freshet-sql/freshet/internal/runtime/host"
	"github.com/freshet-sql/freshet/sql"
)

// runSlices returns what a job with the stream S and the query's output Out gives on some cores.
func runSlices(t *testing.T, script, input string, cores int) (output string, rejected int) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	define := func(host *host.Host) *catalog.Catalog {
		for parsed := range sql.Statements(&sql.Source{Text: script}) {
			_, err := host.Submit(engine.Entry{Statement: parsed.Statement})
			must(err)
		}
		return host.Catalog()
	}
	c := define(host.New(engine.Options{ManualClock: true}))
	out := filepath.Join(t.TempDir(), "out.csv")
	f, err := Open(t.Context(), c, Config{Cores: cores,
		Inputs:  []File{{Relation: c.Relation("S"), Path: input}},
		Outputs: []File{{Relation: c.Relation("Out"), Path: out}}})
	must(err)
	if spread := len(f.spread) > 0; spread != (cores > 1) {
		t.Fatalf("on %d cores, spreading is %v", cores, spread)
	}
	host := f.NewHost(engine.Options{ManualClock: true})
	define(host)
	must(f.Attach(t.Context()))
	must(f.Run(t.Context()))
	must(f.Close())
	must(host.Fault())
	for _, status := range host.Operators() {
		rejected += int(status.Rejected)
	}
	text, err := os.ReadFile(out)
	must(err)
	return string(text), rejected
}

func TestSlicesGiveTheSameRowsOnAnyNumberOfCores(t *testing.T) {
	r, input := rand.New(rand.NewPCG(1, 2)), filepath.Join(t.TempDir(), "in.csv")
	rows := []byte("ts,k,x\n")
	for ts := range 30_000 {
		rows = fmt.Appendf(rows, "%d,%d,%d\n", ts-r.IntN(4), r.IntN(5), r.IntN(100))
	}
	if err := os.WriteFile(input, rows, 0o600); err != nil {
		t.Fatal(err)
	}
	for _, slice := range []int{37, 7000} {
		script := fmt.Sprintf(`define stream S (ts long, k int, x long);
			@parallel(%d ms) from S time ts between 100 and 29000
			let a = sum(x) over (by k every 50 ms), b = previous(x) over (by k), c = max(a) over (by k every 3 rows) insert into Out;`, slice)
		want, late := runSlices(t, script, input, 1)
		if late == 0 || strings.Count(want, "\n") < 25_000 {
			t.Fatalf("%d rows came out and %d were late", strings.Count(want, "\n"), late)
		}
		for _, cores := range []int{2, 5} {
			if got, rejected := runSlices(t, script, input, cores); got != want || rejected != late {
				t.Errorf("slices of %d ms give other rows on %d cores", slice, cores)
			}
		}
	}
}
