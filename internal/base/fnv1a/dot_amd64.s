//go:build !purego

#include "textflag.h"

// vector.go explains the method. Y0..Y7 hold the low byte of 128 lanes, one in
// each 16-bit word; what gathers in a word's high byte never matters.
//
// The scratch space at BX holds the block as [16 steps][8 registers] vectors,
// then each lane's first low byte, as far as it is known.
#define STEP  256
#define FIRST 4096

#define EACH(op) op(Y0, 0); op(Y1, 1); op(Y2, 2); op(Y3, 3); op(Y4, 4); op(Y5, 5); op(Y6, 6); op(Y7, 7)

// ROW loads lanes i and i+8 of one register.
#define ROW(y, x, i) VMOVDQU (128*i)(SI), x; VINSERTI128 $1, (128*i+1024)(SI), y, y

#define ZIP(lo, hi, a, b, x, y) lo b, a, x; hi b, a, y

// SPLIT stores word i of 16 lanes as steps 2i and 2i+1.
#define SPLIT(y, i) \
	VPAND   Y15, y, Y14;           \
	VPSRLW  $8, y, y;              \
	VMOVDQA Y14, (2*i*STEP)(DI);   \
	VMOVDQA y, (2*i*STEP+STEP)(DI)

#define CLEAR(y, r) VPXOR y, y, y; VMOVDQA y, (FIRST+32*r)(BX)

#define ADVANCE(y, r) VPXOR (32*r)(DI), y, y; VPMULLW Y15, y, y

// SETTLE gives a register's lanes the bits in Y13, taken from the running
// xor in Y8, and folds the lanes' own toggles into that.
#define SETTLE(y, r) \
	VPAND   Y13, Y8, Y9;             \
	VPXOR   y, Y8, Y8;               \
	VPOR    (FIRST+32*r)(BX), Y9, y; \
	VMOVDQA y, (FIRST+32*r)(BX)

#define LIMB(sum, r, limb) VPMADDWD (128*r+32*limb)(DX), Y13, Y14; VPADDD Y14, sum, sum

// ACCUMULATE is ADVANCE that also adds d times its weight to Y8..Y11.
#define ACCUMULATE(y, r) \
	VPXOR   (32*r)(DI), y, Y12; \
	VPSUBW  y, Y12, Y13;        \
	VPMULLW Y15, Y12, y;        \
	LIMB(Y8, r, 0); LIMB(Y9, r, 1); LIMB(Y10, r, 2); LIMB(Y11, r, 3)

#define SPLAT(from, x, y) VMOVD from, x; VPBROADCASTW x, y

// func dot(low uint8, b *[2048]byte, w *weights, s *sums)
TEXT ·dot(SB), 0, $4416-32
	MOVQ b+8(FP), SI
	LEAQ 63(SP), BX
	ANDQ $-64, BX
	LEAQ FIRST(BX), R8
	MOVQ BX, DI
	MOVL $0xff, AX
	SPLAT(AX, X15, Y15)
	MOVL $8, CX

transpose:
	ROW(Y0, X0, 0); ROW(Y1, X1, 1); ROW(Y2, X2, 2); ROW(Y3, X3, 3)
	ROW(Y4, X4, 4); ROW(Y5, X5, 5); ROW(Y6, X6, 6); ROW(Y7, X7, 7)
	ZIP(VPUNPCKLWD, VPUNPCKHWD, Y0, Y1, Y8, Y1)
	ZIP(VPUNPCKLWD, VPUNPCKHWD, Y2, Y3, Y9, Y3)
	ZIP(VPUNPCKLWD, VPUNPCKHWD, Y4, Y5, Y10, Y5)
	ZIP(VPUNPCKLWD, VPUNPCKHWD, Y6, Y7, Y11, Y7)
	ZIP(VPUNPCKLDQ, VPUNPCKHDQ, Y8, Y9, Y0, Y9)
	ZIP(VPUNPCKLDQ, VPUNPCKHDQ, Y1, Y3, Y2, Y3)
	ZIP(VPUNPCKLDQ, VPUNPCKHDQ, Y10, Y11, Y4, Y11)
	ZIP(VPUNPCKLDQ, VPUNPCKHDQ, Y5, Y7, Y6, Y7)
	ZIP(VPUNPCKLQDQ, VPUNPCKHQDQ, Y0, Y4, Y1, Y4)
	ZIP(VPUNPCKLQDQ, VPUNPCKHQDQ, Y9, Y11, Y5, Y11)
	ZIP(VPUNPCKLQDQ, VPUNPCKHQDQ, Y2, Y6, Y8, Y6)
	ZIP(VPUNPCKLQDQ, VPUNPCKHQDQ, Y3, Y7, Y10, Y7)
	SPLIT(Y1, 0); SPLIT(Y4, 1); SPLIT(Y5, 2); SPLIT(Y11, 3)
	SPLIT(Y8, 4); SPLIT(Y6, 5); SPLIT(Y10, 6); SPLIT(Y7, 7)
	ADDQ $16, SI
	ADDQ $32, DI
	DECL CX
	JNZ  transpose

	EACH(CLEAR)
	MOVL    $0xb3, AX
	SPLAT(AX, X15, Y15)
	MOVBLZX low+0(FP), AX
	SPLAT(AX, X14, Y14)

	// Bit 0 reaches bit 1 once a step, so over 16 steps it cancels and one
	// trial settles both. AX has this trial's bits, CX the next one's.
	MOVL $3, AX
	MOVL $4, CX

trial:
	SPLAT(AX, X13, Y13)
	MOVQ BX, DI

advance:
	EACH(ADVANCE)
	ADDQ $STEP, DI
	CMPQ DI, R8
	JNE  advance

	// Y9 gathers the toggles of each group of 8 consecutive lanes.
	VPXOR Y0, Y1, Y8
	VPXOR Y2, Y3, Y9
	VPXOR Y4, Y5, Y10
	VPXOR Y6, Y7, Y11
	VPXOR Y8, Y9, Y9
	VPXOR Y10, Y11, Y11
	VPXOR Y9, Y11, Y9

	// Y8 becomes low, xored with the toggles of all earlier groups.
	VPSLLDQ    $2, Y9, Y10
	VPXOR      Y10, Y9, Y8
	VPSLLDQ    $4, Y8, Y10
	VPXOR      Y10, Y8, Y8
	VPSLLDQ    $8, Y8, Y10
	VPXOR      Y10, Y8, Y8
	VPSHUFHW   $0xff, Y8, Y10
	VPSHUFD    $0xff, Y10, Y10
	VPERM2I128 $0x08, Y10, Y10, Y10
	VPXOR      Y14, Y9, Y9
	VPXOR      Y9, Y8, Y8
	VPXOR      Y10, Y8, Y8

	EACH(SETTLE)
	MOVL CX, AX
	ADDL CX, CX
	CMPL AX, $256
	JNE  trial

	// A sum takes 256 products of at most 255 * 32768, so it fits 32 bits.
	VPXOR Y8, Y8, Y8
	VPXOR Y9, Y9, Y9
	VPXOR Y10, Y10, Y10
	VPXOR Y11, Y11, Y11
	MOVQ  w+16(FP), DX
	MOVQ  BX, DI

accumulate:
	EACH(ACCUMULATE)
	ADDQ $(4*STEP), DX
	ADDQ $STEP, DI
	CMPQ DI, R8
	JNE  accumulate

	MOVQ    s+24(FP), AX
	VMOVDQU Y8, (AX)
	VMOVDQU Y9, 32(AX)
	VMOVDQU Y10, 64(AX)
	VMOVDQU Y11, 96(AX)
	VZEROUPPER
	RET
