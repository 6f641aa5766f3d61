//go:build !purego

#include "textflag.h"

// PUT stores the place of the lowest bit of AX and clears it. Once AX is empty
// it stores rubbish, which is cheaper than a branch and is overwritten later.
#define PUT(offset) \
	TZCNTQ AX, DX;         \
	BLSRQ  AX, AX;         \
	ADDL   CX, DX;         \
	MOVL   DX, offset(DI)

// MASK joins the high bits of two vectors into 64 bits.
#define MASK(low, high, into) \
	VPMOVMSKB low, into; \
	VPMOVMSKB high, DX;  \
	SHLQ      $32, DX;   \
	ORQ       DX, into

// func indexAVX2(data *byte, from, to int, ends *uint32, separator, special byte) (count, newlines int, anySpecial, wide bool)
TEXT ·indexAVX2(SB), NOSPLIT, $0-58
	MOVQ         data+0(FP), SI
	MOVQ         from+8(FP), CX
	MOVQ         to+16(FP), R8
	MOVQ         ends+24(FP), DI
	MOVBLZX      separator+32(FP), AX
	VMOVD        AX, X0
	VPBROADCASTB X0, Y0
	MOVBLZX      special+33(FP), AX
	VMOVD        AX, X1
	VPBROADCASTB X1, Y1
	MOVL         $10, AX
	VMOVD        AX, X2
	VPBROADCASTB X2, Y2
	VPXOR        Y3, Y3, Y3           // specials seen
	VPXOR        Y4, Y4, Y4           // all bytes, ored
	XORQ         R9, R9               // newlines

block:
	VMOVDQU  (SI)(CX*1), Y5
	VMOVDQU  32(SI)(CX*1), Y6
	VPOR     Y5, Y4, Y4
	VPOR     Y6, Y4, Y4
	VPCMPEQB Y5, Y1, Y7
	VPCMPEQB Y6, Y1, Y8
	VPOR     Y7, Y3, Y3
	VPOR     Y8, Y3, Y3
	VPCMPEQB Y5, Y2, Y7
	VPCMPEQB Y6, Y2, Y8
	MASK(Y7, Y8, BX)
	VPCMPEQB Y5, Y0, Y7
	VPCMPEQB Y6, Y0, Y8
	MASK(Y7, Y8, AX)
	ORQ      BX, AX
	POPCNTQ  BX, BX
	ADDQ     BX, R9
	POPCNTQ  AX, BX
	LEAQ     (DI)(BX*4), R10
	PUT(0)
	PUT(4)
	PUT(8)
	PUT(12)
	PUT(16)
	PUT(20)
	PUT(24)
	PUT(28)

more:
	PUT(32)
	PUT(36)
	PUT(40)
	PUT(44)
	ADDQ  $16, DI
	TESTQ AX, AX
	JNZ   more

	MOVQ R10, DI
	ADDQ $64, CX
	CMPQ CX, R8
	JB   block

	SUBQ      ends+24(FP), DI
	SHRQ      $2, DI
	MOVQ      DI, count+40(FP)
	MOVQ      R9, newlines+48(FP)
	VPMOVMSKB Y3, AX
	TESTL     AX, AX
	SETNE     anySpecial+56(FP)
	VPMOVMSKB Y4, AX
	TESTL     AX, AX
	SETNE     wide+57(FP)
	VZEROUPPER
	RET
