package window

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/freshet-sql/freshet/internal/data/calendar"
	"github.com/freshet-sql/freshet/internal/data/column"
)

func TestWindowsFollowTheirModels(t *testing.T) {
	for call, rule := range models {
		t.Run(call, func(t *testing.T) {
			for seed := range uint64(10) {
				compareWithModel(t, call, rule, seed)
			}
		})
	}
}

func compareWithModel(t *testing.T, call string, rule modelRule, seed uint64) {
	r := rand.New(rand.NewPCG(seed, 0))
	h := newHarness(t, call)
	var parts [partitions]model
	for part := range parts {
		parts[part].counts = map[int64]int{}
	}
	var id, now int64 = 0, 1
	for range 300 {
		for range r.IntN(4) * r.IntN(8) {
			now++
			for part := range parts {
				parts[part].now = now
				if rule.tick != nil {
					rule.tick(&parts[part])
					parts[part].endStep()
				}
			}
		}
		h.advanceTo(now)

		b := column.NewBatch(schema)
		for range 1 + r.IntN(6) {
			id++
			e, part := event{id: id, k: r.Int64N(4), ts: id + r.Int64N(12), stamp: now}, r.Int32N(partitions)
			e.addTo(b, part)
			parts[part].now = now
			rule.arrive(&parts[part], e)
			parts[part].endStep()
		}
		h.window.Push(0, b)

		switch part := r.Int32N(partitions); r.IntN(20) {
		case 0, 1:
			h.restore(t)
		case 2:
			h.window.Forget(part)
			h.timers[part] = 0
			parts[part] = model{counts: map[int64]int{}}
			h.steps[part] = nil
		}
		for part := range int32(partitions) {
			m := &parts[part]
			if !slices.Equal(h.steps[part], m.steps) {
				t.Fatalf("seed %d, at %d: got steps %q, want %q", seed, now, h.steps[part], m.steps)
			}
			h.steps[part] = nil
			m.steps = nil
			checkLookup(t, h.window, part, m.held, r.Int64N(4))
		}
	}
}

func checkLookup(t *testing.T, w *Window, part int32, held []event, k int64) {
	var got, want []int64
	key := &column.Batch{Cols: []column.Vector{{Type: column.Long, Words: []int64{k}}}}
	for _, handle := range w.Equal(nil, part, []int{1}, key, 0) {
		got = append(got, w.Store().Word(handle, 0))
	}
	for _, e := range held {
		if e.k == k {
			want = append(want, e.id)
		}
	}
	if !slices.Equal(got, want) {
		t.Fatalf("k = %d: the index finds %v, a scan %v", k, got, want)
	}
}

// steadyLoad returns a function that moves the clock and pushes a full batch.
func steadyLoad(h *harness) func() {
	b := column.NewBatch(schema)
	for id := range int64(column.BatchRows) {
		event{id: id, k: id % 4}.addTo(b, int32(id%partitions))
	}
	h.mute = true
	return func() {
		h.advanceTo(h.now/calendar.Millisecond + 4)
		for row := range b.Meta {
			b.Meta[row].Stamp = h.now
			b.Cols[2].Words[row] = h.now / calendar.Millisecond
		}
		h.window.Push(0, b)
	}
}

func TestSteadyWindowsDoNotAllocate(t *testing.T) {
	for call := range models {
		if call == "cron('* * * * * ?')" {
			continue // its batches are too long to settle here
		}
		push := steadyLoad(newHarness(t, call))
		for range 20 {
			push()
		}
		if n := testing.AllocsPerRun(20, push); n > 0 {
			t.Errorf("%s: %v allocations for a batch", call, n)
		}
	}
}

func BenchmarkWindow(b *testing.B) {
	for _, call := range []string{"length(100)", "time(10)", "lengthBatch(100)"} {
		b.Run(call, func(b *testing.B) {
			push := steadyLoad(newHarness(b, call))
			for b.Loop() {
				push()
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*column.BatchRows), "ns/row")
		})
	}
}
