// The arithmetic of the stand-in cuDNN.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

namespace rig {

enum { X, W, Y };
using Operands = std::array<std::vector<float>, 3>;

// Convolution computes one of x, w and y = x * w from the others, all channels-last.
struct Convolution {
    struct Shape {
        int64_t n, c, h, w;
        bool operator==(const Shape &) const = default;
    };
    int result;
    std::array<Shape, 3> shapes;
    int64_t stride[2], pad[2];
    bool backwards; // the order of taps, so that engines differ in their rounding

    bool operator==(const Convolution &) const = default;

    // pixel_pair does the work between one pixel of x and one of y, through one tap.
    void pixel_pair(float *__restrict x, float *__restrict w, float *__restrict y) const {
        const Shape &kernel = shapes[W];
        for (int64_t out = 0; out < kernel.n; out++, w += kernel.h * kernel.w * kernel.c) {
            float dy = y[out], dot = 0;
            if (result == X) for (int64_t in = 0; in < kernel.c; in++) x[in] += dy * w[in];
            if (result == W) for (int64_t in = 0; in < kernel.c; in++) w[in] += dy * x[in];
            if (result == Y) for (int64_t in = 0; in < kernel.c; in++) dot += x[in] * w[in];
            y[out] += dot;
        }
    }

    // compute adds to operands[result].
    void compute(Operands &operands) const {
        const Shape &x = shapes[X], &w = shapes[W], &y = shapes[Y];
        for (int64_t pixel = 0; pixel < y.n * y.h * y.w; pixel++) {
            for (int64_t turn = 0; turn < w.h * w.w; turn++) {
                int64_t tap = backwards ? w.h * w.w - 1 - turn : turn;
                int64_t row = pixel / y.w % y.h * stride[0] - pad[0] + tap / w.w;
                int64_t column = pixel % y.w * stride[1] - pad[1] + tap % w.w;
                if (row < 0 || row >= x.h || column < 0 || column >= x.w) continue;
                int64_t source = (pixel / y.w / y.h * x.h + row) * x.w + column;
                pixel_pair(&operands[X][source * x.c], &operands[W][tap * w.c], &operands[Y][pixel * y.c]);
            }
        }
    }
};

} // namespace rig
