// The part of CUDA C++ that the kernels use, for the host's compiler.
#include <math.h>

#include <utility>

#include "module.h"

#define __device__
#define __forceinline__ inline __attribute__((always_inline))
#define __global__
#define __launch_bounds__(...)
// Blocks run one at a time, and the driver fills this section with NaNs before each.
#define __shared__ static __attribute__((section("rig_shared")))

static rig::Position rig_position;
#define threadIdx rig_position.thread
#define blockIdx rig_position.block
#define blockDim rig_position.block_size
#define gridDim rig_position.grid_size

struct alignas(16) uint4 {
    unsigned x, y, z, w;
};
struct alignas(16) float4 {
    float x, y, z, w;
};
inline uint4 make_uint4(unsigned x, unsigned y, unsigned z, unsigned w) { return {x, y, z, w}; }
inline float4 make_float4(float x, float y, float z, float w) { return {x, y, z, w}; }

inline unsigned __float_as_uint(float value) { return __builtin_bit_cast(unsigned, value); }
inline float __uint_as_float(unsigned bits) { return __builtin_bit_cast(float, bits); }
inline float rsqrtf(float value) { return 1 / sqrtf(value); }
#define __expf expf
inline float __fdividef(float a, float b) { return a / b; }
inline int min(int a, int b) { return a < b ? a : b; }
inline int max(int a, int b) { return a > b ? a : b; }
template <class T> T __shfl_sync(unsigned, T value, int lane) { return __builtin_bit_cast(T, rig::shuffle(__builtin_bit_cast(unsigned, value), lane)); }
template <class T> T __shfl_xor_sync(unsigned mask, T value, int step) { return __shfl_sync(mask, value, threadIdx.x % 32 ^ step); }
inline float __ldcg(const float *address) { return *address; }
inline void __threadfence() {}
inline void __syncthreads() { rig::barrier(); }
inline unsigned atomicInc(unsigned *counter, unsigned limit) { return std::exchange(*counter, *counter >= limit ? 0 : *counter + 1); }

extern "C" __attribute__((weak, visibility("hidden"))) char __ehdr_start[], _end[], __start_rig_shared[], __stop_rig_shared[];

template <class T> T rig_argument(const uint64_t *slot) {
    static_assert(sizeof(T) <= sizeof *slot, "gorgonia.org/cu passes at most 8 bytes for an argument");
    T value;
    __builtin_memcpy(&value, slot, sizeof value);
    return value;
}

template <auto kernel, class... Parameters> rig::Kernel rig_describe(const char *name, int max_threads, void (*)(Parameters...)) {
    static const int bytes[] = {sizeof(Parameters)..., 0};
    auto run = [](const uint64_t *slots) {
        [&]<size_t... i>(std::index_sequence<i...>) { kernel(rig_argument<Parameters>(slots + i)...); }
        (std::index_sequence_for<Parameters...>());
    };
    return {name, max_threads, sizeof...(Parameters), bytes, run};
}

#define RIG_KERNEL(name, max_threads) rig_describe<name>(#name, max_threads, name),
#define RIG_MODULE(...)                                                                                       \
    extern "C" __attribute__((visibility("default"))) rig::Module rig_module() {                              \
        static const rig::Kernel kernels[] = {__VA_ARGS__{}};                                                 \
        return {&rig_position, __ehdr_start, _end, __start_rig_shared, __stop_rig_shared, kernels};           \
    }
