// The test rig: stand-ins for NVIDIA's driver and libraries that compute on the host, and refuse
// what the real ones refuse or leave undefined. This is what the stand-in driver offers the others.
#pragma once

#include <cuda.h>

#include <cstdint>
#include <functional>
#include <mutex>
#include <string>
#include <vector>

namespace rig {

// Call makes entry points take turns. Its status is an error without a current context, or after
// a fault, which as on a GPU stays until the process ends.
struct Call {
    std::lock_guard<std::recursive_mutex> turn;
    CUresult status;
    Call();
};

#define RIG_ENTER() \
    rig::Call call; \
    if (call.status != CUDA_SUCCESS) return call.status

// refuse prints why a call fails and returns its status.
template <class Status> Status refuse(Status status, const std::string &why) {
    fprintf(stderr, "rig: %s\n", why.c_str());
    return status;
}

// fault is an error in work that is already on the device.
void fault(CUresult status, const std::string &why);
bool faulted();

int setting(const char *name, int otherwise);
// dry is RIG_DRY: calls are checked and memory is counted, but no work runs.
inline bool dry() { return setting("RIG_DRY", 0); }

// Work is run only when the host waits for it, so a missing wait shows as a wrong result.
struct Work {
    std::function<void()> run;
    double milliseconds = 0; // on the clock that events read
};

// submit queues work on a stream, or adds it to the graph being captured.
CUresult submit(CUstream stream, Work work);
bool is_stream(CUstream stream);
bool is_capturing(CUstream stream);
// outside_capture fails, and spoils the capture, if this thread is capturing.
CUresult outside_capture(const char *call);

// live counts the streams, events, graphs, modules and allocations that are not yet released.
extern int live;

// is_allocated reports whether the bytes lie within one live allocation on the device.
bool is_allocated(uintptr_t address, size_t bytes);
// touch checks an access by running work: its bounds, and that no unordered node of the running
// graph writes the same memory. It faults and returns false otherwise.
bool touch(uintptr_t address, size_t bytes, bool writes);

// NodeSet holds nodes of one graph by their index.
struct NodeSet {
    std::vector<uint64_t> words;

    bool has(size_t index) const { return index / 64 < words.size() && words[index / 64] >> index % 64 & 1; }
    // add takes in a node and its own set.
    void add(size_t index, const NodeSet &more) {
        words.resize(std::max(words.size(), index / 64 + 1));
        words[index / 64] |= 1ull << index % 64;
        for (size_t i = 0; i < more.words.size(); i++) words[i] |= more.words[i];
    }
};

// The node of a graph that is running, numbered across all launches, or zero.
struct RunningNode {
    uint32_t serial, first_of_launch;
    const NodeSet *ancestors;
};
extern RunningNode running;

// Operand is a dense array of fp32 or bf16 on the device, for the stand-in libraries.
struct Operand {
    uintptr_t address;
    size_t count;
    bool bf16;

    size_t bytes() const { return count * (bf16 ? 2 : 4); }
    bool overlaps(const Operand &other) const {
        return address < other.address + other.bytes() && other.address < address + bytes();
    }
    std::vector<float> read() const;
    void write(const float *values) const;
    // scribble treats the memory as a workspace.
    void scribble() const;
};

} // namespace rig
