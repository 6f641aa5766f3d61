package reorder_test

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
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
	if s.discard && t.ts < s.sent {
		return nil
	}
	s.buffer, s.since = append(s.buffer, t), append(s.since, t)
	if t.ts <= s.high {
		return nil
	}
	byTime := func(a, b tick) int { return cmp.Compare(a.ts, b.ts) }
	if d := t.ts - slices.MinFunc(s.since, byTime).ts; d > s.k && !s.fixed {
		s.k = min(d, s.maxK)
	}
	s.high, s.since = t.ts, nil
	slices.SortStableFunc(s.buffer, byTime)
	for len(s.buffer) > 0 && s.buffer[0].ts+s.k <= s.high {
		s.sent, released, s.buffer = s.buffer[0].ts, append(released, s.buffer[0]), s.buffer[1:]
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
				n, now = n+1, now+random.Int64N(3)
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

func TestReorderingAllocatesNothingForARow(t *testing.T) {
	enginetest.CheckSteady(t, "from S#reorder:bounded(ts - volume, 1 sec) insert into Out")
}
