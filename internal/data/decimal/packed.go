package decimal

import (
	"encoding/binary"
	"math/bits"
)

// PackedBytes is the length of a packed number. That is its unscaled value in 128 bits, big-endian
// and with the sign bit flipped, so that numbers of one scale sort as their bytes do.
const PackedBytes = 16

const signBit = 1 << 63

// Pack128 writes a packed number, given the two words of its unscaled value.
func Pack128(dst []byte, high int64, low uint64) {
	binary.BigEndian.PutUint64(dst[8:PackedBytes], low)
	binary.BigEndian.PutUint64(dst, uint64(high)^signBit)
}

// Unpack128 is the reverse of Pack128. A text of another length, such as lies under a null, is zero.
func Unpack128(packed string) (high int64, low uint64) {
	if len(packed) != PackedBytes {
		return 0, 0
	}
	data := []byte(packed)
	return int64(binary.BigEndian.Uint64(data) ^ signBit), binary.BigEndian.Uint64(data[8:])
}

// Unpack reads a packed number.
func Unpack(packed string, scale int) Number {
	high, low := Unpack128(packed)
	return From128(high, low, scale)
}

// Multiply128 returns the two words of a product.
func Multiply128(x, y int64) (high int64, low uint64) {
	unsigned, low := bits.Mul64(uint64(x), uint64(y))
	return int64(unsigned) - x>>63&y - y>>63&x, low // as unsigned, a negative factor was 2^64 too large
}
