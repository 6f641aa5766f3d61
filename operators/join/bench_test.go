package join

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/freshet-sql/freshet/internal/data/column"
)

// market makes a left and a right row for each tick, half of the time with the same key.
type market struct {
	random *rand.Rand
	names  []string
	tick   int64
	in     *input
	arena  column.Arena
	// ticksPerTime ticks have the same time, and the right side is lag ticks behind.
	ticksPerTime, lag int64
}

func newMarket(keys int) *market {
	m := &market{random: rand.New(rand.NewPCG(1, 1)), names: make([]string, keys), in: newInput(), ticksPerTime: 1}
	var arena column.Arena
	for i := range m.names {
		m.names[i] = arena.Clone(strconv.FormatInt(int64(i), 36))
	}
	return m
}

const marketRows = 2 * column.BatchRows

// next returns marketRows rows, until the next call.
func (m *market) next() *input {
	m.in.order = m.in.order[:0]
	m.in.ports[Left].Reset()
	m.in.ports[Right].Reset()
	for range column.BatchRows {
		m.tick++
		// A key is copied, as a decoder would: the names themselves are too far apart to be in the cache.
		key := m.names[m.random.IntN(len(m.names))]
		m.in.add(event{port: Left, id: m.tick, time: m.tick / m.ticksPerTime, key: m.arena.Clone(key)}, 0)
		if chance(m.random, 2) {
			key = m.names[m.random.IntN(len(m.names))]
		}
		m.in.add(event{port: Right, id: m.tick, time: (m.tick - m.lag) / m.ticksPerTime, key: m.arena.Clone(key)}, 0)
	}
	return m.in
}

func TestARowAllocatesNothing(t *testing.T) {
	for name, def := range plainJoins(t, func(*Spec) {}) {
		b, m := newBench(t, def, 1), newMarket(50)
		b.count = true
		for range 8 {
			b.feed(m.next())
		}
		const runs = 5
		var inputs []*input
		for range runs + 1 {
			m.in = newInput()
			inputs = append(inputs, m.next())
		}
		// A buffer may still grow now and then, which the average rounds away.
		if n := testing.AllocsPerRun(runs, func() { b.feed(inputs[0]); inputs = inputs[1:] }); n > 1 || b.rows == 0 {
			t.Errorf("%s allocates %v times for %d rows, and emitted %d", name, n, marketRows, b.rows)
		}
	}
}

func TestStateDoesNotGrowWithRows(t *testing.T) {
	for name, def := range plainJoins(t, func(*Spec) {}) {
		b, m := newBench(t, def, 1), newMarket(50)
		b.count = true
		sizeAfter := func(batches int) int {
			for range batches {
				b.feed(m.next())
			}
			return b.state.Bytes()
		}
		if early, late := sizeAfter(2), sizeAfter(18); late > 2*early {
			t.Errorf("%s grew from %d to %d bytes", name, early, late)
		}
	}
}

// BenchmarkJoin reports the time for an input row, apart from making it, and the state at the end.
func BenchmarkJoin(b *testing.B) {
	const rows = 1_000_000
	shapes := []struct {
		name              string
		keys              int
		ticksPerTime, lag int64
	}{
		{"5000_keys", 5000, 1, 0},
		{"million_keys", 1_000_000, 1, 0},
		{"equal_times", 5, 100_000, 0}, // where the window join's one second covers every row
		{"lagging_side", 5000, 1, 100_000},
	}
	joins := plainJoins(b, func(*Spec) {})
	for _, name := range slices.Sorted(maps.Keys(joins)) {
		for _, shape := range shapes {
			for _, scale := range []int{1, 10} {
				b.Run(fmt.Sprintf("%s/%s/%dx", name, shape.name, scale), func(b *testing.B) {
					m := newMarket(shape.keys)
					m.ticksPerTime = shape.ticksPerTime
					m.lag = shape.lag
					measure(b, joins[name], m, scale*rows/marketRows)
				})
			}
		}
	}
}

func measure(b *testing.B, def definition, m *market, batches int) {
	var spent time.Duration
	var bytes int
	for b.Loop() {
		run := newBench(b, def, 1)
		run.count = true
		for range batches {
			in := m.next()
			start := time.Now()
			run.feed(in)
			spent += time.Since(start)
		}
		bytes = run.state.Bytes()
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(spent.Nanoseconds())/float64(b.N*batches*marketRows), "ns/row")
	b.ReportMetric(float64(bytes)/(1<<20), "state-MiB")
}
