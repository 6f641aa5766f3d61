package aggregate

import (
	"math"
	"math/bits"

	"github.com/freshet-sql/freshet/internal/data/calendar"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/sql"
)

// counter counts rows.
type counter struct{ bySlot[int64] }

func (c *counter) add(slot int32, _ *input, _ int)    { c.of[slot]++ }
func (c *counter) remove(slot int32, _ *input, _ int) { c.of[slot]-- }
func (c *counter) save(e *column.Encoder, slot int32) { e.Int(c.of[slot]) }
func (c *counter) load(d *column.Decoder, slot int32) { c.of[slot] = d.Int() }

func (c *counter) result(slot int32) (column.Value, error) { return column.LongValue(c.of[slot]), nil }

func (c *counter) addAll(in *input, slots []int32) {
	for row, slot := range slots {
		c.of[slot] += column.BoolWord(!in.skips(row))
	}
}

func (c *counter) run(in *input, slots, wanted []int32, out *column.Vector) {
	for row, slot := range slots {
		if !in.skips(row) {
			c.of[slot] += in.sign(row)
		}
		if len(wanted) > 0 && int(wanted[0]) == row {
			out.AppendWord(c.of[slot])
			wanted = wanted[1:]
		}
	}
}

// floatSums is sum and avg of floating numbers.
type floatSums struct {
	bySlot[floatSum]
	mean bool
}

type floatSum struct {
	exactSum
	n int64
}

func (s *floatSum) change(x float64, sign int64) {
	s.n += sign
	s.update(x, sign)
}

func (s *floatSum) outcome(mean bool) float64 {
	if mean {
		return s.float() / float64(s.n)
	}
	return s.float()
}

func (f *floatSums) add(slot int32, in *input, row int)    { f.of[slot].change(in.float(0, row), 1) }
func (f *floatSums) remove(slot int32, in *input, row int) { f.of[slot].change(in.float(0, row), -1) }

func (f *floatSums) result(slot int32) (column.Value, error) {
	if f.of[slot].n == 0 {
		return null, nil
	}
	return column.DoubleValue(f.of[slot].outcome(f.mean)), nil
}

func (f *floatSums) addAll(in *input, slots []int32) {
	values, of, skip := in.Cols[0].Floats()[:len(slots)], f.of, in.skip
	for row, slot := range slots {
		if skip.has(row) {
			continue
		}
		s := &of[slot] // What follows is change, which the compiler would not inline.
		hi, carry := twoSum(s.hi, values[row])
		if lo, lost := twoSum(s.lo, carry); lost == 0 {
			s.hi, s.lo, s.n = hi, lo, s.n+1
		} else {
			s.change(values[row], 1)
		}
	}
}

func (f *floatSums) run(in *input, slots, wanted []int32, out *column.Vector) {
	values, of, skip := in.Cols[0].Floats()[:len(slots)], f.of, in.skip
	for row, slot := range slots {
		s := &of[slot]
		if !skip.has(row) {
			sign := in.sign(row) // as in addAll
			hi, carry := twoSum(s.hi, column.WordFloat(column.FloatWord(values[row])^sign&math.MinInt64))
			if lo, lost := twoSum(s.lo, carry); lost == 0 {
				s.hi, s.lo, s.n = hi, lo, s.n+sign
			} else {
				s.change(values[row], sign)
			}
		}
		if len(wanted) == 0 || int(wanted[0]) != row {
			continue
		}
		if wanted = wanted[1:]; s.n == 0 {
			out.AppendNull()
		} else {
			out.AppendFloat(s.outcome(f.mean))
		}
	}
}

func (f *floatSums) save(e *column.Encoder, slot int32) {
	e.Int(f.of[slot].n)
	f.of[slot].save(e)
}

func (f *floatSums) load(d *column.Decoder, slot int32) {
	f.of[slot].n = d.Int()
	f.of[slot].load(d)
}

// intSums is sum and avg of whole numbers. A sum wraps at 64 bits, as streaming arithmetic does.
type intSums struct {
	bySlot[intSum]
	mean bool
}

// intSum has 128 bits, so that a mean is right where the sum would overflow.
type intSum struct {
	hi, n int64
	lo    uint64
}

func (s *intSum) change(x, sign int64) {
	var carry uint64
	if s.n += sign; sign > 0 {
		s.lo, carry = bits.Add64(s.lo, uint64(x), 0)
	} else {
		s.lo, carry = bits.Sub64(s.lo, uint64(x), 0)
	}
	s.hi += sign * (x>>63 + int64(carry))
}

func (s *intSum) fits() bool { return s.hi == int64(s.lo)>>63 }

func (s *intSum) outcome(mean bool) int64 {
	switch {
	case !mean:
		return int64(s.lo)
	case s.fits():
		return column.FloatWord(float64(int64(s.lo)) / float64(s.n))
	}
	return column.FloatWord((float64(s.hi)*0x1p64 + float64(s.lo)) / float64(s.n))
}

func (f *intSums) add(slot int32, in *input, row int) { f.of[slot].change(in.Cols[0].Words[row], 1) }
func (f *intSums) remove(slot int32, in *input, row int) {
	f.of[slot].change(in.Cols[0].Words[row], -1)
}

func (f *intSums) result(slot int32) (column.Value, error) {
	switch s := &f.of[slot]; {
	case s.n == 0:
		return null, nil
	case f.mean:
		return column.Value{Type: column.Double, Word: s.outcome(true)}, nil
	default:
		return column.LongValue(s.outcome(false)), nil
	}
}

func (f *intSums) addAll(in *input, slots []int32) {
	values, of, skip := in.Cols[0].Words[:len(slots)], f.of, in.skip
	for row, slot := range slots {
		if !skip.has(row) {
			of[slot].change(values[row], 1)
		}
	}
}

func (f *intSums) save(e *column.Encoder, slot int32) {
	e.Int(f.of[slot].n)
	e.Int(f.of[slot].hi)
	e.Word(int64(f.of[slot].lo))
}

func (f *intSums) load(d *column.Decoder, slot int32) {
	f.of[slot] = intSum{n: d.Int(), hi: d.Int(), lo: uint64(d.Word())}
}

// wrappingSums is intSums where no result can fail.
type wrappingSums struct{ intSums }

func (f *wrappingSums) run(in *input, slots, wanted []int32, out *column.Vector) {
	values := in.Cols[0].Words[:len(slots)]
	for row, slot := range slots {
		s := &f.of[slot]
		if !in.skips(row) {
			s.change(values[row], in.sign(row))
		}
		if len(wanted) == 0 || int(wanted[0]) != row {
			continue
		}
		if wanted = wanted[1:]; s.n == 0 {
			out.AppendNull()
		} else {
			out.AppendWord(s.outcome(f.mean))
		}
	}
}

// checkedSums is SQL's sum of whole numbers, where overflow is an error.
type checkedSums struct {
	intSums
	pos sql.Pos
}

func (f *checkedSums) result(slot int32) (column.Value, error) {
	if !f.of[slot].fits() {
		return null, sql.Errorf(f.pos, sql.NumericValueOutOfRange, "the sum is out of range for bigint").
			WithHint("sum the values as double")
	}
	return f.intSums.result(slot)
}

// spanSums is sum and avg of intervals.
type spanSums struct {
	bySlot[spanSum]
	mean bool
}

type spanSum struct {
	calendar.Span
	n int64
}

func (s *spanSum) change(text string, sign int64) {
	x := calendar.UnpackSpan(text)
	s.Span = s.Add(calendar.Span{Months: sign * x.Months, Days: sign * x.Days, Micros: sign * x.Micros})
	s.n += sign
}

func (f *spanSums) add(slot int32, in *input, row int) { f.of[slot].change(in.Cols[0].Texts[row], 1) }
func (f *spanSums) remove(slot int32, in *input, row int) {
	f.of[slot].change(in.Cols[0].Texts[row], -1)
}

func (f *spanSums) result(slot int32) (column.Value, error) {
	s := f.of[slot]
	if s.n == 0 {
		return null, nil
	}
	if f.mean {
		s.Span = s.Times(1 / float64(s.n))
	}
	return column.Value{Type: column.Interval, Text: s.Pack()}, nil
}

func (f *spanSums) save(e *column.Encoder, slot int32) {
	s := f.of[slot]
	for _, part := range []int64{s.Months, s.Days, s.Micros, s.n} {
		e.Int(part)
	}
}

func (f *spanSums) load(d *column.Decoder, slot int32) {
	f.of[slot] = spanSum{calendar.Span{Months: d.Int(), Days: d.Int(), Micros: d.Int()}, d.Int()}
}

func newSums(c *Call, mean bool) state {
	switch t := c.Args[0].Type; {
	case t == column.Interval:
		return &spanSums{mean: mean}
	case t.IsFloating():
		return &floatSums{mean: mean}
	case c.inSQL && !mean:
		return &checkedSums{pos: c.pos}
	}
	return &wrappingSums{intSums{mean: mean}}
}
