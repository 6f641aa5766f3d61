package scalar

import (
	"math/bits"
)

func bitAnd[T int32 | int64](a, b T) T { return a & b }
func bitOr[T int32 | int64](a, b T) T  { return a | b }
func bitXor[T int32 | int64](a, b T) T { return a ^ b }
func bitNot[T int32 | int64](a T) T    { return ^a }

func bitFunctions() []*function {
	return []*function{
		def("bit_and(a, b)", "The bits set in both; also a & b.",
			"bit_and(12, 10)", "8", fn2(bitAnd[int32]).cheap(), fn2(bitAnd[int64]).cheap()).also("&"),
		def("bit_or(a, b)", "The bits set in either; also a | b.",
			"bit_or(12, 10)", "14", fn2(bitOr[int32]).cheap(), fn2(bitOr[int64]).cheap()).also("|"),
		def("bit_xor(a, b)", "The bits set in exactly one; also a # b.",
			"bit_xor(12, 10)", "6", fn2(bitXor[int32]).cheap(), fn2(bitXor[int64]).cheap()).also("#"),
		def("bit_not(a)", "Every bit flipped; also ~a.", "bit_not(0)", "-1", fn1(bitNot[int32]).cheap(), fn1(bitNot[int64]).cheap()),
		def("shift_left(a, n)", "The bits moved up by n; also a << n.", "shift_left(1, 4)", "16",
			fn2(func(a int32, n int64) int32 { return a << (n & 31) }).cheap(),
			fn2(func(a, n int64) int64 { return a << (n & 63) }).cheap()).also("<<"),
		def("shift_right(a, n)", "The bits moved down by n, keeping the sign; also a >> n.", "shift_right(16, 2)", "4",
			fn2(func(a int32, n int64) int32 { return a >> (n & 31) }).cheap(),
			fn2(func(a, n int64) int64 { return a >> (n & 63) }).cheap()).also(">>"),
		def("bit_count(a)", "How many bits are set.", "bit_count(7)", "3",
			fn1(func(a int32) int32 { return int32(bits.OnesCount32(uint32(a))) }).cheap(),
			fn1(func(a int64) int32 { return int32(bits.OnesCount64(uint64(a))) }).cheap()),
		def("bit_test(a, n)", "Whether the bit of value 2^n is set.",
			"bit_test(5, 2)", "t", fn2(func(a, n int64) bool { return uint64(a)>>uint64(n)&1 != 0 }).cheap()),
		def("bit_field(a, low, width)", "The unsigned number in width bits, from the bit of value 2^low up.", "bit_field(180, 4, 4)", "11",
			fn3(func(a, low, width int64) int64 { return int64(uint64(a) >> uint64(low) & (1<<uint64(width) - 1)) }).cheap()),
	}
}
