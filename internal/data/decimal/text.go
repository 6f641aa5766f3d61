package decimal

import (
	"math"
	"strconv"
	"strings"

	"github.com/holiman/uint256"
)

// Append appends n with all the places of its scale, and no exponent.
func (n Number) Append(dst []byte) []byte {
	if n.isNegative() {
		dst = append(dst, '-')
	}
	var room [2*MaxDigits + 2]byte
	digits := appendDigits(room[:0], n.Abs().unscaled)
	whole := max(len(digits)-n.scale, 0)
	if whole == 0 {
		dst = append(dst, '0')
	}
	dst = append(dst, digits[:whole]...)
	if n.scale == 0 {
		return dst
	}
	dst = append(dst, '.')
	for range n.scale - len(digits) {
		dst = append(dst, '0')
	}
	return append(dst, digits[whole:]...)
}

func (n Number) String() string { return string(n.Append(nil)) }

func appendDigits(dst []byte, size uint256.Int) []byte {
	var groups [4]uint64 // of WordDigits each, the lowest first
	count := 0
	for ; !size.IsUint64(); count++ {
		var above, rest uint256.Int
		above.DivMod(&size, &powersOfTen[WordDigits], &rest)
		size = above
		groups[count] = rest[0]
	}
	dst = strconv.AppendUint(dst, size[0], 10)
	for i := count - 1; i >= 0; i-- {
		var room [WordDigits + 1]byte
		withLeadingOne := strconv.AppendUint(room[:0], powersOfTen[WordDigits][0]+groups[i], 10)
		dst = append(dst, withLeadingOne[1:]...)
	}
	return dst
}

// spelling is the parts of a number's text, as in -12.50e3.
type spelling struct {
	negative        bool
	whole, fraction string
	exponent        int
}

func split(text string) (s spelling, err error) {
	if at := strings.IndexAny(text, "eE"); at >= 0 {
		exponent, err := strconv.ParseInt(text[at+1:], 10, 16)
		if err != nil {
			return s, err
		}
		s.exponent = int(exponent)
		text = text[:at]
	}
	text, s.negative = strings.CutPrefix(text, "-")
	if !s.negative {
		text = strings.TrimPrefix(text, "+")
	}
	s.whole, s.fraction, _ = strings.Cut(text, ".")
	if s.whole == "" && s.fraction == "" || !allDigits(s.whole) || !allDigits(s.fraction) {
		return s, strconv.ErrSyntax
	}
	return s, nil
}

func allDigits(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r < '0' || r > '9' })
}

// digit returns one of the digits, counted from the first that is written. All others are zeros.
func (s *spelling) digit(i int) uint64 {
	switch {
	case i < 0 || i >= len(s.whole)+len(s.fraction):
		return 0
	case i < len(s.whole):
		return uint64(s.whole[i] - '0')
	}
	return uint64(s.fraction[i-len(s.whole)] - '0')
}

func (s *spelling) rounded(scale int) (Number, error) {
	n := Number{scale: scale}
	kept := len(s.whole) + s.exponent + scale
	for from := 0; from < kept; from += WordDigits {
		count := min(WordDigits, kept-from)
		var group uint64
		for i := range count {
			group = 10*group + s.digit(from+i)
		}
		n.unscaled.Mul(&n.unscaled, &powersOfTen[count])
		n.unscaled.AddUint64(&n.unscaled, group)
		if !n.unscaled.Lt(&powersOfTen[MaxDigits]) {
			return Number{}, strconv.ErrRange
		}
	}
	if s.digit(kept) >= 5 {
		n.unscaled.AddUint64(&n.unscaled, 1)
	}
	return n.negatedIf(s.negative), nil
}

// Parse reads a number of any length and rounds it to a scale, with ties away from zero.
// Its errors are or wrap strconv.ErrSyntax and strconv.ErrRange.
func Parse(text string, scale int) (Number, error) {
	s, err := split(text)
	if err != nil {
		return Number{}, err
	}
	return s.rounded(scale)
}

// ParseExact reads a number with the scale that it is written with, and reports whether MaxDigits hold it.
func ParseExact(text string) (Number, bool) {
	s, err := split(text)
	scale := max(len(s.fraction)-s.exponent, 0)
	if err != nil || scale > MaxDigits {
		return Number{}, false
	}
	n, err := s.rounded(scale)
	return n, err == nil
}

// FromFloat rounds f to a scale, and reports whether it is in range. As in PostgreSQL a double counts with
// 15 digits, so that 28.499999999999996 is the 28.5 that was meant. With 32 bits, it counts as it prints.
func FromFloat(f float64, bitSize, scale int) (Number, bool) {
	if math.IsNaN(f) || math.IsInf(f, 0) {
		return Number{}, false
	}
	places := 14 // after the first digit
	if bitSize == 32 {
		places = -1
	}
	var room [32]byte
	n, err := Parse(string(strconv.AppendFloat(room[:0], f, 'e', places, bitSize)), scale)
	return n, err == nil
}
