// What every kernel shares. The sources include no header, and are compiled three times:
//
//   V = 1                  for sizes that 8 does not divide
//   V = 8                  a thread moves 16 or 32 bytes at once
//   V = 8, ALL_BF16 = 1    the same, for launches in which every Input and Output is bf16
//
// The launcher reads each kernel's parameter list. It checks the arguments against it, and orders
// launches by it: Input and const pointers are read, Output and other pointers are written.

#define KERNEL extern "C" __global__ void
#define DEVICE __device__ __forceinline__
#define EACH(j) _Pragma("unroll") for (int j = 0; j < V; j++)

// Pack is V neighbouring elements.
struct Pack {
    float elements[V];
    DEVICE float &operator[](int j) { return elements[j]; }
    DEVICE float operator[](int j) const { return elements[j]; }
};

DEVICE Pack filled(float value) {
    Pack pack;
    EACH(j) pack[j] = value;
    return pack;
}

DEVICE Pack operator*(Pack a, const Pack &b) {
    EACH(j) a[j] *= b[j];
    return a;
}

DEVICE Pack load_floats(const float *from) {
#if V == 8
    float4 low = *(const float4 *)from, high = *(const float4 *)(from + 4);
    return {{low.x, low.y, low.z, low.w, high.x, high.y, high.z, high.w}};
#else
    return {{*from}};
#endif
}

DEVICE void store_floats(float *to, const Pack &pack) {
#if V == 8
    *(float4 *)to = make_float4(pack[0], pack[1], pack[2], pack[3]);
    *(float4 *)(to + 4) = make_float4(pack[4], pack[5], pack[6], pack[7]);
#else
    *to = pack[0];
#endif
}

// to_bf16_pair rounds to nearest, ties to even, and keeps a NaN a NaN.
DEVICE unsigned to_bf16_pair(float low, float high) {
#if __CUDA_ARCH__ >= 800
    unsigned pair;
    asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
    return pair;
#else
    auto round = [](float value) {
        unsigned bits = __float_as_uint(value);
        return value != value ? 0x7fffu : (bits + 0x7fffu + (bits >> 16 & 1)) >> 16;
    };
    return round(low) | round(high) << 16;
#endif
}

DEVICE float bf16_of(unsigned pair, int high) { return __uint_as_float(high ? pair & 0xffff0000u : pair << 16); }

// Input is the address of fp32 elements, or of bf16 elements plus one, or null when absent.
struct Input {
    char *tagged;

    DEVICE explicit operator bool() const { return tagged != nullptr; }
    DEVICE bool is_bf16() const { return ALL_BF16 || (unsigned long long)tagged & 1; }
    DEVICE float *floats() const { return (float *)tagged; }
    DEVICE unsigned short *halves() const { return (unsigned short *)(tagged - 1); }

    DEVICE float at(long long index) const {
        return is_bf16() ? __uint_as_float((unsigned)halves()[index] << 16) : floats()[index];
    }

    // load reads the pack that starts at index, a multiple of V.
    DEVICE Pack load(int index) const {
#if V == 8
        if (!is_bf16()) return load_floats(floats() + index);
        uint4 raw = *(const uint4 *)(halves() + index);
        unsigned pairs[] = {raw.x, raw.y, raw.z, raw.w};
        Pack pack;
        EACH(j) pack[j] = bf16_of(pairs[j / 2], j % 2);
        return pack;
#else
        return {{at(index)}};
#endif
    }
};

struct Output : Input {
    DEVICE void set(long long index, float value) const {
        if (is_bf16()) {
            halves()[index] = to_bf16_pair(value, 0);
        } else {
            floats()[index] = value;
        }
    }

    DEVICE void store(int index, const Pack &pack) const {
#if V == 8
        if (!is_bf16()) return store_floats(floats() + index, pack);
        auto pair = [&](int j) { return to_bf16_pair(pack[j], pack[j + 1]); };
        *(uint4 *)(halves() + index) = make_uint4(pair(0), pair(2), pair(4), pair(6));
#else
        set(index, pack[0]);
#endif
    }
};

DEVICE int thread_index() { return blockIdx.x * blockDim.x + threadIdx.x; }

DEVICE float leaky_slope(float x, float slope) { return x > 0 ? 1 : slope; }

DEVICE float sigmoid(float x) { return __fdividef(1, 1 + __expf(-x)); }

DEVICE float silu_slope(float x) {
    float gate = sigmoid(x);
    return gate * (1 + x * (1 - gate));
}
