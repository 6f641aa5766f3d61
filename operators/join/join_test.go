package join

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/freshet-sql/freshet/internal/data/calendar"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/operators"
)

func oneOf[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func chance(r *rand.Rand, oneIn int) bool { return r.IntN(oneIn) == 0 }

// distantPurge never comes. It keeps a ttl from also ending the newest times of a key, which the model does not do.
const distantPurge = calendar.Day

// randomJoins make a join of each kind with random options, and return its Spec too.
var randomJoins = map[string]func(*testing.T, *rand.Rand) (definition, Spec){
	"asof": func(_ *testing.T, r *rand.Rand) (definition, Spec) {
		a := Asof{Spec: testSpec(Left, Right), Delay: Never, Tolerance: oneOf(r, Never, Never, 0, 2500)}
		switch r.IntN(4) {
		case 0:
			a.Sorted = true
		case 1:
			a.Delay = oneOf(r, 0, 1500, 4*ms)
		case 2:
			a.Spec = testSpec()
		}
		a.TTL = oneOf(r, 0, 0, 3*ms)
		a.Purge = distantPurge
		return a, a.Spec
	},
	"window": func(t *testing.T, r *rand.Rand) (definition, Spec) {
		w := randomWindow(t, r)
		switch r.IntN(4) {
		case 0:
			w.Sorted = true
		case 1:
			w.MaxDelay = oneOf(r, 0, 3*ms)
			w.Timeout = chance(r, 2)
			w.High = w.High / ms * ms // the model's clock has no finer steps
			w.Low = min(w.Low, w.High)
		case 2:
			w.Sides[Left].Time = NoTime
			w.Sides[Right].Time = NoTime
			w.ClosedRight = false
			w.High = w.High / ms * ms
			w.Low = min(w.Low, w.High)
		}
		w.TTL = oneOf(r, 0, 0, 3*ms)
		w.Purge = distantPurge
		return w, w.Spec
	},
	"equi": func(_ *testing.T, r *rand.Rand) (definition, Spec) {
		e := Equi{Spec: testSpec(Left, Right), GarbageSize: oneOf[int64](r, 0, 3, 20, 5000), MaxDelay: oneOf(r, Never, 0, 2500)}
		e.TTL = oneOf(r, 0, 3*ms)
		e.Partitioned = chance(r, 2)
		return e, e.Spec
	},
	"lookup": func(_ *testing.T, r *rand.Rand) (definition, Spec) {
		l := Lookup{Spec: oneOf(r, testSpec(), testSpec(Right)), Match: oneOf(r, MatchLast, MatchAll), Inner: chance(r, 2)}
		l.TTL = oneOf(r, 0, 3*ms)
		return l, l.Spec
	},
	"semi": func(_ *testing.T, r *rand.Rand) (definition, Spec) {
		s := Semi{Spec: testSpec(), Match: oneOf(r, MatchFirst, MatchLast)}
		s.TTL = oneOf(r, 0, ms, 3*ms)
		return s, s.Spec
	},
	"snapshot": func(_ *testing.T, r *rand.Rand) (definition, Spec) {
		s := Snapshot{Spec: testSpec(), Match: [2]Match{oneOf(r, MatchLast, MatchAll), oneOf(r, MatchLast, MatchAll)}, Full: chance(r, 2)}
		s.TTL = oneOf(r, 0, 3*ms)
		return s, s.Spec
	},
}

// randomWindow returns a window join that waits as long as it takes.
func randomWindow(t *testing.T, r *rand.Rand) Window {
	w := Window{Spec: testSpec(Left, Right), MaxDelay: Never, Sliding: chance(r, 2), PerPair: chance(r, 3)}
	w.SincePrevious = chance(r, 3)
	if w.SincePrevious {
		w.ClosedRight = chance(r, 2)
	} else {
		w.Low = int64(r.IntN(16)-10) * ms / 2
		w.High = w.Low + int64(r.IntN(12))*ms/2
	}
	return withCalls(t, w, "count", "sum", "min", "to_array")
}

// essential hides the right id where it means nothing: in a window's only row.
func essential(def definition, out []string) []string {
	if w, ok := def.(Window); ok && !w.PerPair {
		for i, row := range out {
			cells := strings.Fields(row)
			out[i] = strings.Join(slices.Delete(cells, 1, 2), " ")
		}
	}
	return out
}

func sameRows(t *testing.T, seed uint64, def definition, what string, got, want []string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Fatalf("seed %d, %+v: %s\n got %v\nwant %v", seed, def, what, got, want)
	}
}

func sorted(rows []string) []string { return slices.Sorted(slices.Values(rows)) }

// The input has ties, late rows and nulls. It is cut into random batches, between
// which the clock moves, the join is flushed, or its state is saved and loaded.
func TestJoinsAgreeWithNestedLoops(t *testing.T) {
	for name, randomJoin := range randomJoins {
		t.Run(name, func(t *testing.T) {
			for seed := range uint64(200) {
				r := rand.New(rand.NewPCG(seed, 1))
				def, spec := randomJoin(t, r)
				parts := oneOf[int32](r, 1, 2)
				if e, ok := def.(Equi); ok && !e.Partitioned {
					parts = 1
				}
				b := newBench(t, def, parts)
				models := []*model{{def: def, spec: spec}, {def: def, spec: spec}}
				playRandomly(t, r, b, models)
				var rejected []string
				for part, m := range models {
					sameRows(t, seed, def, "rows", essential(def, b.out[int32(part)]), essential(def, m.out))
					rejected = append(rejected, m.rejected...)
				}
				sameRows(t, seed, def, "rejections", sorted(b.rejected), sorted(rejected))
			}
		})
	}
}

func playRandomly(t *testing.T, r *rand.Rand, b *bench, models []*model) {
	var id int64
	times := [2]int64{-5, -5}
	for range 30 {
		events := make([]event, 1+r.IntN(6))
		for i := range events {
			port := r.IntN(2)
			id++
			times[port] += oneOf[int64](r, 0, 0, 1, 1, 2)
			events[i] = event{port: port, part: r.Int32N(b.parts), id: id*37%1009 + 1, nullTime: chance(r, 30),
				time: times[port] - oneOf[int64](r, 0, 0, 0, 0, 0, 1, 4), key: oneOf(r, "A", "A", "A", "B", "B", "a long key", "")}
			models[events[i].part].push(events[i])
		}
		b.push(events...)
		step := oneOf(r, 0, 0, ms, 2*ms)
		if a, ok := b.def.(Asof); ok && a.Delay != Never && chance(r, 15) {
			step = calendar.Second
		}
		b.advance(b.now + step)
		flush := chance(r, 20)
		if flush {
			b.flush()
		}
		waiting := 0
		for _, m := range models {
			m.advance(b.now)
			m.releaseWhere(func(*modelRow) bool { return flush })
			for _, row := range m.rows {
				waiting += int(column.BoolWord(row.waits))
			}
		}
		if got := b.status().Waiting; got != waiting {
			t.Fatalf("%+v: %d rows wait, want %d", b.def, got, waiting)
		}
		if chance(r, 5) {
			b.reload()
		}
	}
}

// The batch answer is that of the model when it has seen the whole right side first.
func TestAnyInterleavingGivesTheBatchAnswer(t *testing.T) {
	for seed := range uint64(300) {
		r := rand.New(rand.NewPCG(seed, 2))
		spec, window := testSpec(Left, Right), randomWindow(t, r)
		window.Sorted = chance(r, 2)
		def := oneOf[definition](r, window,
			Asof{Spec: spec, Sorted: chance(r, 2), Delay: Never, Tolerance: oneOf(r, Never, 2*ms)},
			Equi{Spec: spec, GarbageSize: 4, MaxDelay: Never})
		_, unique := def.(Equi)
		sides := [2][]event{orderedSide(r, Right, unique), orderedSide(r, Left, unique)}
		batch := &model{def: def, spec: spec}
		for _, e := range slices.Concat(sides[Right], sides[Left]) {
			batch.push(e)
		}
		batch.releaseWhere(func(*modelRow) bool { return true })

		b := newBench(t, def, 1)
		for lean := r.Float64(); len(sides[Left])+len(sides[Right]) > 0; {
			port := int(column.BoolWord(r.Float64() < lean))
			if n := min(1+r.IntN(8), len(sides[port])); n > 0 {
				b.push(sides[port][:n]...)
				sides[port] = sides[port][n:]
			}
		}
		b.flush()
		sameRows(t, seed, def, "rows", sorted(essential(def, b.out[0])), sorted(essential(def, batch.out)))
		sameRows(t, seed, def, "rejections", b.rejected, nil)
	}
}

func orderedSide(r *rand.Rand, port int, unique bool) []event {
	events := make([]event, 60)
	for i := range events {
		events[i] = event{port: port, id: int64(port*1000 + i), time: r.Int64N(40), key: oneOf(r, "A", "B", "C")}
	}
	order := func(a, b event) int { return cmp.Or(cmp.Compare(a.time, b.time), cmp.Compare(a.key, b.key)) }
	slices.SortFunc(events, order)
	if unique {
		return slices.CompactFunc(events, func(a, b event) bool { return order(a, b) == 0 })
	}
	return events
}

// Merging must not show: not in the rows, nor in their causes, nor in what is left waiting.
func TestMergedBatchesGiveWhatSingleRowsGive(t *testing.T) {
	for seed := range uint64(200) {
		r := rand.New(rand.NewPCG(seed, 3))
		def := Asof{Spec: testSpec(Left, Right), Sorted: true, Delay: Never, Tolerance: oneOf(r, Never, 2*ms)}
		merged := newBench(t, def, 1)
		def.Partitioned = true
		single := newBench(t, def, 1)
		merged.withMeta = true
		single.withMeta = true
		var id int64
		var times [2]int64
		for range 30 {
			events, lean := make([]event, 1+r.IntN(20)), oneOf(r, 0, 0.3, 0.5, 0.7, 1)
			for i := range events {
				port := int(column.BoolWord(r.Float64() < lean))
				id++
				times[port] += r.Int64N(3)
				events[i] = event{port: port, id: id, time: times[port] - column.BoolWord(chance(r, 50)),
					key: oneOf(r, "A", "B", "C", "D"), nullTime: chance(r, 100)}
			}
			flush := chance(r, 20)
			for _, b := range []*bench{merged, single} {
				b.push(events...)
				if flush {
					b.flush()
				}
			}
			sameRows(t, seed, def, "rows", merged.out[0], single.out[0])
			if chance(r, 5) {
				merged.reload()
			}
		}
		sameRows(t, seed, def, "rejections", merged.rejected, single.rejected)
	}
}

// plainJoins returns a join of each kind, with the options that a query has by default.
func plainJoins(t testing.TB, change func(*Spec)) map[string]definition {
	timed, untimed := testSpec(Left, Right), testSpec()
	change(&timed)
	change(&untimed)
	window := Window{Spec: timed, Low: -calendar.Second, MaxDelay: 3 * calendar.Second, Sliding: true}
	return map[string]definition{
		"asof":        Asof{Spec: timed, Delay: Never, Tolerance: Never},
		"asof_sorted": Asof{Spec: timed, Sorted: true, Delay: Never, Tolerance: Never},
		"window":      withCalls(t, window, "count", "sum", "max"),
		"equi":        Equi{Spec: timed, GarbageSize: 5000, MaxDelay: 3 * calendar.Second},
		"lookup":      Lookup{Spec: untimed},
		"semi":        Semi{Spec: untimed, Match: MatchFirst},
		"snapshot":    Snapshot{Spec: untimed},
	}
}

func TestKeysThatNeverRepeatAreFreed(t *testing.T) {
	limits := map[string]func(*Spec){
		"ttl":   func(s *Spec) { s.TTL = calendar.Second },
		"purge": func(s *Spec) { s.Purge = calendar.Second },
	}
	for limit, change := range limits {
		for name, def := range plainJoins(t, change) {
			b := newBench(t, def, 1)
			for i := range int64(100) {
				b.push(event{port: int(i % 2), id: i, time: i, key: fmt.Sprint(i)})
			}
			b.flush()
			b.reload()
			b.advance(calendar.Minute)
			const partitionTimes = 2 // the newest time of each side
			if rows, saved := b.status().Rows, b.savedRows(); rows != 0 || saved > partitionTimes {
				t.Errorf("%s with %s keeps %d rows and saves %d", name, limit, rows, saved)
			}
		}
	}
}

func TestAForgottenPartitionStartsAfresh(t *testing.T) {
	for name, def := range plainJoins(t, func(s *Spec) { s.Partitioned = true }) {
		b, fresh := newBench(t, def, 2), newBench(t, def, 2)
		b.push(event{port: Right, part: 1, id: 1, time: 50, key: "A"}, event{port: Left, part: 1, id: 2, time: 45, key: "A"},
			event{port: Right, part: 1, id: 3, time: 60, key: "A"}, event{port: Left, part: 1, id: 4, time: 70, key: "B"})
		waiting := b.status().Waiting
		b.op.(operators.Forgetter).Forget(1)
		if len(b.rejected) != waiting {
			t.Errorf("%s rejected %v of %d waiting rows", name, b.rejected, waiting)
		}
		clear(b.out)
		for _, each := range []*bench{b, fresh} {
			each.push(event{port: Right, part: 1, id: 5, time: 2, key: "A"}, event{port: Left, part: 1, id: 6, time: 2, key: "A"})
			each.flush()
		}
		sameRows(t, 0, def, "rows", b.out[1], fresh.out[1])
	}
}

func TestTimesAtTheEndsOfTheRangeDoNotWrap(t *testing.T) {
	spec := testSpec(Left, Right)
	b := newBench(t, withCalls(t,
		Window{Spec: spec, Low: -calendar.Day, High: calendar.Day, MaxDelay: calendar.Day, Sliding: true, PerPair: true}), 1)
	for id, time := range []int64{math.MinInt64, math.MaxInt64} {
		b.push(event{port: Left, id: int64(id), time: time, key: "A"}, event{port: Right, id: int64(id), time: time, key: "A"})
	}
	b.flush()
	sameRows(t, 0, b.def, "rows", b.out[0], []string{"[0 0]", "[1 1]"})
}

func TestAWildTimeIsNamedOnce(t *testing.T) {
	b := newBench(t, Asof{Spec: testSpec(Left, Right), Delay: Never, Tolerance: Never}, 1)
	b.push(event{port: Right, time: 987654, key: "A"})
	for time := range int64(50) {
		b.push(event{port: Right, time: time, key: "A"}, event{port: Right, time: time, key: "B"})
	}
	if len(b.warnings) != 1 || !strings.Contains(b.warnings[0], "ts = 987654") {
		t.Errorf("the warnings are %q", b.warnings)
	}
}

func TestStateThatLacksAPieceIsAnError(t *testing.T) {
	for name, def := range plainJoins(t, func(s *Spec) { s.TTL, s.Purge = calendar.Hour, calendar.Hour }) {
		b := newBench(t, def, 1)
		b.push(event{port: Left, id: 1, time: 5, key: "A"}, event{port: Right, id: 2, time: 3, key: "B"})
		pieces := b.state.Save()
		for i, piece := range pieces {
			b.renew()
			err := b.state.Load(slices.Delete(slices.Clone(pieces), i, i+1))
			if err == nil {
				t.Errorf("%s loaded without %q", name, piece.ID)
			}
		}
	}
}

// The loop for rows in order must not show, and neither must counting rejections in bulk.
func TestEquiShortCutsGiveWhatTheCommonPathGives(t *testing.T) {
	for seed := range uint64(300) {
		r := rand.New(rand.NewPCG(seed, 4))
		def := Equi{Spec: testSpec(Left, Right), GarbageSize: oneOf[int64](r, 0, 5, 40), MaxDelay: oneOf(r, 0, 3*ms, 20*ms)}
		def.Partitioned = false
		quick, counting := newBench(t, def, 1), newBench(t, def, 1)
		def.Partitioned = true
		common := newBench(t, def, 1)
		quick.withMeta = true
		common.withMeta = true
		counting.count = true
		var id, time int64
		for disorder := oneOf(r, 30, 300, 3000); id < 600; {
			events := make([]event, 1+r.IntN(40))
			for i := range events {
				id++
				time += r.Int64N(2)
				events[i] = event{port: r.IntN(2), id: id, time: time - 3*column.BoolWord(chance(r, disorder)),
					key: oneOf(r, "A", "B", "C"), nullTime: chance(r, 500)}
			}
			restore := chance(r, 8)
			for _, b := range []*bench{quick, counting, common} {
				b.push(events...)
				if restore {
					b.reload()
				}
			}
		}
		sameRows(t, seed, def, "rows", quick.out[0], common.out[0])
		sameRows(t, seed, def, "rejections", quick.rejected, common.rejected)
		if counting.rows != common.rows || counting.discarded != common.discarded {
			t.Fatalf("seed %d: counted %d rows and %d rejections, want %d and %d",
				seed, counting.rows, counting.discarded, common.rows, common.discarded)
		}
	}
}
