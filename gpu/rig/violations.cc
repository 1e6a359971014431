// Shows that the rig is strict. Each case breaks one rule in a process of its own, and passes only
// if the rig refuses it for that reason. The first breaks none, and must be accepted.
#include <cublasLt.h>
#include <cuda.h>
#include <cudnn.h>
#include <nvrtc.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmath>
#include <cstring>
#include <functional>
#include <string>
#include <thread>
#include <vector>

namespace {

const char source[] = R"(
#define KERNEL extern "C" __global__ void
KERNEL poke(float *x, int i) { x[i] = 1; }
KERNEL peek(float *x, float *y, int i) { x[0] = y[i]; }
KERNEL wide(float *x, int i) { *(float4 *)(x + i) = make_float4(1, 2, 3, 4); }
KERNEL many(int a, int b, int c, int d, int e, int f) {}
KERNEL diverge() { if (threadIdx.x > 0) __syncthreads(); }
KERNEL reverse(float *x, int last, int waits) {
    __shared__ float held[4];
    held[threadIdx.x] = threadIdx.x;
    if (waits) __syncthreads();
    x[threadIdx.x] = held[last - threadIdx.x];
}
extern "C" __global__ __launch_bounds__(64) void bounded() {}
)";

CUcontext context;
CUmodule module;
CUstream stream, other;
CUdeviceptr x, y; // 25 floats each
float host[25];

std::string compile(const char *text, const char *architecture = "--gpu-architecture=sm_90") {
    nvrtcProgram program;
    size_t size;
    nvrtcCreateProgram(&program, text, "", 0, nullptr, nullptr);
    if (nvrtcCompileProgram(program, 1, &architecture)) {
        nvrtcGetProgramLogSize(program, &size);
        std::string log(size, 0);
        nvrtcGetProgramLog(program, log.data());
        fputs(log.c_str(), stderr);
        return "";
    }
    nvrtcGetCUBINSize(program, &size);
    std::string cubin(size, 0);
    nvrtcGetCUBIN(program, cubin.data());
    return cubin;
}

CUdeviceptr allocate(size_t bytes) {
    CUdeviceptr address;
    cuMemAlloc(&address, bytes);
    return address;
}

int launch(const char *name, std::vector<uint64_t> slots, unsigned threads = 1, unsigned rows = 1) {
    CUfunction function;
    if (cuModuleGetFunction(&function, module, name)) return 1;
    void **arguments = (void **)malloc(slots.size() * sizeof(void *));
    for (size_t i = 0; i < slots.size(); i++) arguments[i] = &slots[i];
    return cuLaunchKernel(function, 1, rows, 1, threads, 1, 1, 0, stream, arguments, nullptr);
}

int finish() { return cuStreamSynchronize(stream); }
int run(const char *name, std::vector<uint64_t> slots, unsigned threads = 1) { return launch(name, slots, threads) || finish(); }
int fetch() { return cuMemcpyDtoHAsync(host, x, sizeof host, stream) || finish(); }

// unless turns a wrong result into a refusal, for mistakes that a GPU too shows only that way.
int unless(bool right) { return !right && fputs("wrong result", stderr) >= 0; }

int captured(std::function<int()> enqueue) {
    CUgraph graph;
    CUgraphExec ready;
    cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_RELAXED);
    enqueue();
    return cuStreamEndCapture(stream, &graph) || cuGraphInstantiateWithFlags(&ready, graph, 0) || cuGraphLaunch(ready, stream) || finish();
}

int unordered() { return cuStreamUpdateCaptureDependencies(stream, nullptr, 0, CU_STREAM_SET_CAPTURE_DEPENDENCIES); }

int reversed(int waits) { return run("reverse", {x, 3, (uint64_t)waits}, 4) || fetch() || unless(host[0] == 3 && host[3] == 0); }

int uploaded_beside(bool waits) {
    float *pinned;
    CUevent arrived;
    cuMemHostAlloc((void **)&pinned, 4, 0), cuEventCreate(&arrived, 0);
    *pinned = 7;
    cuMemcpyHtoDAsync(x, pinned, 4, other), cuEventRecord(arrived, other);
    return (waits && cuStreamWaitEvent(stream, arrived, 0)) || fetch() || unless(host[0] == 7);
}

struct Product {
    int rows = 2, depth = 8, pitch = 2, batch = 1;
    CUdeviceptr result = x, workspace = allocate(1024);
    size_t workspace_bytes = 256;
    cudaDataType result_type = CUDA_R_32F;

    cublasLtMatrixLayout_t layout(cudaDataType type, int height, int width, int leading) {
        cublasLtMatrixLayout_t made;
        cublasLtMatrixLayoutCreate(&made, type, height, width, leading);
        cublasLtMatrixLayoutSetAttribute(made, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, &batch, sizeof batch);
        return made;
    }

    int run() {
        cublasLtHandle_t handle;
        cublasLtMatmulDesc_t matmul;
        cublasLtMatmulPreference_t preference;
        cublasLtMatmulHeuristicResult_t best;
        int count, scheme = CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE;
        uint64_t room = 256;
        float one = 1, zero = 0;
        cublasLtCreate(&handle), cublasLtMatmulDescCreate(&matmul, CUBLAS_COMPUTE_32F, CUDA_R_32F), cublasLtMatmulPreferenceCreate(&preference);
        cublasLtMatmulPreferenceSetAttribute(preference, CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK, &scheme, sizeof scheme);
        cublasLtMatmulPreferenceSetAttribute(preference, CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, &room, sizeof room);
        auto a = layout(CUDA_R_32F, rows, depth, pitch), b = layout(CUDA_R_32F, depth, 2, depth), d = layout(result_type, rows, 2, rows);
        int status = cublasLtMatmulAlgoGetHeuristic(handle, matmul, a, b, d, d, preference, 1, &best, &count);
        return status || captured([&] {
            return status = cublasLtMatmul(handle, matmul, &one, (void *)y, a, (void *)y, b, &zero, (void *)result, d, (void *)result, d,
                                           &best.algo, (void *)workspace, workspace_bytes, stream);
        }) || status;
    }
};

// Descriptor is one of cuDNN's, and remembers whether any call on any of them failed.
struct Descriptor {
    static inline int failed;
    cudnnBackendDescriptor_t handle;

    Descriptor(cudnnBackendDescriptorType_t kind) { cudnnBackendCreateDescriptor(kind, &handle); }
    template <class T> Descriptor &set(cudnnBackendAttributeName_t name, cudnnBackendAttributeType_t type, std::vector<T> values) {
        return check(cudnnBackendSetAttribute(handle, name, type, values.size(), values.data()));
    }
    Descriptor &set(cudnnBackendAttributeName_t name, std::vector<int64_t> values) { return set(name, CUDNN_TYPE_INT64, values); }
    Descriptor &link(cudnnBackendAttributeName_t name, Descriptor to) { return set<void *>(name, CUDNN_TYPE_BACKEND_DESCRIPTOR, {to.handle}); }
    Descriptor &done() { return check(cudnnBackendFinalize(handle)); }
    Descriptor &check(cudnnStatus_t status) {
        if (status && !failed++) fprintf(stderr, "%s\n", cudnnGetErrorString(status));
        return *this;
    }
};

// Convolution is 3 × 3 from 6 × 6 × 8 to side × side × 8, by cuDNN's first fallback, which needs a workspace.
struct Convolution {
    int64_t side = 4;
    CUdeviceptr input = allocate(1152), weights = allocate(2304), result = allocate(512), workspace = allocate(1 << 20);
    bool destroys_plan = false;

    static Descriptor tensor(int64_t id, int64_t n, int64_t side) {
        return Descriptor(CUDNN_BACKEND_TENSOR_DESCRIPTOR).set<int>(CUDNN_ATTR_TENSOR_DATA_TYPE, CUDNN_TYPE_DATA_TYPE, {CUDNN_DATA_FLOAT})
            .set(CUDNN_ATTR_TENSOR_DIMENSIONS, {n, 8, side, side}).set(CUDNN_ATTR_TENSOR_STRIDES, {side * side * 8, 1, side * 8, 8})
            .set(CUDNN_ATTR_TENSOR_UNIQUE_ID, {id}).set(CUDNN_ATTR_TENSOR_BYTE_ALIGNMENT, {16}).done();
    }

    Descriptor operation() {
        Descriptor window(CUDNN_BACKEND_CONVOLUTION_DESCRIPTOR);
        window.set<int>(CUDNN_ATTR_CONVOLUTION_COMP_TYPE, CUDNN_TYPE_DATA_TYPE, {CUDNN_DATA_FLOAT})
            .set<int>(CUDNN_ATTR_CONVOLUTION_CONV_MODE, CUDNN_TYPE_CONVOLUTION_MODE, {CUDNN_CROSS_CORRELATION})
            .set(CUDNN_ATTR_CONVOLUTION_SPATIAL_DIMS, {2}).set(CUDNN_ATTR_CONVOLUTION_PRE_PADDINGS, {0, 0})
            .set(CUDNN_ATTR_CONVOLUTION_POST_PADDINGS, {0, 0}).set(CUDNN_ATTR_CONVOLUTION_DILATIONS, {1, 1})
            .set(CUDNN_ATTR_CONVOLUTION_FILTER_STRIDES, {1, 1}).done();
        return Descriptor(CUDNN_BACKEND_OPERATION_CONVOLUTION_FORWARD_DESCRIPTOR)
            .link(CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_X, tensor(1, 1, 6)).link(CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_W, tensor(2, 8, 3))
            .link(CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_Y, tensor(3, 1, side)).link(CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_CONV_DESC, window)
            .set<float>(CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_ALPHA, CUDNN_TYPE_FLOAT, {1})
            .set<float>(CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_BETA, CUDNN_TYPE_FLOAT, {0}).done();
    }

    int run() {
        cudnnHandle_t handle;
        cudnnCreate(&handle), cudnnSetStream(handle, stream);
        Descriptor graph(CUDNN_BACKEND_OPERATIONGRAPH_DESCRIPTOR), heuristics(CUDNN_BACKEND_ENGINEHEUR_DESCRIPTOR);
        Descriptor config(CUDNN_BACKEND_ENGINECFG_DESCRIPTOR), plan(CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR);
        graph.link(CUDNN_ATTR_OPERATIONGRAPH_OPS, operation()).set<void *>(CUDNN_ATTR_OPERATIONGRAPH_HANDLE, CUDNN_TYPE_HANDLE, {handle}).done();
        if (Descriptor::failed) return 1;
        heuristics.link(CUDNN_ATTR_ENGINEHEUR_OPERATION_GRAPH, graph)
            .set<int>(CUDNN_ATTR_ENGINEHEUR_MODE, CUDNN_TYPE_HEUR_MODE, {CUDNN_HEUR_MODE_FALLBACK}).done();
        int64_t count;
        cudnnBackendGetAttribute(heuristics.handle, CUDNN_ATTR_ENGINEHEUR_RESULTS, CUDNN_TYPE_BACKEND_DESCRIPTOR, 1, &count, &config.handle);
        plan.link(CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG, config).set<void *>(CUDNN_ATTR_EXECUTION_PLAN_HANDLE, CUDNN_TYPE_HANDLE, {handle}).done();
        Descriptor pack(CUDNN_BACKEND_VARIANT_PACK_DESCRIPTOR);
        pack.set<CUdeviceptr>(CUDNN_ATTR_VARIANT_PACK_DATA_POINTERS, CUDNN_TYPE_VOID_PTR, {input, weights, result})
            .set(CUDNN_ATTR_VARIANT_PACK_UNIQUE_IDS, {1, 2, 3}).set<CUdeviceptr>(CUDNN_ATTR_VARIANT_PACK_WORKSPACE, CUDNN_TYPE_VOID_PTR, {workspace}).done();
        if (destroys_plan) cudnnBackendDestroyDescriptor(plan.handle);
        return Descriptor::failed || cudnnBackendExecute(handle, plan.handle, pack.handle) || finish();
    }
};

struct Case {
    const char *name, *reason;
    std::function<int()> commit;
};

#define CASE(name, reason, ...) {name, reason, []() -> int { return __VA_ARGS__; }}

const Case cases[] = {
    CASE("nothing wrong", nullptr,
         run("poke", {x, 24}) || run("wide", {x, 4}) || run("bounded", {}, 64) || reversed(1) || uploaded_beside(true) ||
         captured([] { return launch("poke", {y, 0}) || launch("peek", {x, y, 0}); }) || Product().run() || Convolution().run()),

    CASE("write one past the end", "outside its allocation", run("poke", {x, 25})),
    CASE("read before the start", "outside its allocation", run("peek", {x, y, uint32_t(-1)})),
    CASE("use after free", "outside its allocation", cuMemFree(x) || run("poke", {x, 0})),
    CASE("free under queued work", "outside its allocation", launch("poke", {x, 0}) || cuMemFree(x) || finish()),
    CASE("host pointer in a kernel", "outside device memory", run("poke", {(uint64_t)host, 0})),
    CASE("misaligned vector", "misaligned", run("wide", {x, 1})),
    CASE("index past shared memory", "shared or local array", run("reverse", {x, 4, 1}, 4)),
    CASE("missing barrier", "wrong result", reversed(0)),
    CASE("divergent barrier", "only some threads", run("diverge", {}, 2)),
    CASE("memory never written", "wrong result", fetch() || unless(!std::isnan(host[0]))),
    CASE("going on after a fault", "outside its allocation", (run("poke", {x, 25}), run("poke", {x, 0}))),
    CASE("copy past the end", "a copy is outside", cuMemcpyHtoDAsync(x + 4, host, sizeof host, stream)),
    CASE("double free", "not an allocation", cuMemFree(x) || cuMemFree(x)),
    CASE("empty allocation", "no bytes", cuMemAlloc(&x, 0)),
    CASE("leak", "leaked", cuStreamDestroy(other) || cuStreamDestroy(stream)),
    CASE("thread without a context", "no context", [] { int status; std::thread([&] { status = finish(); }).join(); return status; }()),
    CASE("upload not waited for", "wrong result", uploaded_beside(false)),

    CASE("1025 threads", "a block is", launch("poke", {x, 0}, 1025)),
    CASE("past the launch bound", "a block is", launch("bounded", {}, 65)),
    CASE("65536 rows of blocks", "a grid is", launch("poke", {x, 0}, 1, 65536)),
    CASE("empty grid", "a grid is", launch("poke", {x, 0}, 1, 0)),
    CASE("too few arguments", "too few", launch("many", {1, 2, 3})),
    CASE("pointer for an int", "wider than", launch("poke", {x, y})),
    CASE("16-byte argument", "at most 8 bytes", compile("extern \"C\" __global__ void k(float4 v) {}").empty()),
    CASE("code for another GPU", "another architecture", cuModuleLoadData(&module, compile("", "--gpu-architecture=sm_80").data())),

    CASE("allocation in a capture", "cuMemAlloc is forbidden", captured([] { return allocate(4); })),
    CASE("free in a capture", "cuMemFree is forbidden", captured([] { return cuMemFree(y); })),
    CASE("wait in a capture", "cuStreamSynchronize is forbidden", captured(finish)),
    CASE("pageable copy in a capture", "pageable memory is forbidden", captured([] { return cuMemcpyHtoDAsync(x, host, 4, stream); })),
    CASE("read unordered with a write", "race", captured([] { return launch("poke", {y, 0}) || unordered() || launch("peek", {x, y, 0}); })),
    CASE("write unordered with a read", "race", captured([] { return launch("peek", {x, y, 0}) || unordered() || launch("poke", {y, 0}); })),

    CASE("short leading dimension", "leading dimension", Product{.pitch = 1}.run()),
    CASE("matrix past its allocation", "a matrix is outside", Product{.depth = 16}.run()),
    CASE("product in place", "overlap", Product{.result = y}.run()),
    CASE("fp32 product into bf16", "these types", Product{.result_type = CUDA_R_16BF}.run()),
    CASE("misaligned cuBLAS workspace", "not aligned", Product{.workspace = allocate(1024) + 16}.run()),
    CASE("short cuBLAS workspace", "too small", Product{.workspace_bytes = 4}.run()),
    CASE("misaligned matrix", "less aligned", Product{.result = x + 16}.run()),
    CASE("batch without a stride", "batch overlap", Product{.batch = 2}.run()),

    CASE("wrong output size, by the real cuDNN", "CUDNN_STATUS_BAD_PARAM", Convolution{.side = 5}.run()),
    CASE("short tensor", "a tensor is outside", Convolution{.result = allocate(508)}.run()),
    CASE("misaligned tensor", "less aligned", Convolution{.result = allocate(1024) + 4}.run()),
    CASE("short cuDNN workspace", "too small", Convolution{.workspace = allocate(4)}.run()),
    CASE("convolution in place", "overlap", Convolution{.input = x = allocate(1152), .result = x}.run()),
    CASE("destroyed plan", "destroyed", Convolution{.destroys_plan = true}.run()),
};

bool passes(const Case &c) {
    FILE *messages = tmpfile();
    if (fork() == 0) {
        dup2(fileno(messages), STDERR_FILENO);
        _exit(c.commit() ? 1 : 0);
    }
    int status;
    wait(&status);
    char said[8192] = "";
    bool read = pread(fileno(messages), said, sizeof said - 1, 0) >= 0;
    fclose(messages);
    bool passed = read && WIFEXITED(status) && (c.reason ? WEXITSTATUS(status) == 1 && strstr(said, c.reason) : status == 0);
    if (!passed) fprintf(stderr, "FAIL %s: status %d, and the rig said: %s\n", c.name, status, said);
    return passed;
}

} // namespace

int main() {
    if (cuInit(0) || cuDevicePrimaryCtxRetain(&context, 0) || cuCtxSetCurrent(context) || cuStreamCreate(&stream, 0) ||
        cuStreamCreate(&other, 0) || cuModuleLoadData(&module, compile(source).data())) {
        return 1;
    }
    x = allocate(sizeof host), y = allocate(sizeof host);
    int failures = 0;
    for (const Case &c : cases) failures += !passes(c);
    printf("%s\tthe rig refuses %zu kinds of misuse\n", failures ? "FAIL" : "ok", std::size(cases) - 1);
    return failures > 0;
}
