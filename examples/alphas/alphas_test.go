package alphas

import (
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"
	"time"

	"gonum.org/v1/gonum/stat"

	"github.com/freshet-sql/freshet"
)

const (
	days    = 40
	symbols = "ABCDEF"
	warmUp  = 20 // the longest window
)

type bar struct{ open, high, low, close, volume, vwap float64 }

// history is the bars of one symbol up to a day.
type history []bar

func (h history) ago(n int) bar { return h[len(h)-1-n] }

// last returns a value for each of the last n days, oldest first.
func (h history) last(n int, value func(history) float64) []float64 {
	var values []float64
	for end := len(h) - n + 1; end <= len(h); end++ {
		values = append(values, value(h[:end]))
	}
	return values
}

func rankOf(x float64, among []float64) float64 {
	sorted := slices.Sorted(slices.Values(among))
	first, last := slices.Index(sorted, x), len(sorted)-1
	for sorted[last] != x {
		last--
	}
	return (float64(first+last)/2 + 1) / float64(len(among))
}

// alongTime computes the alphas of one symbol from the paper's formulas, in the order of the query's columns.
func alongTime(h history) []float64 {
	b := h.ago(0)
	move := func(h history) float64 { return h.ago(0).close - h.ago(1).close }
	position := func(b bar) float64 { return ((b.close - b.low) - (b.high - b.close)) / (b.close - b.low) }
	opens := h.last(10, func(h history) float64 { return h.ago(0).open })
	volumes := h.last(10, func(h history) float64 { return h.ago(0).volume })
	highs := h.last(20, func(h history) float64 { return h.ago(0).high })

	alpha9, alpha23 := -move(h), 0.0
	if moves := h.last(5, move); slices.Min(moves) > 0 || slices.Max(moves) < 0 {
		alpha9 = move(h)
	}
	if stat.Mean(highs, nil) < b.high {
		alpha23 = h.ago(2).high - b.high
	}
	return []float64{
		-stat.Correlation(opens, volumes, nil),
		alpha9,
		math.Copysign(1, b.volume-h.ago(1).volume) * -move(h),
		alpha23,
		math.Sqrt(b.high*b.low) - b.vwap,
		position(h.ago(9)) - position(b),
		-(b.low - b.close) * math.Pow(b.open, 5) / ((b.low - b.high) * math.Pow(b.close, 5)),
		(b.close - b.open) / (b.high - b.low + 0.001),
	}
}

func acrossSymbols(all []history, own int) []float64 {
	rank := func(value func(history) float64) float64 {
		var values []float64
		for _, h := range all {
			values = append(values, value(h))
		}
		return rankOf(values[own], values)
	}
	closeRank := func(h history) float64 {
		return rankOf(h.ago(0).close, h.last(10, func(h history) float64 { return h.ago(0).close }))
	}
	return []float64{
		rank(func(h history) float64 { return -(1 - h.ago(0).open/h.ago(0).close) }),
		-rank(closeRank) * rank(func(h history) float64 { return h.ago(0).close / h.ago(0).open }),
	}
}

func randomBar(random *rand.Rand, before float64) bar {
	b := bar{open: before + random.NormFloat64(), volume: 1000 * random.Float64()}
	b.close = b.open + random.NormFloat64()
	b.high = max(b.open, b.close) + random.Float64()
	b.low = min(b.open, b.close) - random.Float64()
	b.vwap = (b.high + b.low + b.close) / 3
	return b
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestAlphas(t *testing.T) {
	engine, err := freshet.Open(freshet.Options{})
	must(t, err)
	defer engine.Close()
	library, err := os.ReadFile("alphas.sql")
	must(t, err)
	must(t, engine.Exec(t.Context(), string(library)))

	random := rand.New(rand.NewPCG(1, 2))
	all := make([]history, len(symbols))
	var want [][]float64
	for day := range days {
		for i := range all {
			before := 100.0
			if day > 0 {
				before = all[i].ago(0).close
			}
			b := randomBar(random, before)
			all[i] = append(all[i], b)
			date := time.Date(2026, 1, 1+day, 0, 0, 0, 0, time.UTC)
			must(t, engine.Append(t.Context(), "Bars", []any{date, symbols[i : i+1], b.open, b.high, b.low, b.close, b.volume, b.vwap}))
		}
		for i := 0; day >= warmUp && i < len(all); i++ {
			want = append(want, append(alongTime(all[i]), acrossSymbols(all, i)...))
		}
	}
	must(t, engine.Exec(t.Context(), "flush"))

	rows, err := engine.Query(t.Context(), `select alpha6, alpha9, alpha12, alpha23, alpha41, alpha53, alpha54, alpha101, alpha33, alpha38
		from AlongTime join AcrossSymbols using (day, sym) where day >= date '2026-01-01' + $1::int order by day, sym`, warmUp)
	must(t, err)
	defer rows.Close()
	for n, alphas := range want {
		if !rows.Next() {
			t.Fatalf("there are %d rows, not %d: %v", n, len(want), rows.Err())
		}
		var got [10]float64
		must(t, rows.Scan(&got[0], &got[1], &got[2], &got[3], &got[4], &got[5], &got[6], &got[7], &got[8], &got[9]))
		for i, alpha := range alphas {
			if !(math.Abs(got[i]-alpha) <= 1e-9*max(1, math.Abs(alpha))) {
				t.Errorf("row %d: %s is %v, want %v", n, rows.Columns()[i], got[i], alpha)
			}
		}
	}
}
