package reorder

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/freshet-sql/freshet/extensions"
)

// The model is a slice that is kept in order.
func TestBufferIsAStablePriorityQueue(t *testing.T) {
	for seed := range uint64(60) {
		random := rand.New(rand.NewPCG(seed, 0))
		var b buffer
		var model []entry
		now, step, disorder := random.Int64N(1000)-500, int64(1), int64(1)
		for row := range extensions.Row(5000) {
			if random.IntN(700) == 0 || row == 0 {
				step, disorder = 1<<random.IntN(20), 1<<random.IntN(24)
			}
			now += random.Int64N(step)
			at := now - random.Int64N(disorder)
			if random.IntN(300) == 0 {
				at = []int64{math.MinInt64, math.MaxInt64, 0, now << 8}[random.IntN(4)]
			}
			b.push(at, row)
			place := len(model)
			for place > 0 && model[place-1].time > at {
				place--
			}
			model = slices.Insert(model, place, entry{time: at, row: row})

			upTo := now - disorder/2
			if row%2500 == 2499 {
				upTo = math.MaxInt64
			}
			for got, ok := b.pop(upTo); ok || len(model) > 0 && model[0].time <= upTo; got, ok = b.pop(upTo) {
				if !ok || got.time > upTo || got.row != model[0].row {
					t.Fatalf("seed %d, row %d: popped %v %v, want row %d", seed, row, got, ok, model[0].row)
				}
				model = model[1:]
			}
			if b.len() != len(model) {
				t.Fatalf("seed %d: holds %d rows, want %d", seed, b.len(), len(model))
			}
		}
	}
}

func TestHistoryIsBoundedAndCountsWhatItForgets(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	const limit = 50
	var h history
	var all []int64
	for n := range int64(400) {
		all = append(all, n-random.Int64N(30)+1000*(random.Int64N(100)/99))
		h.add(all[n], limit)
		older, horizon := max(len(all)-limit, 0), n-random.Int64N(40)
		covered, total := len(all), older
		if first := slices.IndexFunc(all[older:], func(at int64) bool { return at >= horizon }); first >= 0 {
			covered = older + first
		}
		for _, at := range all[older:] {
			if at <= horizon {
				total++
			}
		}
		if total > 0 && h.coverage(horizon) != float64(covered)/float64(total) || len(h.kept) > limit {
			t.Fatalf("after %d rows: coverage %v of %d kept, want %d/%d", n+1, h.coverage(horizon), len(h.kept), covered, total)
		}
	}
}
