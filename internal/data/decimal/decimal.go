// Package decimal is exact arithmetic on numbers of up to 38 decimal digits.
//
// A number is a whole number and a scale: 1.50 is 150 with the scale 2. Work is done in
// 256 bits, which hold any sum or product of two such numbers, and nothing is allocated.
// So a result is exact, and [Number.Fit] then says whether a type can hold it.
package decimal

import (
	"math"
	"math/bits"
	"strconv"

	"github.com/holiman/uint256"
)

const (
	// MaxDigits is the most digits that an operand may have, and its greatest scale.
	MaxDigits = 38
	// WordDigits is the most digits that always fit an int64.
	WordDigits = 18
)

// Number is a decimal. Two that differ only in scale are equal by Compare, but not by ==.
type Number struct {
	unscaled uint256.Int // in two's complement
	scale    int
}

var powersOfTen = func() (table [2*MaxDigits + 1]uint256.Int) {
	table[0].SetOne()
	for i := range len(table) - 1 {
		table[i+1].Mul(&table[i], uint256.NewInt(10))
	}
	return table
}()

// Pow10 returns 10 to a power of up to WordDigits.
func Pow10(exponent int) int64 { return int64(powersOfTen[exponent][0]) }

// New returns unscaled / 10^scale.
func New(unscaled int64, scale int) Number { return From128(unscaled>>63, uint64(unscaled), scale) }

// From128 is New for an unscaled number of two words.
func From128(high int64, low uint64, scale int) Number {
	sign := uint64(high >> 63)
	return Number{uint256.Int{low, uint64(high), sign, sign}, scale}
}

// From256 is the reverse of Words.
func From256(words [4]uint64, scale int) Number { return Number{words, scale} }

// Words returns the unscaled number in two's complement, with the lowest word first.
func (n Number) Words() [4]uint64 { return n.unscaled }

// Word returns the unscaled number, which must fit.
func (n Number) Word() int64 { return int64(n.unscaled[0]) }

// Whole returns a number of scale 0, and whether it fits an int64.
func (n Number) Whole() (int64, bool) { return n.Word(), n == New(n.Word(), 0) }

// Limit returns the least number with that scale that has more digits than the precision.
func Limit(precision, scale int) Number { return Number{powersOfTen[precision], scale} }

// Scale returns the number of digits after the point.
func (n Number) Scale() int { return n.scale }

// Precision returns the fewest digits that hold n at its scale.
func (n Number) Precision() int {
	size := n.Abs().unscaled
	digits := max(n.scale, 1)
	for digits < len(powersOfTen) && !size.Lt(&powersOfTen[digits]) {
		digits++
	}
	return digits
}

// Sign returns -1, 0 or 1.
func (n Number) Sign() int { return n.unscaled.Sign() }

func (n Number) isNegative() bool { return int64(n.unscaled[3]) < 0 }

// Neg returns -n.
func (n Number) Neg() Number {
	n.unscaled.Neg(&n.unscaled)
	return n
}

// Abs returns n without its sign.
func (n Number) Abs() Number { return n.negatedIf(n.isNegative()) }

func (n Number) negatedIf(negative bool) Number {
	if negative {
		return n.Neg()
	}
	return n
}

// extended adds zeros to n until it has a scale, which must leave it within 76 digits.
func (n Number) extended(scale int) Number {
	if scale > n.scale {
		n.unscaled.Mul(&n.unscaled, &powersOfTen[scale-n.scale])
		n.scale = scale
	}
	return n
}

// Add returns the sum, with the greater scale.
func (n Number) Add(other Number) Number {
	sum, other := n.extended(other.scale), other.extended(n.scale)
	sum.unscaled.Add(&sum.unscaled, &other.unscaled)
	return sum
}

// Sub returns the difference, with the greater scale.
func (n Number) Sub(other Number) Number { return n.Add(other.Neg()) }

// Compare returns -1, 0 or 1 as n is less than, equal to or greater than other.
func (n Number) Compare(other Number) int { return n.Sub(other).Sign() }

// Mul returns the product, with the sum of the scales.
func (n Number) Mul(other Number) Number {
	n.unscaled.Mul(&n.unscaled, &other.unscaled)
	n.scale += other.scale
	return n
}

// Mod returns the remainder of n / divisor, with the sign of n and the greater scale. The divisor is not zero.
func (n Number) Mod(divisor Number) Number {
	rest, divisor := n.extended(divisor.scale), divisor.extended(n.scale)
	rest.unscaled.SMod(&rest.unscaled, &divisor.unscaled)
	return rest
}

// Rounding says what becomes of the digits that a result has no room for.
type Rounding uint8

// The ways to round.
const (
	HalfAway Rounding = iota // to the nearest, with ties away from zero
	HalfEven                 // to the nearest, with ties to the even one
	TowardZero
	Floor
	Ceiling
)

// Div returns the quotient, rounded to a scale. The divisor is not zero.
// A quotient that has far more than MaxDigits comes back as one that fits no type.
func (n Number) Div(divisor Number, scale int, mode Rounding) Number {
	negative := n.isNegative() != divisor.isNegative()
	above, below := n.Abs().unscaled, divisor.Abs().unscaled
	overflows := false
	if shift := scale - n.scale + divisor.scale; shift >= 0 {
		_, overflows = above.MulOverflow(&above, &powersOfTen[shift])
	} else {
		below.Mul(&below, &powersOfTen[-shift])
	}
	if overflows || above.Sign() < 0 {
		return Limit(MaxDigits, scale).negatedIf(negative)
	}
	return Number{divide(above, below, negative, mode), scale}.negatedIf(negative)
}

// divide returns the size of a rounded quotient, given the sizes of its operands and its sign.
func divide(above, below uint256.Int, negative bool, mode Rounding) uint256.Int {
	var quotient, rest uint256.Int
	quotient.DivMod(&above, &below, &rest)
	if rest.IsZero() {
		return quotient
	}
	pastHalf := rest.Lsh(&rest, 1).Cmp(&below)
	var grows bool
	switch mode {
	case HalfAway:
		grows = pastHalf >= 0
	case HalfEven:
		grows = pastHalf > 0 || pastHalf == 0 && quotient[0]%2 == 1
	case Floor:
		grows = negative
	case Ceiling:
		grows = !negative
	}
	if grows {
		quotient.AddUint64(&quotient, 1)
	}
	return quotient
}

// Round returns n with at most so many digits after the point. Below zero, they are digits before it that become zeros.
func (n Number) Round(places int, mode Rounding) Number {
	if places >= n.scale {
		return n
	}
	places = max(places, n.scale-2*MaxDigits)
	size := divide(n.Abs().unscaled, powersOfTen[n.scale-places], n.isNegative(), mode)
	return Number{size, places}.extended(0).negatedIf(n.isNegative())
}

// Fit returns n at a scale, with ties rounded away from zero, and whether it then has at most precision digits.
func (n Number) Fit(precision, scale int) (Number, bool) {
	n = n.Round(scale, HalfAway)
	size := n.Abs().unscaled
	if !size.Lt(&powersOfTen[max(precision-(scale-n.scale), 0)]) {
		return n, false
	}
	return n.extended(scale), true
}

// Float returns the nearest float64.
func (n Number) Float() float64 {
	const exactPowers = 22 // of ten, in a float64
	size := n.Abs().unscaled
	if size.IsUint64() && bits.Len64(size[0]) <= 53 && n.scale <= exactPowers {
		return float64(n.Word()) / math.Pow10(n.scale) // both are exact, so this rounds once
	}
	var room [2*MaxDigits + 4]byte
	f, _ := strconv.ParseFloat(string(n.Append(room[:0])), 64)
	return f
}
