#define LUMINANCE ·luminanceAVX2
#define SOBEL ·sobelAVX2
#define DEVIATIONS ·deviationsAVX2
#define MEMBERSHIP ·membershipAVX2
#define NEAREST ·nearestAVX2

#define LANES 4
#define V0 Y0
#define V1 Y1
#define V2 Y2
#define V3 Y3
#define V4 Y4
#define V5 Y5
#define V6 Y6
#define V7 Y7
#define V8 Y8
#define V9 Y9
#define V10 Y10
#define H0 X0
#define H1 X1
#define H2 X2
#define H3 X3

// CHOOSE copies the lanes where x < bound.
#define CHOOSE(x, bound, from, to) \
	VCMPPD    $1, bound, x, Y11; \
	VBLENDVPD Y11, from, to, to

#include "kernels_amd64.h"
