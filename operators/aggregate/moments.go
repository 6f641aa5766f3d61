package aggregate

import (
	"math"
	"unsafe"

	"github.com/freshet-sql/freshet/internal/data/column"
)

// term is a product of powers of a row's first and second argument, a and b.
type term uint8

const (
	termA term = iota
	termB
	termAA
	termAB
	termBB
	termAAA
	termAAAA
	termCount
)

func (t term) of(a, b wide) wide {
	switch t {
	case termA:
		return a
	case termB:
		return b
	case termAA:
		return a.times(a)
	case termAB:
		return a.times(b)
	case termBB:
		return b.times(b)
	case termAAA:
		return a.times(a).times(a)
	}
	return a.times(a).times(a.times(a))
}

// The sums that each family of statistics needs.
var (
	spreadTerms = []term{termA, termAA}
	shapeTerms  = []term{termA, termAA, termAAA, termAAAA}
	weightTerms = []term{termB, termAB}
	pairTerms   = []term{termA, termB, termAA, termAB, termBB}
)

// moments keeps exact sums of terms, from which a statistic is worked out on demand.
type moments struct {
	terms     []term
	paired    bool
	statistic func(*sample) (float64, bool)

	counts  []int64
	sums    []exactSum // for each slot and term, one of the high halves and one of the low
	current sample     // scratch
}

// sample is the sums of one slot that has rows.
type sample struct {
	n   float64
	sum [termCount]wide
}

func (m *moments) grow(slots int) {
	column.At(&m.counts, slots-1)
	column.At(&m.sums, 2*len(m.terms)*slots-1)
}

func (m *moments) sumsOf(slot int32) []exactSum {
	width := 2 * len(m.terms)
	return m.sums[int(slot)*width:][:width]
}

func (m *moments) add(slot int32, in *input, row int)    { m.change(slot, in, row, 1) }
func (m *moments) remove(slot int32, in *input, row int) { m.change(slot, in, row, -1) }

func (m *moments) change(slot int32, in *input, row int, sign int64) {
	a, b := wide{hi: in.float(0, row)}, wide{}
	if m.paired {
		b.hi = in.float(1, row)
	}
	m.counts[slot] += sign
	sums := m.sumsOf(slot)
	for i, t := range m.terms {
		x := t.of(a, b)
		sums[2*i].update(x.hi, sign)
		if x.lo != 0 {
			sums[2*i+1].update(x.lo, sign)
		}
	}
}

func (m *moments) sample(slot int32) *sample {
	m.current.n = float64(m.counts[slot])
	sums := m.sumsOf(slot)
	for i, t := range m.terms {
		m.current.sum[t] = sums[2*i].value().plus(sums[2*i+1].value())
	}
	return &m.current
}

func (m *moments) result(slot int32) (column.Value, error) {
	if m.counts[slot] <= 0 {
		return null, nil
	}
	return maybeDouble(m.statistic(m.sample(slot))), nil
}

func maybeDouble(x float64, ok bool) column.Value {
	if !ok {
		return null
	}
	return column.DoubleValue(x)
}

// probe is zscore.
func (m *moments) probe(slot int32, in *input, row int) (column.Value, error) {
	if m.counts[slot] < 2 || in.Cols[0].IsNull(row) {
		return null, nil
	}
	s := m.sample(slot)
	distance := wide{hi: in.float(0, row)}.minus(s.mean(termA)).hi
	return maybeDouble(ratio(distance, math.Sqrt(s.aa()/(s.n-1)))), nil
}

func (m *moments) reset(slot int32) {
	m.counts[slot] = 0
	clear(m.sumsOf(slot))
}

func (m *moments) save(e *column.Encoder, slot int32) {
	e.Int(m.counts[slot])
	for _, sum := range m.sumsOf(slot) {
		sum.save(e)
	}
}

func (m *moments) load(d *column.Decoder, slot int32) {
	m.counts[slot] = d.Int()
	sums := m.sumsOf(slot)
	for i := range sums {
		sums[i].load(d)
	}
}

func (m *moments) bytes() int { return 8*len(m.counts) + len(m.sums)*int(unsafe.Sizeof(exactSum{})) }

func (s *sample) mean(t term) wide { return s.sum[t].over(s.n) }

// noise is the share of a sum of products below which a difference is only rounding.
const noise = 0x1p-100

// centred returns the sum of the products of the distances of x and y from their means.
func (s *sample) centred(xy, x, y term) float64 {
	sum := s.sum[xy].minus(s.mean(x).times(s.sum[y])).hi
	if math.Abs(sum) <= noise*math.Abs(s.sum[xy].hi) {
		return 0
	}
	return sum
}

func (s *sample) aa() float64 { return max(s.centred(termAA, termA, termA), 0) }
func (s *sample) bb() float64 { return max(s.centred(termBB, termB, termB), 0) }
func (s *sample) ab() float64 { return s.centred(termAB, termA, termB) }

func ratio(a, b float64) (float64, bool) { return a / b, b != 0 }

func root(x float64, ok bool) (float64, bool) { return math.Sqrt(x), ok }

func (s *sample) varPop() (float64, bool)     { return s.aa() / s.n, true }
func (s *sample) varSamp() (float64, bool)    { return ratio(s.aa(), s.n-1) }
func (s *sample) stddevPop() (float64, bool)  { return root(s.varPop()) }
func (s *sample) stddevSamp() (float64, bool) { return root(s.varSamp()) }
func (s *sample) covarPop() (float64, bool)   { return s.ab() / s.n, true }
func (s *sample) covarSamp() (float64, bool)  { return ratio(s.ab(), s.n-1) }
func (s *sample) slope() (float64, bool)      { return ratio(s.ab(), s.bb()) }

func (s *sample) weightedMean() (float64, bool) { return ratio(s.sum[termAB].hi, s.sum[termB].hi) }

func (s *sample) corr() (float64, bool) {
	r, ok := ratio(s.ab(), math.Sqrt(s.aa())*math.Sqrt(s.bb()))
	return max(-1, min(r, 1)), ok
}

func (s *sample) intercept() (float64, bool) {
	slope, ok := s.slope()
	return s.mean(termA).minus(s.mean(termB).scaled(slope)).hi, ok
}

func (s *sample) r2() (float64, bool) {
	if s.aa() == 0 {
		return 1, s.bb() != 0
	}
	r, ok := s.corr()
	return r * r, ok
}

func (s *sample) skew() (float64, bool) {
	n, mean := s.n, s.mean(termA)
	cubes := s.sum[termAAA].minus(mean.times(s.sum[termAA].scaled(3).minus(mean.times(s.sum[termA]).scaled(2)))).hi
	deviation, _ := s.stddevSamp()
	return n / ((n - 1) * (n - 2)) * cubes / (deviation * deviation * deviation), n > 2 && deviation != 0
}

func (s *sample) kurtosis() (float64, bool) {
	n, mean := s.n, s.mean(termA)
	inner := s.sum[termAA].scaled(6).minus(mean.times(s.sum[termA]).scaled(3))
	fourths := s.sum[termAAAA].minus(mean.times(s.sum[termAAA].scaled(4).minus(mean.times(inner)))).hi
	variance, _ := s.varSamp()
	return (n*(n+1)/(n-1)*fourths/(variance*variance) - 3*(n-1)*(n-1)) / ((n - 2) * (n - 3)), n > 3 && variance != 0
}
