// Modules and launches. Each thread of a block is a coroutine, so barriers are real, and the
// kernels are compiled to report every load and store here.
#include <dlfcn.h>
#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <map>

#include "module.h"
#include "rig.h"

using rig::refuse;

struct CUfunc_st {
    rig::Module module;
    rig::Kernel kernel;
};

struct CUmod_st {
    int file;
    void *library;
    std::map<std::string, CUfunc_st> functions;
};

// switch_stack(save, resume) parks the caller's stack in *save and continues the other.
extern "C" void switch_stack(void **save, void *resume);
asm(R"(
    .text
    .hidden switch_stack
    .globl switch_stack
switch_stack:
    push %rbx; push %rbp; push %r12; push %r13; push %r14; push %r15
    mov %rsp, (%rdi)
    mov %rsi, %rsp
    pop %r15; pop %r14; pop %r13; pop %r12; pop %rbp; pop %rbx
    pop %rax
    jmp *%rax
)");

namespace {

constexpr unsigned max_threads = 1024, max_parameters = 64, stack_bytes = 16 * 1024 + 64;

// Local is the memory besides its module's that a kernel may use.
struct Local {
    uint64_t slots[max_parameters];
    alignas(64) char stacks[max_threads + 4][stack_bytes]; // the first four are room for reporting a fault
} local;

struct Thread {
    void *stack;
    void *barrier; // where it waits, or null once it has returned
    unsigned offered[2]; // to a shuffle, in even and odd rounds
} threads[max_threads], *thread;

void *scheduler;
const CUfunc_st *function;
unsigned launches, rounds;

void park(void *barrier) {
    thread->barrier = barrier;
    switch_stack(&thread->stack, scheduler);
}

void thread_main() {
    function->kernel.run(local.slots);
    park(nullptr);
}

void *new_stack(unsigned index) {
    void **top = (void **)(local.stacks[index + 4] + stack_bytes);
    top[-2] = (void *)thread_main;
    return top - 8; // six saved registers, the entry, and alignment as after a call
}

// run_block alternates the order of threads, so that a missing barrier shows either way round.
void run_block(rig::Index size, bool backwards) {
    unsigned count = size.x * size.y * size.z;
    const rig::Module &module = function->module;
    std::fill(module.shared_begin, module.shared_end, 0xff);
    for (bool first = true; first || threads[0].barrier; first = false, rounds++) {
        for (unsigned turn = 0; turn < count; turn++) {
            unsigned index = backwards ? count - 1 - turn : turn;
            module.position->thread = {index % size.x, index / size.x % size.y, index / size.x / size.y};
            thread = &threads[index];
            switch_stack(&scheduler, first ? new_stack(index) : thread->stack);
            if (rig::faulted()) return;
        }
        if (std::any_of(threads, threads + count, [](Thread &t) { return !t.barrier != !threads[0].barrier; })) {
            return rig::fault(CUDA_ERROR_LAUNCH_FAILED, "only some threads of a block reach a barrier");
        }
    }
}

void run_grid(const CUfunc_st &launched, rig::Index grid, rig::Index size, const std::vector<uint64_t> &slots) {
    function = &launched;
    std::copy(slots.begin(), slots.end(), local.slots);
    rig::Position &position = *launched.module.position;
    position.grid_size = grid, position.block_size = size;
    uint64_t count = (uint64_t)grid.x * grid.y * grid.z, order = launches++;
    for (uint64_t turn = 0; turn < count && !rig::faulted(); turn++) {
        uint64_t index = order % 2 ? count - 1 - turn : turn;
        position.block = {unsigned(index % grid.x), unsigned(index / grid.x % grid.y), unsigned(index / grid.x / grid.y)};
        run_block(size, (order / 2 + turn) % 2);
    }
    if (rig::faulted()) refuse(0, std::string("in the kernel ") + launched.kernel.name);
    function = nullptr;
}

inline void check_access(void *address, size_t bytes, bool writes) {
    char *at = (char *)address;
    if (!function || size_t(at - (char *)&local) < sizeof local) return;
    if (at >= function->module.begin && at < function->module.end) return;
    if (!rig::touch((uintptr_t)address, bytes, writes)) park(nullptr);
}

} // namespace

void rig::barrier() { park(__builtin_return_address(0)); }

unsigned rig::shuffle(unsigned value, int lane) {
    unsigned parity = rounds % 2;
    thread->offered[parity] = value;
    park(__builtin_return_address(0));
    return threads[(thread - threads) / 32 * 32 + lane % 32].offered[parity];
}

// The hooks of GCC's -fsanitize=thread, alignment and bounds.
extern "C" {
#define HOOKS(bytes)                                                                     \
    void __tsan_read##bytes(void *address) { check_access(address, bytes, false); }      \
    void __tsan_write##bytes(void *address) { check_access(address, bytes, true); }
HOOKS(1) HOOKS(2) HOOKS(4) HOOKS(8) HOOKS(16)
void __tsan_read_range(void *address, size_t bytes) { check_access(address, bytes, false); }
void __tsan_write_range(void *address, size_t bytes) { check_access(address, bytes, true); }
void __tsan_init() {}

void __ubsan_handle_type_mismatch_v1_abort() {
    rig::fault(CUDA_ERROR_MISALIGNED_ADDRESS, "an access is misaligned");
    park(nullptr);
}

void __ubsan_handle_out_of_bounds_abort() {
    rig::fault(CUDA_ERROR_ILLEGAL_ADDRESS, "an index is outside a shared or local array");
    park(nullptr);
}
}

CUresult cuModuleLoadData(CUmodule *loaded, const void *image) {
    RIG_ENTER();
    const auto *header = (const rig::CubinHeader *)image;
    if (strncmp(header->magic, "rig", sizeof header->magic) != 0) return refuse(CUDA_ERROR_INVALID_IMAGE, "not the rig's machine code");
    if (header->capability != rig::setting("RIG_CAPABILITY", 90)) {
        return refuse(CUDA_ERROR_NO_BINARY_FOR_GPU, "machine code for another architecture");
    }
    int file = memfd_create("kernels", MFD_CLOEXEC);
    bool written = write(file, header + 1, header->bytes) == header->bytes;
    void *library = written ? dlopen(("/proc/self/fd/" + std::to_string(file)).c_str(), RTLD_NOW) : nullptr;
    if (!library) return refuse(CUDA_ERROR_INVALID_IMAGE, written ? dlerror() : "cannot store a module");
    rig::Module module = ((rig::Module(*)())dlsym(library, "rig_module"))();
    *loaded = new CUmod_st{file, library, {}}, rig::live++;
    for (const rig::Kernel *kernel = module.kernels; kernel->name; kernel++) (*loaded)->functions[kernel->name] = {module, *kernel};
    return CUDA_SUCCESS;
}

CUresult cuModuleUnload(CUmodule module) {
    RIG_ENTER();
    dlclose(module->library), close(module->file), rig::live--;
    delete module;
    return CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction *found, CUmodule module, const char *name) {
    RIG_ENTER();
    if (!module->functions.count(name)) return refuse(CUDA_ERROR_NOT_FOUND, std::string("no kernel is named ") + name);
    *found = &module->functions[name];
    return CUDA_SUCCESS;
}

// The arguments are taken to be as gorgonia.org/cu lays them out: 8-byte slots, listed in an
// array from malloc. That lets the rig see their number and sizes, which the real driver cannot.
CUresult cuLaunchKernel(CUfunction launched, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned x, unsigned y,
                        unsigned z, unsigned shared_bytes, CUstream stream, void **arguments, void **extra) {
    RIG_ENTER();
    const rig::Kernel &kernel = launched->kernel;
    if (!grid_x || !grid_y || !grid_z || grid_x > INT32_MAX || grid_y > 65535 || grid_z > 65535) {
        return refuse(CUDA_ERROR_INVALID_VALUE, "a grid is empty or too large");
    }
    if (!x || !y || !z || z > 64 || (uint64_t)x * y * z > (uint64_t)kernel.max_threads) {
        return refuse(CUDA_ERROR_INVALID_VALUE, "a block is empty or too large");
    }
    if (shared_bytes || extra) return refuse(CUDA_ERROR_INVALID_VALUE, "dynamic shared memory and packed arguments are not modelled");
    if (malloc_usable_size(arguments) / sizeof *arguments < (size_t)kernel.parameter_count) {
        return refuse(CUDA_ERROR_INVALID_VALUE, "a launch has too few arguments");
    }
    std::vector<uint64_t> slots;
    for (int i = 0; i < kernel.parameter_count; i++) {
        slots.push_back(*(uint64_t *)arguments[i]);
        if (kernel.parameter_bytes[i] < 8 && slots[i] >> 8 * kernel.parameter_bytes[i]) {
            return refuse(CUDA_ERROR_INVALID_VALUE, "an argument is wider than its parameter");
        }
    }
    return rig::submit(stream, {[=] { run_grid(*launched, {grid_x, grid_y, grid_z}, {x, y, z}, slots); }});
}
