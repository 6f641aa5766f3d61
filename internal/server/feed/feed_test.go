package feed

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestMergeIsAStableSort(t *testing.T) {
	type row struct {
		time  int64
		input uint8
	}
	for seed := range uint64(500) {
		r := rand.New(rand.NewPCG(seed, 1))
		heads := make([][]int64, 2+r.IntN(3))
		var want []row
		for i := range heads {
			for at := int64(0); len(heads[i]) == 0 || r.IntN(20) > 0; at += r.Int64N(3) {
				heads[i] = append(heads[i], at)
				want = append(want, row{at, uint8(i)})
			}
		}
		slices.SortStableFunc(want, func(a, b row) int { return cmp.Compare(a.time, b.time) })
		order, stamps, two := make([]uint8, 30), make([]int64, 30), slices.Clone(heads)
		n := merge(heads, order, stamps, math.MaxInt64)
		if n < len(order) && !slices.ContainsFunc(heads, func(times []int64) bool { return len(times) == 0 }) {
			t.Fatalf("seed %d: it stopped early", seed)
		}
		for i := range n {
			if got := (row{stamps[i], order[i]}); got != want[i] {
				t.Fatalf("seed %d: row %d is %v, not %v", seed, i, got, want[i])
			}
		}
		if len(two) != 2 {
			continue
		}
		again := make([]uint8, len(order))
		rows := mergeTwo(two, again)
		if !slices.Equal(again[:rows], order[:n]) {
			t.Fatalf("seed %d: mergeTwo gives %v, not %v", seed, again, order[:n])
		}
	}
}

func TestTooManyInputsAreRefused(t *testing.T) {
	if _, err := Open(t.Context(), nil, Config{Inputs: make([]File, maxInputs+1)}); err == nil || !strings.Contains(err.Error(), "256") {
		t.Errorf("got %v", err)
	}
}
