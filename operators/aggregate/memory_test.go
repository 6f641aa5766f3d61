package aggregate

import (
	"runtime"
	"testing"

	"github.com/freshet-sql/freshet/internal/data/column"
)

func heapBytes() int {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

func TestStateIsMeasuredWithinAQuarter(t *testing.T) {
	const rows = 40_000
	input := column.NewBatch(trades)
	for i := range rows {
		scattered := float64(i * 7919 % rows)
		input.AppendRow(column.StringValue(""), column.DoubleValue(scattered), column.IntValue(int32(i)))
		input.Meta = append(input.Meta, column.Meta{ID: int64(i)})
	}
	for _, text := range []string{"median(price)", "median(qty)", "to_array(qty)", "distinct_count(price)", "min(price)"} {
		calls := bind(t, text).calls
		args := evaluate(t, input, Arguments(calls)...)
		for _, groups := range []int32{1, rows / 100, rows / 10, rows} {
			slots := make([]int32, rows)
			for row := range slots {
				slots[row] = int32(row) % groups
			}
			before := heapBytes()
			set, declared := declaredSet(calls, AnyOrder, groups)
			set.Add(args, slots)
			held := heapBytes() - before
			if measured := declared.Bytes(); measured < held*3/4 || measured > held*5/4 {
				t.Errorf("%s in %d groups holds %d bytes, and measures %d", text, groups, held, measured)
			}
			runtime.KeepAlive(slots)
			runtime.KeepAlive(args)
		}
	}
}
