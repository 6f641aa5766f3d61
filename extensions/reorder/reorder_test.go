package reorder_test

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/testkit/enginetest"
)

type tick struct{ ts, n int64 }

// naiveSlack is K-slack as it is usually written down: sort the buffer at every new maximum.
type naiveSlack struct {
	k, maxK, high, sent int64
	fixed, discard      bool
	since, buffer       []tick
}

func (s *naiveSlack) add(t tick) (released []tick) {
	s.since = append(s.since, t)
	if s.discard && t.ts < s.sent {
		return nil
	}
	s.buffer = append(s.buffer, t)
	if t.ts <= s.high {
		return nil
	}
	byTime := func(a, b tick) int { return cmp.Compare(a.ts, b.ts) }
	if d := t.ts - slices.MinFunc(s.since, byTime).ts; d > s.k && !s.fixed {
		s.k = min(d, s.maxK)
	}
	s.high = t.ts
	s.since = nil
	slices.SortStableFunc(s.buffer, byTime)
	for len(s.buffer) > 0 && s.buffer[0].ts+s.k <= s.high {
		s.sent = s.buffer[0].ts
		released = append(released, s.buffer[0])
		s.buffer = s.buffer[1:]
	}
	return released
}

func TestSlackAgainstAModel(t *testing.T) {
	steps := []struct {
		text  string
		model naiveSlack
	}{
		{"kslack(ts)", naiveSlack{maxK: math.MaxInt64}},
		{"kslack(ts, true)", naiveSlack{maxK: math.MaxInt64, discard: true}},
		{"kslack(ts, -1, 40)", naiveSlack{maxK: 40}},
		{"bounded(ts, 60 ms)", naiveSlack{k: 60, fixed: true, discard: true}},
	}
	for seed := uint64(1); seed <= 24; seed++ {
		random, step := rand.New(rand.NewPCG(seed, 0)), steps[seed/2%4]
		run := enginetest.StartShaken(t, fmt.Sprintf(`define stream S (key long, ts long, n long);
			partition with (key of S) begin from S#reorder:%s select n insert into Out; end`, step.text), seed)
		models := []naiveSlack{step.model, step.model}
		var want []string
		for n, now := int64(0), int64(1000); n < 1500; {
			batch := column.NewBatch(column.Schema{{Type: column.Long}, {Type: column.Long}, {Type: column.Long}})
			for range 1 + random.IntN(200) {
				n++
				now += random.Int64N(3)
				key, next := random.Int64N(2), tick{now - random.Int64N(100)*random.Int64N(2), n}
				batch.AppendRow(column.LongValue(key), column.LongValue(next.ts), column.LongValue(n))
				for _, out := range models[key].add(next) {
					want = append(want, enginetest.Line(out.n))
				}
			}
			run.Insert(batch)
		}
		run.Expect(want)
	}
}

// With discard, a window's sum has just the rows that were in time.
func TestAkslackKeepsItsAccuracyAndStillGivesUpRows(t *testing.T) {
	const rows, window = 40_000, 400
	random := rand.New(rand.NewPCG(1, 0))
	arrivals := make([]tick, rows)
	for n := range arrivals {
		arrivals[n] = tick{ts: 1 + int64(n), n: int64(n) + int64(30*random.ExpFloat64())}
	}
	slices.SortStableFunc(arrivals, func(a, b tick) int { return cmp.Compare(a.n, b.n) })
	value := func(ts int64) int64 { return 10 + ts*7919%40 }

	for _, allowed := range []float64{0.03, 0.2} {
		run := enginetest.StartShaken(t, fmt.Sprintf(`define stream S (ts long, v long);
			from S#reorder:akslack(ts, v, %d, -1, -1, true, %v, 0.95) select ts insert into Out`, window, allowed), 1)
		var whole, kept [rows / window]float64
		for some := range slices.Chunk(arrivals, 1500) {
			batch := column.NewBatch(column.Schema{{Type: column.Long}, {Type: column.Long}})
			for _, row := range some {
				batch.AppendRow(column.LongValue(row.ts), column.LongValue(value(row.ts)))
				whole[(row.ts-1)/window] += float64(value(row.ts))
			}
			run.Insert(batch)
		}
		run.Exec("flush")
		out := run.Rows("Out")
		for _, line := range out {
			ts, err := strconv.ParseInt(line, 10, 64)
			if err != nil {
				t.Fatal(err)
			}
			kept[(ts-1)/window] += float64(value(ts))
		}
		within := 0
		for i := range whole {
			if kept[i] >= (1-allowed)*whole[i] {
				within++
			}
		}
		if lost := 1 - float64(len(out))/rows; within < 90 || lost < allowed/5 {
			t.Errorf("with an error of %v, %d of 100 windows are within it, and %.3f of the rows were given up", allowed, within, lost)
		}
	}
}

func TestReorderingAllocatesNothingForARow(t *testing.T) {
	enginetest.CheckSteady(t, "from S#reorder:bounded(ts - volume, 1 sec) insert into Out")
}
