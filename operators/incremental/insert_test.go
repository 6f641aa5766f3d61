package incremental_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/runtime/engine"
	"github.com/freshet-sql/freshet/internal/testkit/enginetest"
)

// BenchmarkOneInsert times an entry of one row, which changes one of a view's groups.
func BenchmarkOneInsert(b *testing.B) {
	for _, groups := range []int64{1000, 1_000_000} {
		b.Run(fmt.Sprint(groups, "_groups"), func(b *testing.B) {
			run := enginetest.Start(b, `define stream S (k long, n long);
				create materialized view V as select k, count(*), sum(n), max(n) from S group by k`,
				engine.Options{Retains: func(string) bool { return false }})
			rows := column.NewBatch(column.Schema{{Type: column.Long}, {Type: column.Long}})
			for k := range groups {
				rows.AppendRow(column.LongValue(k), column.LongValue(1))
			}
			run.Insert(rows)
			random := rand.New(rand.NewPCG(1, 1))
			for b.Loop() {
				rows.Reset()
				rows.AppendRow(column.LongValue(random.Int64N(groups)), column.LongValue(random.Int64N(1000)))
				run.Insert(rows)
			}
		})
	}
}
