package host

import (
	"fmt"
	"testing"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/runtime/engine"
	"github.com/freshet-sql/freshet/sql"
)

// BenchmarkCheckpointPause times the part of a checkpoint for which ingestion waits.
func BenchmarkCheckpointPause(b *testing.B) {
	const keys = 1_000_000
	h := New(engine.Options{ManualClock: true})
	statements, err := sql.Parse(&sql.Source{Text: `define stream S (sym string, size long);
		from S select sym, sum(size) as volume, count() as n group by sym insert into Totals`})
	if err != nil {
		b.Fatal(err)
	}
	rows := column.NewBatch(column.Schema{{Type: column.String}, {Type: column.Long}})
	for key := range keys {
		rows.AppendRow(column.StringValue(fmt.Sprint("K", key)), column.LongValue(int64(key)))
	}
	for _, entry := range []engine.Entry{{Statement: statements[0]}, {Statement: statements[1]}, {Rows: &engine.Rows{Parts: []engine.Part{{Target: "S", Batch: rows}}}}} {
		if _, err := h.Submit(entry); err != nil {
			b.Fatal(err)
		}
	}
	for b.Loop() {
		h.engine.Capture()
	}
}
