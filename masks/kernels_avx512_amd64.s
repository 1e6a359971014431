#define LUMINANCE ·luminanceAVX512
#define SOBEL ·sobelAVX512
#define DEVIATIONS ·deviationsAVX512
#define MEMBERSHIP ·membershipAVX512
#define NEAREST ·nearestAVX512

#define LANES 8
#define V0 Z0
#define V1 Z1
#define V2 Z2
#define V3 Z3
#define V4 Z4
#define V5 Z5
#define V6 Z6
#define V7 Z7
#define V8 Z8
#define V9 Z9
#define V10 Z10
#define H0 Y0
#define H1 Y1
#define H2 Y2
#define H3 Y3

// CHOOSE copies the lanes where x < bound.
#define CHOOSE(x, bound, from, to) \
	VCMPPD  $1, bound, x, K1; \
	VMOVAPD from, K1, to

#include "kernels_amd64.h"
