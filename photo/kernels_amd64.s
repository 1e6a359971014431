#include "textflag.h"
#include "go_asm.h"

// NEXT ends a loop of AX up to CX, and then the function.
#define NEXT(step, loop) \
	ADDQ $step, AX; \
	CMPQ AX, CX; \
	JLT  loop; \
	VZEROUPPER; \
	RET

// FILL puts value in every 32 bits of y, whose lower half is x.
#define FILL(value, x, y) \
	MOVL         $value, BX; \
	VMOVD        BX, x; \
	VPBROADCASTD x, y

// BLEND sets v to 3 near + far, in 16 bits.
#define BLEND(offset, v) \
	VPMOVZXBW offset(SI)(AX*1), v; \
	VPMOVZXBW offset(DX)(AX*1), Y2; \
	VPMULLW   Y4, v, v; \
	VPADDW    Y2, v, v

#define BETWEEN(nearer, farther, rounding, v) \
	VPMULLW Y4, nearer, v; \
	VPADDW  farther, v, v; \
	VPADDW  rounding, v, v; \
	VPSRLW  $4, v, v

TEXT ·interpolateAVX2(SB), NOSPLIT, $0-72
	MOVQ out_base+0(FP), DI
	MOVQ out_len+8(FP), CX
	MOVQ near_base+24(FP), SI
	MOVQ far_base+48(FP), DX
	FILL(0x00030003, X4, Y4)
	FILL(0x00070007, X5, Y5)
	FILL(0x00080008, X6, Y6)
	SHRQ $1, CX
	XORQ AX, AX

loop:
	BLEND(0, Y0)
	BLEND(1, Y1)
	BETWEEN(Y0, Y1, Y5, Y2)
	BETWEEN(Y1, Y0, Y6, Y3)
	VPSLLW  $8, Y3, Y3
	VPOR    Y3, Y2, Y2
	VMOVDQU Y2, (DI)(AX*2)
	NEXT(16, loop)

#define CENTRED(plane, centre, v) \
	VPMOVZXBD (plane)(AX*1), v; \
	VPSUBD    centre, v, v

// LEVEL clips the fixed-point Y3 to a byte, and puts it in its place in the pixels Y4.
#define LEVEL(shift) \
	VPSRAD  $16, Y3, Y3; \
	VPMAXSD Y5, Y3, Y3; \
	VPMINSD Y6, Y3, Y3; \
	VPSLLD  $shift, Y3, Y3; \
	VPOR    Y3, Y4, Y4

TEXT ·convertRowAVX2(SB), NOSPLIT, $0-104
	MOVQ         out_base+0(FP), DI
	MOVQ         luma_base+24(FP), SI
	MOVQ         luma_len+32(FP), CX
	MOVQ         cb_base+48(FP), R8
	MOVQ         cr_base+72(FP), R9
	MOVQ         c+96(FP), DX
	VPXOR        Y5, Y5, Y5
	FILL(255, X6, Y6)
	FILL(128, X7, Y7)
	FILL(0x8000, X8, Y8)
	VPBROADCASTD colorRange_black(DX), Y9
	VPBROADCASTD colorRange_luma(DX), Y10
	VPBROADCASTD colorRange_redCr(DX), Y11
	VPBROADCASTD colorRange_greenCb(DX), Y12
	VPBROADCASTD colorRange_greenCr(DX), Y13
	VPBROADCASTD colorRange_blueCb(DX), Y14
	XORQ         AX, AX

loop:
	CENTRED(SI, Y9, Y0)
	CENTRED(R8, Y7, Y1)
	CENTRED(R9, Y7, Y2)
	VPMULLD Y10, Y0, Y0
	VPADDD  Y8, Y0, Y0
	VPSLLD  $24, Y6, Y4 // opaque
	VPMULLD Y11, Y2, Y3
	VPADDD  Y0, Y3, Y3
	LEVEL(0)
	VPMULLD Y14, Y1, Y3
	VPADDD  Y0, Y3, Y3
	LEVEL(16)
	VPMULLD Y12, Y1, Y1
	VPMULLD Y13, Y2, Y2
	VPSUBD  Y1, Y0, Y3
	VPSUBD  Y2, Y3, Y3
	LEVEL(8)
	VMOVDQU Y4, (DI)(AX*4)
	NEXT(8, loop)

// keep packs four pixels into three channels, and from byte 16 on into four.
DATA keep<>+0(SB)/8, $0x0908060504020100
DATA keep<>+8(SB)/8, $0x808080800e0d0c0a
DATA keep<>+16(SB)/8, $0x0706050403020100
DATA keep<>+24(SB)/8, $0x0f0e0d0c0b0a0908
GLOBL keep<>(SB), RODATA|NOPTR, $32

// PAETH sets v to the prediction for the four pixels after offset, in 16 bits.
#define PAETH(offset, v) \
	VPMOVZXBW offset(SI)(AX*1), v; /* left */ \
	VPMOVZXBW offset+4(DX)(AX*1), Y2; /* up */ \
	VPMOVZXBW offset(DX)(AX*1), Y3; /* corner */ \
	VPSUBW    Y3, Y2, Y4; \
	VPSUBW    Y3, v, Y5; \
	VPADDW    Y4, Y5, Y6; \
	VPABSW    Y4, Y4; /* the distances to those three */ \
	VPABSW    Y5, Y5; \
	VPABSW    Y6, Y6; \
	VPCMPGTW  Y5, Y4, Y7; \
	VPBLENDVB Y7, Y2, v, v; \
	VPMINSW   Y5, Y4, Y4; \
	VPCMPGTW  Y6, Y4, Y7; \
	VPBLENDVB Y7, Y3, v, v

TEXT ·filterRowAVX2(SB), NOSPLIT, $0-80
	MOVQ           out_base+0(FP), DI
	MOVQ           row_base+24(FP), SI
	MOVQ           row_len+32(FP), CX
	MOVQ           above_base+48(FP), DX
	MOVQ           channels+72(FP), R8
	LEAQ           keep<>(SB), BX
	LEAQ           -6(R8)(R8*1), AX
	VBROADCASTI128 (BX)(AX*8), Y8
	SUBQ           $4, CX
	XORQ           AX, AX

loop:
	PAETH(0, Y0)
	PAETH(16, Y1)
	VPACKUSWB    Y1, Y0, Y0
	VPERMQ       $0xd8, Y0, Y0
	VMOVDQU      4(SI)(AX*1), Y1
	VPSUBB       Y0, Y1, Y0
	VPSHUFB      Y8, Y0, Y0
	VMOVDQU      X0, (DI)
	VEXTRACTI128 $1, Y0, (DI)(R8*4)
	LEAQ         (DI)(R8*8), DI
	NEXT(32, loop)
