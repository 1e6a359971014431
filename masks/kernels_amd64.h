// The loops of kernels.go at any vector width, with every operation in the same
// order. The including file names the functions, LANES, the registers V (of
// doubles) and H (half as wide), and CHOOSE.

#include "textflag.h"

#define CONSTANT(name, value) \
	DATA  name(SB)/8, $value; \
	GLOBL name(SB), RODATA|NOPTR, $8

CONSTANT(topLevel<>, 255)
CONSTANT(increment<>, 1)
CONSTANT(one<>, 1.0)
CONSTANT(epsilon<>, 1e-6)
CONSTANT(infinity<>, 0x7ff0000000000000)

// NEXT ends a loop of AX over CX elements, and then the function.
#define NEXT(loop) \
	ADDQ $LANES, AX; \
	CMPQ AX, CX; \
	JLT  loop; \
	VZEROUPPER; \
	RET

// ACCUMULATE adds v to the sums at base, and destroys v.
#define ACCUMULATE(v, base) \
	VADDPD  (base)(AX*8), v, v; \
	VMOVUPD v, (base)(AX*8)

// SHARE sets v to what one channel of the pixels in H0 adds to their luminance.
#define SHARE(shift, share, v) \
	VPSRLD    $shift, H0, H1; \
	VPAND     H2, H1, H1; \
	VCVTDQ2PS H1, H1; \
	VDIVPS    H3, H1, H1; \
	VCVTPS2PD H1, v; \
	VMULPD    share, v, v

TEXT LUMINANCE(SB), NOSPLIT, $0-48
	MOVQ         out_base+0(FP), DI
	MOVQ         out_len+8(FP), CX
	MOVQ         pix_base+24(FP), SI
	VPBROADCASTD topLevel<>(SB), H2
	VCVTDQ2PS    H2, H3
	VBROADCASTSD ·lumaShares+0(SB), V4
	VBROADCASTSD ·lumaShares+8(SB), V5
	VBROADCASTSD ·lumaShares+16(SB), V6
	XORQ         AX, AX

loop:
	VMOVDQU (SI)(AX*4), H0
	SHARE(0, V4, V7)
	SHARE(8, V5, V8)
	SHARE(16, V6, V9)
	VADDPD  V8, V7, V7
	VADDPD  V9, V7, V7
	VMOVUPD V7, (DI)(AX*8)
	NEXT(loop)

#define SLOPE(offset, slope) \
	VMOVUPD offset(R12)(AX*8), slope; \
	VSUBPD  offset(R10)(AX*8), slope, slope

#define SMOOTH(offset, smooth) \
	VMOVUPD offset(R11)(AX*8), smooth; \
	VADDPD  smooth, smooth, smooth; \
	VADDPD  offset(R10)(AX*8), smooth, smooth; \
	VADDPD  offset(R12)(AX*8), smooth, smooth

TEXT SOBEL(SB), NOSPLIT, $0-168
	MOVQ out_base+0(FP), DI
	MOVQ out_len+8(FP), CX
	MOVQ sumX_base+24(FP), R8
	MOVQ sumY_base+48(FP), R9
	MOVQ largest_base+72(FP), SI
	MOVQ above_base+96(FP), R10
	MOVQ middle_base+120(FP), R11
	MOVQ below_base+144(FP), R12
	XORQ AX, AX

loop:
	SMOOTH(0, V1)
	SMOOTH(16, V0)
	VSUBPD  V1, V0, V0 // gx
	SLOPE(0, V1)
	SLOPE(8, V2)
	SLOPE(16, V3)
	VADDPD  V2, V2, V2
	VADDPD  V2, V1, V1
	VADDPD  V3, V1, V1 // gy
	VMULPD  V0, V0, V2
	VMULPD  V1, V1, V3
	VADDPD  V3, V2, V2
	VSQRTPD V2, V2
	VMOVUPD V2, (DI)(AX*8)
	VMAXPD  (SI)(AX*8), V2, V2
	VMOVUPD V2, (SI)(AX*8)
	ACCUMULATE(V0, R8)
	ACCUMULATE(V1, R9)
	NEXT(loop)

TEXT DEVIATIONS(SB), NOSPLIT, $0-96
	MOVQ sums_base+0(FP), DI
	MOVQ sums_len+8(FP), CX
	MOVQ squares_base+24(FP), R8
	MOVQ origins_base+48(FP), R9
	MOVQ row_base+72(FP), SI
	XORQ AX, AX

loop:
	VMOVUPD (SI)(AX*8), V0
	VSUBPD  (R9)(AX*8), V0, V0
	VMULPD  V0, V0, V1
	ACCUMULATE(V0, DI)
	ACCUMULATE(V1, R8)
	NEXT(loop)

TEXT MEMBERSHIP(SB), NOSPLIT, $0-88
	MOVQ         sums_base+0(FP), DI
	MOVQ         sums_len+8(FP), CX
	MOVQ         gradients_base+24(FP), SI
	MOVQ         pooled_base+48(FP), R8
	VBROADCASTSD gain+72(FP), V4
	VBROADCASTSD edgeScale+80(FP), V5
	VBROADCASTSD epsilon<>(SB), V6
	VBROADCASTSD one<>(SB), V7
	XORQ         AX, AX

loop:
	VMOVUPD (SI)(AX*8), V0
	VMULPD  (R8)(AX*8), V4, V1
	VADDPD  V6, V0, V2
	VDIVPD  V2, V1, V1
	VMINPD  V7, V1, V1 // persistence
	VMULPD  V5, V0, V0
	VADDPD  V6, V0, V0
	VSQRTPD V0, V0
	VMULPD  V1, V0, V0
	VMINPD  V7, V0, V0
	ACCUMULATE(V0, DI)
	NEXT(loop)

// SQUARE sets v to the squared gap between the points and the centre at BX in one feature.
#define SQUARE(offset, feature, v) \
	VBROADCASTSD offset(BX), v; \
	VSUBPD       v, feature, v; \
	VMULPD       v, v, v

#define ADD_SQUARE(offset, feature) \
	SQUARE(offset, feature, V9); \
	VADDPD V9, V8, V8

TEXT NEAREST(SB), NOSPLIT, $0-96
	MOVQ distances_base+0(FP), DI
	MOVQ distances_len+8(FP), CX
	MOVQ labels_base+24(FP), R8
	MOVQ points_base+48(FP), SI
	LEAQ (SI)(CX*8), R9
	LEAQ (R9)(CX*8), R10
	LEAQ (R10)(CX*8), R11
	LEAQ (R11)(CX*8), R12
	XORQ AX, AX
	VPBROADCASTQ increment<>(SB), V10

points:
	VMOVUPD      (SI)(AX*8), V0
	VMOVUPD      (R9)(AX*8), V1
	VMOVUPD      (R10)(AX*8), V2
	VMOVUPD      (R11)(AX*8), V3
	VMOVUPD      (R12)(AX*8), V4
	VBROADCASTSD infinity<>(SB), V5 // the least distance
	VPSUBQ       V10, V10, V6       // its ball
	VPSUBQ       V10, V10, V7       // the ball at BX
	MOVQ         centres_base+72(FP), BX
	MOVQ         centres_len+80(FP), DX

centres:
	SQUARE(0, V0, V8)
	ADD_SQUARE(8, V1)
	ADD_SQUARE(16, V2)
	ADD_SQUARE(24, V3)
	ADD_SQUARE(32, V4)
	CHOOSE(V8, V5, V7, V6)
	VMINPD V8, V5, V5
	VPADDQ V10, V7, V7
	ADDQ   $40, BX
	DECQ   DX
	JNZ    centres

	VMOVUPD V5, (DI)(AX*8)
	VMOVUPD V6, (R8)(AX*8)
	NEXT(points)
