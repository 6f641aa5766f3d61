// LANES defines a vector with the same value in its four lanes.
#define LANES(name, value) \
	DATA  name+0(SB)/8, value;  \
	DATA  name+8(SB)/8, value;  \
	DATA  name+16(SB)/8, value; \
	DATA  name+24(SB)/8, value; \
	GLOBL name(SB), RODATA|NOPTR, $32

LANES(ones<>, $0x0101010101010101)
LANES(asciiZeros<>, $0x3030303030303030)
LANES(signBit<>, $0x8000000000000000)
LANES(one<>, $1)
LANES(tenThousand<>, $10000)

// Ored with an integer below 2^52, this is the double 2^52 plus that integer.
LANES(twoTo52<>, $0x4330000000000000)
