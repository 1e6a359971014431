#include "textflag.h"

// NEXT moves the byte offset AX to the next block, or to the last one at CX, or returns.
#define NEXT(size, loop) \
	CMPQ    AX, CX; \
	JGE     done; \
	ADDQ    $size, AX; \
	CMPQ    AX, CX; \
	CMOVQGT CX, AX; \
	JMP     loop; \
done: \
	VZEROUPPER; \
	RET

// red picks the first byte of each pixel. Adding c to its bytes picks channel c.
DATA red<>+0(SB)/8, $0x8080800480808000
DATA red<>+8(SB)/8, $0x8080800c80808008
GLOBL red<>(SB), RODATA|NOPTR, $16

// interleave turns four bytes of each channel into four pixels.
DATA interleave<>+0(SB)/8, $0x0d0905010c080400
DATA interleave<>+8(SB)/8, $0x0f0b07030e0a0602
GLOBL interleave<>(SB), RODATA|NOPTR, $16

#define WEIGH(channel, sum) \
	VPSHUFB channel, Y4, Y6; \
	VPMULLD Y5, Y6, Y6; \
	VPADDD  Y6, sum, sum

TEXT ·weighAVX2(SB), NOSPLIT, $0-80
	MOVQ           out_base+0(FP), DI
	MOVQ           out_len+8(FP), CX
	MOVQ           rows_base+24(FP), SI
	MOVQ           stride+48(FP), R8
	MOVQ           weights_base+56(FP), R9
	MOVQ           weights_len+64(FP), R10
	VPCMPEQD       Y7, Y7, Y7
	VPSRLD         $31, Y7, Y7
	VBROADCASTI128 red<>(SB), Y8
	VPADDD         Y7, Y8, Y9
	VPADDD         Y7, Y9, Y10
	VPADDD         Y7, Y10, Y11
	VPSLLD         $21, Y7, Y7 // a half, in weightBits
	VBROADCASTI128 interleave<>(SB), Y12
	SUBQ           $32, CX
	XORQ           AX, AX

block:
	VMOVDQA Y7, Y0
	VMOVDQA Y7, Y1
	VMOVDQA Y7, Y2
	VMOVDQA Y7, Y3
	LEAQ    (SI)(AX*1), BX
	XORQ    DX, DX

tap:
	VMOVDQU      (BX), Y4
	VPBROADCASTD (R9)(DX*4), Y5
	WEIGH(Y8, Y0)
	WEIGH(Y9, Y1)
	WEIGH(Y10, Y2)
	WEIGH(Y11, Y3)
	ADDQ         R8, BX
	INCQ         DX
	CMPQ         DX, R10
	JLT          tap

	VPSRAD    $22, Y0, Y0
	VPSRAD    $22, Y1, Y1
	VPSRAD    $22, Y2, Y2
	VPSRAD    $22, Y3, Y3
	VPACKSSDW Y1, Y0, Y0
	VPACKSSDW Y3, Y2, Y2
	VPACKUSWB Y2, Y0, Y0
	VPSHUFB   Y12, Y0, Y0
	VMOVDQU   Y0, (DI)(AX*1)
	NEXT(32, block)

TEXT ·transposeFourRows(SB), NOSPLIT, $0-64
	MOVQ dst_base+0(FP), DI
	MOVQ dstStride+24(FP), R8
	MOVQ first_base+32(FP), SI
	MOVQ first_len+40(FP), CX
	MOVQ srcStride+56(FP), R9
	LEAQ (R8)(R8*2), R10
	LEAQ (R9)(R9*2), R11
	SUBQ $16, CX
	XORQ AX, AX

block:
	LEAQ        (SI)(AX*1), BX
	VMOVDQU     (BX), X0
	VMOVDQU     (BX)(R9*2), X2
	VPUNPCKHDQ  (BX)(R9*1), X0, X1
	VPUNPCKLDQ  (BX)(R9*1), X0, X0
	VPUNPCKHDQ  (BX)(R11*1), X2, X3
	VPUNPCKLDQ  (BX)(R11*1), X2, X2
	VPUNPCKLQDQ X2, X0, X4
	VPUNPCKHQDQ X2, X0, X5
	VPUNPCKLQDQ X3, X1, X6
	VPUNPCKHQDQ X3, X1, X7
	MOVQ        AX, BX
	SHRQ        $2, BX
	IMULQ       R8, BX
	ADDQ        DI, BX
	VMOVDQU     X4, (BX)
	VMOVDQU     X5, (BX)(R8*1)
	VMOVDQU     X6, (BX)(R8*2)
	VMOVDQU     X7, (BX)(R10*1)
	NEXT(16, block)
