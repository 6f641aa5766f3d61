package aggregate

import (
	"math"
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
)

// exactSum adds and subtracts doubles without rounding, so a term that has been
// taken out leaves no trace. Two doubles hold nearly every real sum. When they
// cannot, hi is NaN and wide holds it.
type exactSum struct {
	hi, lo float64
	wide   *wideSum
}

// wideSum holds any sum as Shewchuk's expansions: parts that do not overlap, smallest first.
type wideSum struct {
	parts, huge         []float64 // huge is scaled down, so that it cannot overflow
	nans, highs, depths int64     // how many NaN, +Inf and -Inf
}

const (
	hugeFrom  = 0x1p950
	hugeScale = 0x1p128
)

// twoSum returns a+b and its rounding error.
func twoSum(a, b float64) (sum, lost float64) {
	sum = a + b
	c := sum - a
	return sum, (a - (sum - c)) + (b - c)
}

// update adds x if sign is 1, and takes it out if sign is -1.
func (s *exactSum) update(x float64, sign int64) {
	hi, carry := twoSum(s.hi, float64(x*float64(sign)))
	lo, lost := twoSum(s.lo, carry)
	if lost != 0 { // also true of NaN, which any overflow or special value makes it
		s.updateWide(x, sign)
		return
	}
	s.hi, s.lo = hi, lo
}

func (s *exactSum) isWide() bool { return math.IsNaN(s.hi) }

func (s *exactSum) updateWide(x float64, sign int64) {
	if s.wide == nil {
		s.wide = new(wideSum)
	}
	w := s.wide
	if !s.isWide() {
		w.parts = w.parts[:0]
		w.update(s.lo, 1)
		w.update(s.hi, 1)
	}
	w.update(x, sign)
	s.hi, s.lo = math.NaN(), 0
	if sum, exact := total(w.parts); exact && len(w.huge) == 0 && w.nans|w.highs|w.depths == 0 {
		s.hi, s.lo = sum.hi, sum.lo
	}
}

func (w *wideSum) update(x float64, sign int64) {
	switch {
	case math.IsNaN(x):
		w.nans += sign
	case math.IsInf(x, 1):
		w.highs += sign
	case math.IsInf(x, -1):
		w.depths += sign
	case math.Abs(x) >= hugeFrom:
		w.huge = expand(w.huge, x*float64(sign)/hugeScale)
	default:
		w.parts = expand(w.parts, float64(x*float64(sign)))
	}
}

func expand(parts []float64, x float64) []float64 {
	kept := parts[:0]
	for _, part := range parts {
		var lost float64
		if x, lost = twoSum(x, part); lost != 0 {
			kept = append(kept, lost)
		}
	}
	if x != 0 {
		kept = append(kept, x)
	}
	return kept
}

// total sums an expansion, and reports whether two doubles hold all of it.
func total(parts []float64) (sum wide, exact bool) {
	exact = true
	for _, part := range parts {
		var carry, lost float64
		sum.hi, carry = twoSum(sum.hi, part)
		sum.lo, lost = twoSum(sum.lo, carry)
		exact = exact && lost == 0
	}
	return normal(sum.hi, sum.lo), exact
}

func (s *exactSum) float() float64 {
	if s.isWide() {
		return s.wide.value().hi
	}
	return s.hi + s.lo
}

func (s *exactSum) value() wide {
	if s.isWide() {
		return s.wide.value()
	}
	return normal(s.hi, s.lo)
}

func (w *wideSum) value() wide {
	switch {
	case w.nans > 0 || w.highs > 0 && w.depths > 0:
		return wide{hi: math.NaN()}
	case w.highs > 0:
		return wide{hi: math.Inf(1)}
	case w.depths > 0:
		return wide{hi: math.Inf(-1)}
	}
	if len(w.huge) == 0 {
		return nearest(w.parts)
	}
	if huge := nearest(w.huge).hi * hugeScale; math.IsInf(huge, 0) {
		return wide{hi: huge}
	}
	all := slices.Clone(w.parts)
	for _, part := range w.huge {
		all = expand(all, part*hugeScale)
	}
	return nearest(all)
}

// nearest sums an expansion so that hi is the double nearest to it.
func nearest(parts []float64) (sum wide) {
	for len(parts) > 0 && sum.lo == 0 {
		sum, parts = normal(sum.hi, parts[len(parts)-1]), parts[:len(parts)-1]
	}
	rest, _ := total(parts)
	// If lo is just half a step, the rest decides the tie.
	if next := sum.hi + 2*sum.lo; rest.hi != 0 && (rest.hi < 0) == (sum.lo < 0) && next-sum.hi == 2*sum.lo {
		sum = wide{next, -sum.lo}
	}
	sum.lo += rest.hi
	return sum
}

func (s *exactSum) save(e *column.Encoder) {
	e.Float(s.hi)
	e.Float(s.lo)
	if !s.isWide() {
		return
	}
	for _, parts := range [][]float64{s.wide.parts, s.wide.huge} {
		e.Count(len(parts))
		for _, part := range parts {
			e.Float(part)
		}
	}
	e.Int(s.wide.nans)
	e.Int(s.wide.highs)
	e.Int(s.wide.depths)
}

func (s *exactSum) load(d *column.Decoder) {
	*s = exactSum{hi: d.Float(), lo: d.Float()}
	if !s.isWide() {
		return
	}
	s.wide = new(wideSum)
	for _, parts := range []*[]float64{&s.wide.parts, &s.wide.huge} {
		for range d.Count() {
			*parts = append(*parts, d.Float())
		}
	}
	s.wide.nans, s.wide.highs, s.wide.depths = d.Int(), d.Int(), d.Int()
}
