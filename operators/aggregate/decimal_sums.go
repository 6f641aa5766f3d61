package aggregate

import (
	"math/bits"
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/decimal"
	"github.com/freshet-sql/freshet/internal/data/state"
	"github.com/freshet-sql/freshet/sql"
)

// newDecimalSums is the accumulator for sum of decimals, or for avg if mean is set.
func newDecimalSums(c *Call, mean bool) accumulator {
	results := decimalResults{typ: c.Type, scale: c.Args[0].Type.Scale(), isMean: mean, pos: c.pos}
	if c.values == 2 {
		results.scale = c.Type.Scale()
		return &productSums{packedSums{decimalResults: results}}
	}
	if c.Args[0].Type.InTexts() {
		return &packedSums{decimalResults: results}
	}
	return &scaledSums{decimalResults: results}
}

// decimalResults turns exact sums into the values of a call.
type decimalResults struct {
	typ    column.Type
	scale  int // of the argument
	isMean bool
	pos    sql.Pos
	arena  column.Arena
}

func (r *decimalResults) outcome(sum decimal.Number, count int64) (column.Value, error) {
	if count == 0 {
		return null, nil
	}
	if r.isMean {
		sum = sum.Div(decimal.New(count, 0), r.typ.Scale(), decimal.HalfAway)
	}
	value, fits := r.arena.Decimal(r.typ, sum)
	if !fits {
		return null, sql.Errorf(r.pos, sql.NumericValueOutOfRange, "the result is out of range for type %s", r.typ)
	}
	return value, nil
}

// scaledSums is for decimals in words. They add up as longs do, in 128 bits that they cannot fill.
type scaledSums struct {
	intSums
	decimalResults
}

func (f *scaledSums) result(slot int32) (column.Value, error) {
	s := &f.of[slot]
	if s.n != 0 && !f.isMean {
		return column.Value{Type: f.typ, Text: f.arena.WideDecimal(s.hi, s.lo)}, nil
	}
	return f.outcome(decimal.From128(s.hi, s.lo, f.scale), s.n)
}

// packedSums is for decimals in texts. A sum may pass 38 digits on its way, and fails only when it is asked for then.
type packedSums struct {
	bySlot[packedSum]
	decimalResults
}

// packedSum is an unscaled sum in 256 bits.
type packedSum struct {
	lowest  uint64 `state:"lowest"`
	low     uint64 `state:"low"`
	high    uint64 `state:"high"`
	highest uint64 `state:"highest"`
	n       int64  `state:"count"`
}

func (s *packedSum) number(scale int) decimal.Number {
	return decimal.From256([4]uint64{s.lowest, s.low, s.high, s.highest}, scale)
}

// add takes in an unscaled number of 128 bits.
func (s *packedSum) add(high int64, low uint64) {
	sign := uint64(high >> 63)
	var carry uint64
	s.lowest, carry = bits.Add64(s.lowest, low, 0)
	s.low, carry = bits.Add64(s.low, uint64(high), carry)
	s.high, carry = bits.Add64(s.high, sign, carry)
	s.highest += sign + carry
	s.n++
}

func (s *packedSum) remove(high int64, low uint64) {
	words := s.number(0).Sub(decimal.From128(high, low, 0)).Words()
	*s = packedSum{words[0], words[1], words[2], words[3], s.n - 1}
}

func (f *packedSums) declare(scope state.Scope) { f.of.Declare(scope, "decimal sum") }

func (f *packedSums) add(slot int32, in *input, row int) {
	f.of[slot].add(decimal.Unpack128(in.Cols[0].Texts[row]))
}

func (f *packedSums) addAll(in *input, slots []int32) {
	values := in.Cols[0].Texts[:len(slots)]
	sums := f.of
	skip := in.skip
	for row, slot := range slots {
		if !skip.has(row) {
			sums[slot].add(decimal.Unpack128(values[row]))
		}
	}
}

func (f *packedSums) remove(slot int32, in *input, row int) {
	f.of[slot].remove(decimal.Unpack128(in.Cols[0].Texts[row]))
}

func (f *packedSums) result(slot int32) (column.Value, error) {
	return f.outcome(f.of[slot].number(f.scale), f.of[slot].n)
}

// splitProduct gives a call such as sum(price * qty) the two factors as its arguments, if those are words
// and their product is not. Making a text of each product would cost a tenth of the time of such a query.
func (c *Call) splitProduct() {
	if c.Name != "sum" || c.body != nil || c.distinct || !c.Type.IsDecimal() || !c.Args[0].Type.InTexts() {
		return
	}
	name, factors := c.Args[0].AsCall()
	if name == "*" && !factors[0].Type.InTexts() && !factors[1].Type.InTexts() {
		c.Args = slices.Clone(factors)
		c.values, c.strict = len(factors), len(factors)
	}
}

// productSums is the sum of such products.
type productSums struct{ packedSums }

func product(in *input, row int) (high int64, low uint64) {
	return decimal.Multiply128(in.Cols[0].Words[row], in.Cols[1].Words[row])
}

func (f *productSums) add(slot int32, in *input, row int)    { f.of[slot].add(product(in, row)) }
func (f *productSums) remove(slot int32, in *input, row int) { f.of[slot].remove(product(in, row)) }

func (f *productSums) addAll(in *input, slots []int32) {
	x, y := in.Cols[0].Words[:len(slots)], in.Cols[1].Words[:len(slots)]
	sums := f.of
	skip := in.skip
	for row, slot := range slots {
		if !skip.has(row) {
			sums[slot].add(decimal.Multiply128(x[row], y[row]))
		}
	}
}
