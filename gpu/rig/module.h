// What a module that the stand-in compiler built shows to the stand-in driver.
#pragma once

#include <cstdint>

namespace rig {

struct Index {
    unsigned x, y, z;
};

struct Position {
    Index thread, block, block_size, grid_size;
};

struct Kernel {
    const char *name;
    int max_threads, parameter_count;
    const int *parameter_bytes;
    void (*run)(const uint64_t *slots);
};

struct Module {
    Position *position;
    char *begin, *end; // all of its memory
    char *shared_begin, *shared_end;
    const Kernel *kernels; // ended by one without a name
};

// A "cubin" is this header and then a shared object.
struct CubinHeader {
    char magic[8];
    int capability, bytes;
};

void barrier();
// shuffle returns the value of a lane of the caller's warp. Here the whole block must call it.
unsigned shuffle(unsigned value, int lane);

} // namespace rig
