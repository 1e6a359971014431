// Device memory. No address is used twice, each allocation is followed by a gap, and new memory
// holds NaNs. Freeing waits for nothing, since the driver does not promise to.
#include <sys/mman.h>

#include <cstring>
#include <map>

#include "rig.h"

using rig::refuse;

namespace {

constexpr size_t space_bytes = 1ull << 38, page_bytes = 4096, line_bytes = 256;

// Line is what is known of 256 bytes: how many are allocated, and the last nodes to use them.
struct Line {
    uint32_t allocated, writer, reader;
};

void *reserve(void *at, size_t bytes, int access) {
    return mmap(at, bytes, access, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | (at ? MAP_FIXED : 0), -1, 0);
}

const uintptr_t space = (uintptr_t)reserve(nullptr, space_bytes, PROT_NONE);
Line *const lines = (Line *)reserve(nullptr, space_bytes / line_bytes * sizeof(Line), PROT_READ | PROT_WRITE);
size_t next_offset = page_bytes, bytes_in_use;
std::map<uintptr_t, size_t> allocations, pinned;

size_t capacity() { return (size_t)rig::setting("RIG_MEMORY_MIB", 8192) << 20; }

// footprint follows the driver, which gives all but small allocations whole pages of 2 MiB.
size_t footprint(size_t bytes) {
    constexpr size_t huge = 2 << 20;
    return bytes <= huge / 2 ? bytes : (bytes + huge - 1) / huge * huge;
}

bool within(const std::map<uintptr_t, size_t> &ranges, uintptr_t address, size_t bytes) {
    auto range = ranges.upper_bound(address);
    return range != ranges.begin() && (--range, address + bytes <= range->first + range->second);
}

void mark(uintptr_t address, size_t bytes, bool allocated) {
    for (size_t done = 0; done < bytes; done += line_bytes) {
        lines[(address - space + done) / line_bytes].allocated = allocated ? std::min(line_bytes, bytes - done) : 0;
    }
}

bool is_ordered_after(uint32_t other) {
    const rig::RunningNode &node = rig::running;
    return other < node.first_of_launch || other == node.serial || node.ancestors->has(other - node.first_of_launch);
}

bool illegal(const char *why) {
    rig::fault(CUDA_ERROR_ILLEGAL_ADDRESS, why);
    return false;
}

// copy is a transfer in which each side is on the device, pinned, or else pageable.
CUresult copy(uintptr_t to, bool to_device, uintptr_t from, bool from_device, size_t bytes, CUstream stream) {
    RIG_ENTER();
    if ((to_device && !rig::is_allocated(to, bytes)) || (from_device && !rig::is_allocated(from, bytes))) {
        return refuse(CUDA_ERROR_INVALID_VALUE, "a copy is outside its allocation");
    }
    uintptr_t host = to_device ? from : to;
    bool pageable = to_device != from_device && !within(pinned, host, bytes);
    if (pageable && within(pinned, host, 1)) return refuse(CUDA_ERROR_INVALID_VALUE, "a copy is outside its pinned memory");
    if (pageable && rig::is_capturing(stream)) return rig::outside_capture("a copy of pageable memory");
    return rig::submit(stream, {[=] {
        if ((!to_device || rig::touch(to, bytes, true)) && (!from_device || rig::touch(from, bytes, false))) {
            memcpy((void *)to, (void *)from, bytes);
        }
    }});
}

} // namespace

rig::RunningNode rig::running;

bool rig::is_allocated(uintptr_t address, size_t bytes) { return within(allocations, address, bytes); }

bool rig::touch(uintptr_t address, size_t bytes, bool writes) {
    size_t offset = address - space, end = offset + bytes;
    if (offset >= next_offset) return illegal("an access is outside device memory");
    for (size_t start = offset / line_bytes * line_bytes; start < end; start += line_bytes) {
        Line &line = lines[start / line_bytes];
        if (std::min(end - start, line_bytes) > line.allocated) return illegal("an access is outside its allocation");
        uint32_t &last = writes ? line.writer : line.reader;
        if (running.serial == 0 || last == running.serial) continue;
        if (!is_ordered_after(line.writer) || (writes && !is_ordered_after(line.reader))) {
            return illegal("two nodes of a graph race on the same memory");
        }
        last = running.serial;
    }
    return true;
}

std::vector<float> rig::Operand::read() const {
    std::vector<float> values(count);
    if (!touch(address, bytes(), false)) return values;
    for (size_t i = 0; i < count; i++) {
        uint32_t bits = bf16 ? (uint32_t)((uint16_t *)address)[i] << 16 : ((uint32_t *)address)[i];
        memcpy(&values[i], &bits, sizeof bits);
    }
    return values;
}

void rig::Operand::write(const float *values) const {
    if (!touch(address, bytes(), true)) return;
    if (!bf16) return (void)memcpy((void *)address, values, bytes());
    for (size_t i = 0; i < count; i++) {
        uint32_t bits;
        memcpy(&bits, &values[i], sizeof bits);
        bool rounds_up = (bits & 0xffff) > 0x8000 || (bits & 0x1ffff) == 0x18000;
        ((uint16_t *)address)[i] = values[i] != values[i] ? 0x7fff : (bits >> 16) + rounds_up;
    }
}

void rig::Operand::scribble() const {
    if (count > 0 && touch(address, bytes(), true)) memset((void *)address, 0xff, std::min(bytes(), 16 * page_bytes));
}

CUresult cuDeviceTotalMem(size_t *bytes, CUdevice) {
    *bytes = capacity();
    return CUDA_SUCCESS;
}

CUresult cuMemGetInfo(size_t *free, size_t *total) {
    RIG_ENTER();
    *total = capacity();
    *free = capacity() - std::min(bytes_in_use, capacity());
    return CUDA_SUCCESS;
}

CUresult cuMemAlloc(CUdeviceptr *address, size_t bytes) {
    RIG_ENTER();
    if (CUresult status = rig::outside_capture("cuMemAlloc")) return status;
    if (bytes == 0) return refuse(CUDA_ERROR_INVALID_VALUE, "an allocation of no bytes");
    size_t span = (bytes / page_bytes + 2) * page_bytes;
    if (bytes_in_use + footprint(bytes) > capacity() || next_offset + span > space_bytes) return CUDA_ERROR_OUT_OF_MEMORY;
    *address = space + next_offset;
    if (!rig::dry()) memset(reserve((void *)*address, bytes, PROT_READ | PROT_WRITE), 0xff, bytes), mark(*address, bytes, true);
    allocations[*address] = bytes;
    next_offset += span, bytes_in_use += footprint(bytes), rig::live++;
    return CUDA_SUCCESS;
}

CUresult cuMemFree(CUdeviceptr address) {
    RIG_ENTER();
    if (CUresult status = rig::outside_capture("cuMemFree")) return status;
    if (!allocations.count(address)) return refuse(CUDA_ERROR_INVALID_VALUE, "freeing what is not an allocation");
    size_t bytes = allocations.extract(address).mapped();
    reserve((void *)address, bytes, PROT_NONE);
    if (!rig::dry()) mark(address, bytes, false);
    bytes_in_use -= footprint(bytes), rig::live--;
    return CUDA_SUCCESS;
}

CUresult cuMemHostAlloc(void **memory, size_t bytes, unsigned) {
    RIG_ENTER();
    if (CUresult status = rig::outside_capture("cuMemHostAlloc")) return status;
    if (bytes == 0) return refuse(CUDA_ERROR_INVALID_VALUE, "an allocation of no bytes");
    *memory = memset(reserve(nullptr, bytes, PROT_READ | PROT_WRITE), 0xff, bytes);
    pinned[(uintptr_t)*memory] = bytes, rig::live++;
    return CUDA_SUCCESS;
}

CUresult cuMemFreeHost(void *memory) {
    RIG_ENTER();
    if (!pinned.count((uintptr_t)memory)) return refuse(CUDA_ERROR_INVALID_VALUE, "freeing what is not pinned");
    munmap(memory, pinned.extract((uintptr_t)memory).mapped());
    rig::live--;
    return CUDA_SUCCESS;
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void *from, size_t bytes, CUstream stream) {
    return copy(to, true, (uintptr_t)from, false, bytes, stream);
}

CUresult cuMemcpyDtoHAsync(void *to, CUdeviceptr from, size_t bytes, CUstream stream) {
    return copy((uintptr_t)to, false, from, true, bytes, stream);
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream) {
    return copy(to, true, from, true, bytes, stream);
}

CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char value, size_t bytes, CUstream stream) {
    RIG_ENTER();
    if (!rig::is_allocated(to, bytes)) return refuse(CUDA_ERROR_INVALID_VALUE, "a fill is outside its allocation");
    return rig::submit(stream, {[=] {
        if (rig::touch(to, bytes, true)) memset((void *)to, value, bytes);
    }});
}
