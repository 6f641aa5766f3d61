package cells

import "math/bits"

// A word of digit values has one digit in each byte, the first lowest. A byte that
// was no digit is ten or more.

// digits returns the n bytes at p, 1 to 8, as digit values with zeros before them.
func (p Pointer) digits(n int) uint64 { return (p.word() ^ '0'*lowBits) << (uint(-8*n) & 63) }

// notDigits is zero if all bytes of a word of digit values are below ten.
// Otherwise its lowest bit is in the first byte that is not.
func notDigits(digits uint64) uint64 { return (digits + 0x76*lowBits | digits) & highBits }

// LeadingDigits counts the digits that eight bytes of text start with.
func LeadingDigits(word uint64) int { return bits.TrailingZeros64(notDigits(word^'0'*lowBits)) >> 3 }

// valueOf returns the number that eight digit values spell. Each multiplication joins
// all neighbours at once: digits to pairs, pairs to fours, and fours to the whole.
func valueOf(digits uint64) int64 {
	pairs := digits * (10<<8 + 1) >> 8 & 0x00ff00ff00ff00ff
	fours := pairs * (100<<16 + 1) >> 16 & 0x0000ffff0000ffff
	return int64(fours * (10000<<32 + 1) >> 32)
}

// closeUp takes the first byte that is no digit out of a word of digit values.
// It returns that byte as written, and the number of digits after it.
func closeUp(digits, others uint64) (rest uint64, removed byte, places int) {
	at := uint(bits.TrailingZeros64(others)) & 56
	before := uint64(1)<<at - 1
	return digits&before<<8 | digits&(^before<<8), byte(digits>>at) ^ '0', int(7 - at>>3)
}

var powersOfTen = [...]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18}

// IsDigit reports whether c is one of 0 to 9.
func IsDigit(c byte) bool { return c-'0' <= 9 }

// QuickInteger reads up to 18 digits with an optional minus.
func QuickInteger(text []byte) (n int64, ok bool) {
	n, places, ok := quickDigits(text, 0)
	return n, ok && places == 0
}

// QuickDecimal reads a number without an exponent whose digits fit a double
// exactly, so that one division rounds it correctly.
func QuickDecimal(text []byte, point byte) (f float64, ok bool) {
	n, places, ok := quickDigits(text, point)
	if !ok || max(n, -n) > 1<<53 || n == 0 && text[0] == '-' {
		return 0, false
	}
	return float64(n) / powersOfTen[places], true
}

// quickDigits returns the number that text spells without its point, and the digits after that.
func quickDigits(text []byte, point byte) (n int64, places int, ok bool) {
	negative := len(text) > 0 && text[0] == '-'
	if negative {
		text = text[1:]
	}
	if len(text) == 0 || len(text) >= len(powersOfTen) {
		return 0, 0, false
	}
	for i, c := range text {
		switch {
		case IsDigit(c):
			n = 10*n + int64(c-'0')
		case c == point && places == 0 && i+1 < len(text):
			places = len(text) - i - 1
		default:
			return 0, 0, false
		}
	}
	if negative {
		n = -n
	}
	return n, places, true
}
