package engine_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/freshet-sql/freshet/internal/column"
	"github.com/freshet-sql/freshet/internal/engine"
	"github.com/freshet-sql/freshet/sql"
)

var queryCount = flag.Uint64("queries", 600, "how many random queries to try")

// play runs a script and the input of a seed, and returns what came out and what was rejected.
func play(script string, seed uint64, options engine.Options, rowByRow bool) (out, rejected []string, err error) {
	options.ManualClock = true
	host := engine.NewHost(options)
	defer host.Close()
	submit := func(entry engine.Entry) {
		if err == nil {
			_, err = host.Submit(entry)
		}
	}
	execute := func(text string) {
		for parsed := range sql.Statements(&sql.Source{Text: text}) {
			if err == nil {
				err = parsed.Err
			}
			submit(engine.Entry{Statement: parsed.Statement})
		}
	}
	execute(definitions + script)
	random, now := rand.New(rand.NewPCG(seed, 1)), int64(10_000)
	for range 24 {
		target, rows := []string{"A", "B"}[random.IntN(2)], randomRows(random, &now)
		size := rows.Len()
		if rowByRow {
			size = 1
		}
		for from := 0; from < rows.Len(); from += size {
			submit(engine.Entry{Rows: &engine.Rows{Parts: []engine.Part{{Target: target, Batch: new(column.Batch).View(rows, from, from+size)}}}})
		}
		execute(generate(random, "<pause>"))
	}
	execute("advance clock by 5 sec; flush")
	if err != nil {
		return nil, nil, err
	}
	view, err := host.View("Out", "freshet.rejected")
	if err != nil {
		return nil, nil, err
	}
	// Rejections are listed at the end of an entry, operator by operator.
	return lines(view.Rows[0]), slices.Sorted(slices.Values(lines(view.Rows[1]))), host.Fault()
}

func lines(batches []*column.Batch) (all []string) {
	for _, b := range batches {
		for row := range b.Len() {
			line := fmt.Sprint(b.Meta[row].Stamp, ":")
			for col := range b.Cols {
				line += " " + b.Cols[col].Value(row).String()
			}
			all = append(all, line)
		}
	}
	return all
}

func firstDifference(got, want []string) string {
	same := 0
	for same < min(len(got), len(want)) && got[same] == want[same] {
		same++
	}
	if slices.Equal(got, want) {
		return ""
	}
	return fmt.Sprintf("from row %d\n got %q\nwant %q", same, got[same:min(same+3, len(got))], want[same:min(same+3, len(want))])
}

func TestRandomQueriesDoNotDependOnBatchesOrRestores(t *testing.T) {
	fruitful := uint64(0)
	for seed := range *queryCount {
		script := generate(rand.New(rand.NewPCG(seed, 0)), "<statement>")
		wantOut, wantRejected, err := play(script, seed, engine.Options{}, true)
		if err != nil {
			t.Errorf("seed %d: %s\n%s", seed, script, sql.Report(err))
			continue
		}
		fruitful += uint64(min(len(wantOut), 1))
		for _, mode := range []struct {
			name    string
			options engine.Options
		}{{"in batches", engine.Options{}}, {"cut", engine.Options{CutSeed: seed + 1}}, {"restored", engine.Options{RestoreAlways: true}}} {
			out, rejected, err := play(script, seed, mode.options, false)
			if difference := firstDifference(out, wantOut) + firstDifference(rejected, wantRejected); err != nil || difference != "" {
				t.Errorf("seed %d, %s: %s\n%v %s", seed, mode.name, script, err, difference)
				break
			}
		}
	}
	if fruitful < *queryCount*3/4 {
		t.Errorf("only %d of %d queries gave rows", fruitful, *queryCount)
	}
}
