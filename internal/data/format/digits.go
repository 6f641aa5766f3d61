package format

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"unsafe"
)

// padding is how far past its end a padded text may be read.
const padding = 32

// padded is text with spare capacity, so that it can be read a word at a time
// from any place in it, without a check. Only pad makes one.
type padded []byte

func pad(data []byte) padded { return slices.Grow(data, padding) }

func (p padded) start() place { return place{unsafe.Pointer(unsafe.SliceData(p))} }

func (p padded) word(at int) uint64 { return p.start().plus(at).word() }

// place points into a padded text. It takes one register where a slice takes three.
type place struct{ pointer unsafe.Pointer }

func (p place) plus(n int) place   { return place{unsafe.Add(p.pointer, n)} }
func (p place) byte() byte         { return *(*byte)(p.pointer) }
func (p place) bytes(n int) []byte { return unsafe.Slice((*byte)(p.pointer), n) }
func (p place) sixteen() *[16]byte { return (*[16]byte)(p.pointer) }
func (p place) word() uint64       { return binary.LittleEndian.Uint64((*[8]byte)(p.pointer)[:]) }

// digits returns the n bytes at p, 1 to 8, as digit values with zeros before them.
func (p place) digits(n int) uint64 { return (p.word() ^ '0'*lowBits) << (uint(-8*n) & 63) }

// notDigits is zero if all bytes of a word of digit values are below ten.
// Otherwise its lowest bit is in the first byte that is not.
func notDigits(digits uint64) uint64 { return (digits + 0x76*lowBits | digits) & highBits }

// valueOf returns the number that eight digit values spell.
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

// quickInteger reads up to 18 digits with an optional minus.
func quickInteger(text []byte) (n int64, ok bool) {
	n, places, ok := quickDigits(text, 0)
	return n, ok && places == 0
}

// quickDecimal reads a number without an exponent whose digits fit a double
// exactly, so that one division rounds it correctly.
func quickDecimal(text []byte, point byte) (f float64, ok bool) {
	n, places, ok := quickDigits(text, point)
	if !ok || max(n, -n) > 1<<53 || n == 0 && text[0] == '-' {
		return 0, false
	}
	return float64(n) / powersOfTen[places], true
}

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
		case isDigit(c):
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
