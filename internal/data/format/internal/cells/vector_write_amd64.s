//go:build !purego

#include "textflag.h"
#include "vector_amd64.h"

// The writers put each cell into a slot of sixteen bytes at text[at:], and its
// place and length into spans. They write a byte for each four cells, with a bit
// for every cell that they could not write.

LANES(overTenThousand<>, $0xd1b71759) // times 2^45
LANES(overHundred<>, $0x147b147b147b147b) // times 2^19
LANES(overTen<>, $0x199a199a199a199a) // times 2^16
LANES(hundreds<>, $0x0064006400640064)
LANES(tens<>, $0x000a000a000a000a)
LANES(notLast<>, $0x00ffffffffffffff)
LANES(zeroToMinus<>, $0x1d1d1d1d1d1d1d1d)
LANES(pointAndZeros<>, $0x303030303030302e)
LANES(eight<>, $8)
LANES(sixteen<>, $16)
LANES(fourSlots<>, $64)
LANES(tenTo15<>, $1000000000000000)
LANES(double1e8<>, $0x4197d78400000000)
LANES(double1e7<>, $0x416312d000000000)
LANES(double1eMinus4<>, $0x3f1a36e2eb1c432d)

// Where unpacking puts the four cells.
DATA slotOrder<>+0(SB)/8, $0
DATA slotOrder<>+8(SB)/8, $32
DATA slotOrder<>+16(SB)/8, $16
DATA slotOrder<>+24(SB)/8, $48
GLOBL slotOrder<>(SB), RODATA|NOPTR, $32

#define START \
	MOVQ         words+0(FP), SI;           \
	MOVQ         fours+8(FP), CX;           \
	MOVQ         text+16(FP), DI;           \
	ADDQ         at+24(FP), DI;             \
	VPBROADCASTQ at+24(FP), Y15;            \
	VPADDQ       slotOrder<>(SB), Y15, Y15; \
	MOVQ         spans+32(FP), BX;          \
	MOVQ         odd+40(FP), R9;            \
	VPXOR        Y13, Y13, Y13

// SPREAD turns a whole double below 10^8 into eight digit values.
#define SPREAD(n) \
	VADDPD   twoTo52<>(SB), n, n;           \
	VPMULUDQ overTenThousand<>(SB), n, Y5;  \
	VPSRLQ   $45, Y5, Y5;                   \
	VPMULUDQ tenThousand<>(SB), Y5, Y6;     \
	VPSUBD   Y6, n, n;                      \
	VPSLLQ   $32, n, n;                     \
	VPOR     Y5, n, n;                      \
	VPMULHUW overHundred<>(SB), n, Y5;      \
	VPSRLW   $3, Y5, Y5;                    \
	VPMULLW  hundreds<>(SB), Y5, Y6;        \
	VPSUBW   Y6, n, n;                      \
	VPSLLD   $16, n, n;                     \
	VPOR     Y5, n, n;                      \
	VPMULHUW overTen<>(SB), n, Y5;          \
	VPMULLW  tens<>(SB), Y5, Y6;            \
	VPSUBW   Y6, n, n;                      \
	VPSLLW   $8, n, n;                      \
	VPOR     Y5, n, n

// LEADING keeps the first run of a mask of zero digits, puts minus signs there, and counts it.
#define LEADING(digits, mask) \
	VPADDQ  one<>(SB), mask, Y5;         \
	VPANDN  mask, Y5, mask;              \
	VPAND   zeroToMinus<>(SB), mask, Y5; \
	VPOR    Y5, digits, digits;          \
	VPXOR   asciiZeros<>(SB), digits, digits; \
	VPAND   ones<>(SB), mask, mask;      \
	VPSADBW Y13, mask, mask

// STORE writes the text in Y0 and Y1 from the byte Y7 to the byte Y8, with one
// minus more where Y2 is all ones. Y4 is all ones where the text is right.
#define STORE \
	VPUNPCKLQDQ Y1, Y0, Y5;                \
	VPUNPCKHQDQ Y1, Y0, Y6;                \
	VMOVDQU     Y5, (DI);                  \
	VMOVDQU     Y6, 32(DI);                \
	VPADDQ      Y2, Y7, Y7;                \
	VPSUBQ      Y7, Y8, Y8;                \
	VPSLLQ      $32, Y8, Y8;               \
	VPADDQ      Y15, Y7, Y7;               \
	VPBLENDD    $0xaa, Y8, Y7, Y7;         \
	VMOVDQU     Y7, (BX);                  \
	VMOVMSKPD   Y4, AX;                    \
	XORL        $15, AX;                   \
	MOVB        AX, (R9);                  \
	VPADDQ      fourSlots<>(SB), Y15, Y15; \
	ADDQ        $32, SI;                   \
	ADDQ        $64, DI;                   \
	ADDQ        $32, BX;                   \
	INCQ        R9

// It writes up to fifteen digits.
//
// func writeIntegersAVX2(words *int64, fours int, text *byte, at int, spans *span, odd *byte)
TEXT ·writeIntegersAVX2(SB), NOSPLIT, $0-48
	START

four:
	VMOVDQU  (SI), Y1
	VPCMPGTQ Y1, Y13, Y2
	VPXOR    Y2, Y1, Y1
	VPSUBQ   Y2, Y1, Y1
	VMOVDQU  tenTo15<>(SB), Y4
	VPCMPGTQ Y1, Y4, Y4
	VPANDN   Y4, Y1, Y4              // the least integer stays negative
	VPOR     twoTo52<>(SB), Y1, Y1
	VSUBPD   twoTo52<>(SB), Y1, Y1
	VDIVPD   double1e8<>(SB), Y1, Y0
	VROUNDPD $9, Y0, Y0              // down
	VMULPD   double1e8<>(SB), Y0, Y5
	VSUBPD   Y5, Y1, Y1
	SPREAD(Y0)
	SPREAD(Y1)
	VPCMPEQB Y13, Y0, Y7
	VPCMPEQQ Y13, Y0, Y9
	VPCMPEQB Y13, Y1, Y8
	VPAND    notLast<>(SB), Y8, Y8
	VPAND    Y9, Y8, Y8
	LEADING(Y0, Y7)
	LEADING(Y1, Y8)
	VPADDQ   Y8, Y7, Y7
	VMOVDQU  sixteen<>(SB), Y8
	STORE
	DECQ     CX
	JNZ      four
	VZEROUPPER
	RET

// It writes up to seven digits on each side of the point. A decimal so short
// that reads back as a double is the only one that does.
//
// func writeDoublesAVX2(words *int64, fours int, text *byte, at int, spans *span, odd *byte)
TEXT ·writeDoublesAVX2(SB), NOSPLIT, $0-48
	START

four:
	VMOVDQU  (SI), Y3
	VPCMPGTQ Y3, Y13, Y2
	VMOVDQU  signBit<>(SB), Y5
	VPANDN   Y3, Y5, Y3
	VMULPD   double1e7<>(SB), Y3, Y1
	VROUNDPD $8, Y1, Y1                     // to the nearest
	VDIVPD   double1e7<>(SB), Y1, Y4
	VCMPPD   $0, Y3, Y4, Y4                 // equal
	VCMPPD   $1, double1e7<>(SB), Y3, Y5    // less
	VPAND    Y5, Y4, Y4
	VCMPPD   $13, double1eMinus4<>(SB), Y3, Y5 // not less, so written without an exponent
	VPCMPEQQ Y13, Y3, Y6
	VPOR     Y6, Y5, Y5
	VPAND    Y5, Y4, Y4
	VROUNDPD $9, Y3, Y0                     // down
	VMULPD   double1e7<>(SB), Y0, Y5
	VSUBPD   Y5, Y1, Y1
	SPREAD(Y0)
	SPREAD(Y1)
	VPCMPEQB Y13, Y0, Y7
	VPAND    notLast<>(SB), Y7, Y7
	LEADING(Y0, Y7)
	VPCMPGTB Y13, Y1, Y8                    // the fraction ends with its last digit above zero
	VPSRLQ   $8, Y8, Y5
	VPOR     Y5, Y8, Y8
	VPSRLQ   $16, Y8, Y5
	VPOR     Y5, Y8, Y8
	VPSRLQ   $32, Y8, Y5
	VPOR     Y5, Y8, Y8
	VPAND    ones<>(SB), Y8, Y8
	VPSADBW  Y13, Y8, Y8
	VPADDQ   eight<>(SB), Y8, Y8
	VPOR     pointAndZeros<>(SB), Y1, Y1
	STORE
	DECQ     CX
	JNZ      four
	VZEROUPPER
	RET

// It writes strings of one to sixteen bytes, other than those of nullLength, that
// have no control byte and none of three others. It reads past the end of a
// string, but never into the next page of memory.
//
// func writeStringsAVX2(words *string, fours int, text *byte, at int, spans *span, odd *byte, nullLength int, a, b, c byte)
TEXT ·writeStringsAVX2(SB), NOSPLIT, $0-59
	MOVQ         words+0(FP), SI
	MOVQ         fours+8(FP), CX
	MOVQ         text+16(FP), DI
	MOVQ         at+24(FP), R8
	MOVQ         spans+32(FP), BX
	MOVQ         odd+40(FP), R9
	MOVQ         nullLength+48(FP), R10
	VPBROADCASTB a+56(FP), X1
	VPBROADCASTB b+57(FP), X2
	VPBROADCASTB c+58(FP), X3
	MOVL         $31, AX
	VMOVD        AX, X4
	VPBROADCASTB X4, X4

four:
	MOVB $0, (R9)
	MOVL $1, R11 // the cell's bit

one:
	MOVQ      (SI), R12
	MOVQ      8(SI), DX
	LEAQ      -1(DX), AX
	CMPQ      AX, $16
	JAE       leave
	CMPQ      DX, R10
	JEQ       leave
	LEAL      16(R12), AX
	TESTL     $0xff0, AX
	JZ        leave
	VMOVDQU   (R12), X0
	VMOVDQU   X0, (DI)(R8*1)
	MOVL      R8, (BX)
	MOVL      DX, 4(BX)
	VPMINUB   X0, X4, X5
	VPCMPEQB  X0, X5, X5
	VPCMPEQB  X0, X1, X6
	VPOR      X6, X5, X5
	VPCMPEQB  X0, X2, X6
	VPOR      X6, X5, X5
	VPCMPEQB  X0, X3, X6
	VPOR      X6, X5, X5
	VPMOVMSKB X5, AX
	TZCNTL    AX, AX
	CMPQ      AX, DX
	JB        leave

next:
	ADDQ $16, SI
	ADDQ $16, R8
	ADDQ $8, BX
	ADDL R11, R11
	CMPL R11, $16
	JB   one
	INCQ R9
	DECQ CX
	JNZ  four
	RET

leave:
	ORB R11, (R9)
	JMP next
