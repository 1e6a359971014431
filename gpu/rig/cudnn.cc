// A stand-in for cuDNN that replaces only the handle and execution. Every descriptor goes to the
// real library (RIG_CUDNN), which is told that it plans for an H100. So the validation, suggested
// engines, numerical notes and workspace sizes are the real ones.
#include <cudnn.h>
#include <dlfcn.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <random>

#include "convolution.h"
#include "rig.h"

using rig::refuse;
using Descriptor = cudnnBackendDescriptor_t;

struct cudnnContext {
    CUstream stream = nullptr;
};

namespace {

void *real_library() {
    static void *library = getenv("RIG_CUDNN") ? dlopen(getenv("RIG_CUDNN"), RTLD_LAZY) : nullptr;
    if (!library) exit(refuse(1, "RIG_CUDNN must be the path of the real libcudnn.so.9"));
    return library;
}

#define REAL(name) ((decltype(name) *)dlsym(real_library(), #name))

Descriptor h100() {
    static const char properties[] = R"({"deviceName": "NVIDIA H100 80GB HBM3", "deviceVer": 900, "driverVer": 13000,
        "multiProcessorCount": 132, "warpSize": 32, "maxCtasPerSM": 32, "maxThreadsPerSM": 2048, "maxThreadsPerBlock": 1024,
        "maxSharedMemoryPerBlock": 49152, "maxSharedMemoryPerBlockOptin": 232448, "reservedSharedMemoryPerBlock": 1024,
        "maxRegistersPerSM": 65536, "regsPerBlock": 65536, "maxBlockSize": [1024, 1024, 64],
        "maxGridSize": [2147483647, 65535, 65535], "totalGlobalMem": 85000000000, "l2CacheSize": 52428800,
        "smClockRateKHz": 1980000, "memClockRateKHz": 2619000, "supportCoopLaunch": 1, "pciDeviceId": 0,
        "isTccDriver": 0, "cudaDeviceId": 0})";
    static Descriptor device;
    if (device) return device;
    REAL(cudnnBackendCreateDescriptor)(CUDNN_BACKEND_DEVICEPROP_DESCRIPTOR, &device);
    REAL(cudnnBackendSetAttribute)(device, CUDNN_ATTR_DEVICEPROP_JSON_REPRESENTATION, CUDNN_TYPE_CHAR, sizeof properties, properties);
    if (REAL(cudnnBackendFinalize)(device)) exit(refuse(1, "this cuDNN cannot plan without a device"));
    return device;
}

// Record is what was set on a descriptor, each value widened to 64 bits.
struct Record {
    cudnnBackendDescriptorType_t kind;
    std::map<int, std::vector<int64_t>> values;
    bool finalized = false;
    int rank = 0; // of an engine configuration among the suggestions

    int64_t operator[](int name) const { return values.at(name).at(0); }
    const Record &child(int name) const;
};

std::map<Descriptor, Record> records;

const Record &Record::child(int name) const { return records.at((Descriptor)(*this)[name]); }

// notes returns the numerical notes of a configuration's engine, one bit each.
unsigned notes(Descriptor config) {
    Descriptor engine;
    int64_t count;
    cudnnBackendNumericalNote_t list[CUDNN_NUMERICAL_NOTE_TYPE_COUNT];
    REAL(cudnnBackendCreateDescriptor)(CUDNN_BACKEND_ENGINE_DESCRIPTOR, &engine);
    REAL(cudnnBackendGetAttribute)(config, CUDNN_ATTR_ENGINECFG_ENGINE, CUDNN_TYPE_BACKEND_DESCRIPTOR, 1, &count, &engine);
    REAL(cudnnBackendGetAttribute)(engine, CUDNN_ATTR_ENGINE_NUMERICAL_NOTE, CUDNN_TYPE_NUMERICAL_NOTE, std::size(list), &count, list);
    REAL(cudnnBackendDestroyDescriptor)(engine);
    unsigned bits = 0;
    while (count > 0) bits |= 1 << list[--count];
    return bits;
}

struct Names {
    cudnnBackendDescriptorType_t kind;
    int tensors[3], window, alpha, beta;
};

#define NAMES(kind, prefix, x, w, y)                                                                     \
    {CUDNN_BACKEND_OPERATION_CONVOLUTION_##kind##_DESCRIPTOR, {prefix##x, prefix##w, prefix##y}, prefix##CONV_DESC, \
     prefix##ALPHA, prefix##BETA}
const Names operations[] = { // by result
    NAMES(BACKWARD_DATA, CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_, DX, W, DY),
    NAMES(BACKWARD_FILTER, CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_, X, DW, DY),
    NAMES(FORWARD, CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_, X, W, Y)};

// Execution is one call's convolution, and its memory.
struct Execution {
    rig::Convolution convolution = {};
    rig::Operand operands[3], workspace;
    bool inexact; // the engine is not repeatable, or takes fp32 through TF32

    const char *bind_tensor(int operand, const Record &tensor, const Record &pack) {
        const auto &extents = tensor.values.at(CUDNN_ATTR_TENSOR_DIMENSIONS), &ids = pack.values.at(CUDNN_ATTR_VARIANT_PACK_UNIQUE_IDS);
        auto [n, c, h, w] = convolution.shapes[operand] = {extents[0], extents[1], extents[2], extents[3]};
        if (tensor.values.at(CUDNN_ATTR_TENSOR_STRIDES) != std::vector<int64_t>{h * w * c, 1, w * c, c}) return "only packed NHWC is modelled";
        auto id = std::find(ids.begin(), ids.end(), tensor[CUDNN_ATTR_TENSOR_UNIQUE_ID]);
        if (id == ids.end()) return "a tensor is missing from the variant pack";
        uintptr_t address = pack.values.at(CUDNN_ATTR_VARIANT_PACK_DATA_POINTERS).at(id - ids.begin());
        operands[operand] = {address, size_t(n * c * h * w), tensor[CUDNN_ATTR_TENSOR_DATA_TYPE] == CUDNN_DATA_BFLOAT16};
        if (address % tensor[CUDNN_ATTR_TENSOR_BYTE_ALIGNMENT]) return "a tensor is less aligned than its descriptor says";
        return rig::is_allocated(address, operands[operand].bytes()) ? nullptr : "a tensor is outside its allocation";
    }

    // bind returns what is wrong, if anything.
    const char *bind(const Record &operation, const Record &pack) {
        while (operations[convolution.result].kind != operation.kind) convolution.result++;
        const Names &names = operations[convolution.result];
        const Record &window = operation.child(names.window);
        if (window[CUDNN_ATTR_CONVOLUTION_CONV_MODE] != CUDNN_CROSS_CORRELATION || operation[names.beta] != 0 ||
            operation[names.alpha] != __builtin_bit_cast(int32_t, 1.0f) ||
            window.values.at(CUDNN_ATTR_CONVOLUTION_DILATIONS) != std::vector<int64_t>{1, 1}) {
            return "only plain cross-correlation is modelled";
        }
        std::copy_n(window.values.at(CUDNN_ATTR_CONVOLUTION_FILTER_STRIDES).begin(), 2, convolution.stride);
        std::copy_n(window.values.at(CUDNN_ATTR_CONVOLUTION_PRE_PADDINGS).begin(), 2, convolution.pad);
        for (int i = 0; i < 3; i++) {
            if (const char *wrong = bind_tensor(i, operation.child(names.tensors[i]), pack)) return wrong;
        }
        if (workspace.count > 0 && (workspace.address % 128 || !rig::is_allocated(workspace.address, workspace.bytes()))) {
            return "the workspace is misaligned or too small";
        }
        for (int i = 0; i < 3; i++) {
            bool overwritten = i != convolution.result && operands[i].overlaps(operands[convolution.result]);
            if (overwritten || operands[i].overlaps(workspace)) return "a convolution's operands overlap";
        }
        return nullptr;
    }

    void operator()() const {
        rig::Operands values;
        for (int i = 0; i < 3; i++) values[i] = i == convolution.result ? std::vector<float>(operands[i].count) : operands[i].read();
        // Timing repeats one problem many times, in either order of taps.
        static struct { rig::Convolution convolution; rig::Operands given; std::vector<float> result; } memo[2];
        auto &last = memo[convolution.backwards];
        if (last.convolution != convolution || last.given != values) {
            last.convolution = convolution, last.given = values;
            convolution.compute(values);
            last.result = values[convolution.result];
        }
        std::vector<float> result = last.result;
        static std::minstd_rand noise;
        if (inexact) for (float &value : result) value *= 1 + (noise() % 3) / 256.0f;
        workspace.scribble();
        operands[convolution.result].write(result.data());
    }
};

} // namespace

cudnnStatus_t cudnnGetProperty(libraryPropertyType property, int *value) { return REAL(cudnnGetProperty)(property, value); }
size_t cudnnGetCudartVersion() { return REAL(cudnnGetCudartVersion)(); }
const char *cudnnGetErrorString(cudnnStatus_t status) { return REAL(cudnnGetErrorString)(status); }
void cudnnGetLastErrorString(char *message, size_t size) { REAL(cudnnGetLastErrorString)(message, size); }

cudnnStatus_t cudnnCreate(cudnnHandle_t *handle) {
    rig::Call call;
    if (call.status || rig::outside_capture("cudnnCreate")) return CUDNN_STATUS_NOT_INITIALIZED;
    *handle = new cudnnContext, rig::live++;
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnDestroy(cudnnHandle_t handle) {
    rig::Call call;
    delete handle, rig::live--;
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnSetStream(cudnnHandle_t handle, cudaStream_t stream) {
    handle->stream = stream;
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnBackendCreateDescriptor(cudnnBackendDescriptorType_t kind, Descriptor *made) {
    rig::Call call;
    cudnnStatus_t status = REAL(cudnnBackendCreateDescriptor)(kind, made);
    if (!status) records[*made] = {kind, {}}, rig::live++;
    return status;
}

cudnnStatus_t cudnnBackendDestroyDescriptor(Descriptor descriptor) {
    rig::Call call;
    if (!records.erase(descriptor)) return refuse(CUDNN_STATUS_BAD_PARAM, "a descriptor is destroyed twice");
    rig::live--;
    return REAL(cudnnBackendDestroyDescriptor)(descriptor);
}

cudnnStatus_t cudnnBackendSetAttribute(Descriptor descriptor, cudnnBackendAttributeName_t name, cudnnBackendAttributeType_t type,
                                       int64_t count, const void *values) {
    rig::Call call;
    bool wide = type == CUDNN_TYPE_INT64 || type == CUDNN_TYPE_VOID_PTR || type == CUDNN_TYPE_BACKEND_DESCRIPTOR || type == CUDNN_TYPE_HANDLE;
    auto &kept = records.at(descriptor).values[name] = {};
    for (int64_t i = 0; i < count; i++) kept.push_back(wide ? ((int64_t *)values)[i] : ((int32_t *)values)[i]);
    return type == CUDNN_TYPE_HANDLE ? CUDNN_STATUS_SUCCESS : REAL(cudnnBackendSetAttribute)(descriptor, name, type, count, values);
}

cudnnStatus_t cudnnBackendFinalize(Descriptor descriptor) {
    rig::Call call;
    Record &record = records.at(descriptor);
    bool is_plan = record.kind == CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR;
    if (is_plan || record.kind == CUDNN_BACKEND_OPERATIONGRAPH_DESCRIPTOR) {
        if (call.status || rig::outside_capture("planning a convolution")) return CUDNN_STATUS_EXECUTION_FAILED;
        if (!record.values.count(is_plan ? CUDNN_ATTR_EXECUTION_PLAN_HANDLE : CUDNN_ATTR_OPERATIONGRAPH_HANDLE)) {
            return refuse(CUDNN_STATUS_BAD_PARAM, "a descriptor has no handle");
        }
    }
    if (is_plan || record.kind == CUDNN_BACKEND_ENGINEHEUR_DESCRIPTOR) {
        Descriptor device = h100();
        auto name = is_plan ? CUDNN_ATTR_EXECUTION_PLAN_DEVICEPROP : CUDNN_ATTR_ENGINEHEUR_DEVICEPROP;
        REAL(cudnnBackendSetAttribute)(descriptor, name, CUDNN_TYPE_BACKEND_DESCRIPTOR, 1, &device);
    }
    cudnnStatus_t status = REAL(cudnnBackendFinalize)(descriptor);
    record.finalized = status == CUDNN_STATUS_SUCCESS;
    return status;
}

cudnnStatus_t cudnnBackendGetAttribute(Descriptor descriptor, cudnnBackendAttributeName_t name, cudnnBackendAttributeType_t type,
                                       int64_t room, int64_t *count, void *values) {
    rig::Call call;
    cudnnStatus_t status = REAL(cudnnBackendGetAttribute)(descriptor, name, type, room, count, values);
    for (int i = 0; !status && name == CUDNN_ATTR_ENGINEHEUR_RESULTS && i < std::min(room, *count); i++) {
        Record &config = records.at(((Descriptor *)values)[i]);
        config.values = records.at(descriptor).values, config.rank = i;
    }
    return status;
}

cudnnStatus_t cudnnBackendExecute(cudnnHandle_t handle, Descriptor plan, Descriptor pack) try {
    rig::Call call;
    if (call.status) return CUDNN_STATUS_EXECUTION_FAILED;
    if (!records.at(plan).finalized || !records.at(pack).finalized) return refuse(CUDNN_STATUS_BAD_PARAM, "a descriptor is not finalised");
    int64_t workspace_bytes, count;
    REAL(cudnnBackendGetAttribute)(plan, CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE, CUDNN_TYPE_INT64, 1, &count, &workspace_bytes);
    Execution execution;
    execution.workspace = {(uintptr_t)records.at(pack)[CUDNN_ATTR_VARIANT_PACK_WORKSPACE], size_t(workspace_bytes / 2), true};
    const Record &config = records.at(plan).child(CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG);
    const Record &operation = config.child(CUDNN_ATTR_ENGINEHEUR_OPERATION_GRAPH).child(CUDNN_ATTR_OPERATIONGRAPH_OPS);
    if (const char *wrong = execution.bind(operation, records.at(pack))) return refuse(CUDNN_STATUS_BAD_PARAM, wrong);

    // Inexact engines are the fastest. RIG_TIMING says whether odd or even ranks come next.
    unsigned inexact = 1 << CUDNN_NUMERICAL_NOTE_NONDETERMINISTIC | !execution.operands[0].bf16 << CUDNN_NUMERICAL_NOTE_TENSOR_CORE;
    execution.inexact = notes((Descriptor)records.at(plan)[CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG]) & inexact;
    execution.convolution.backwards = config.rank % 2;
    double milliseconds = execution.inexact ? 1 : config.rank % 2 == rig::setting("RIG_TIMING", 0) ? 2 : 3;
    return rig::submit(handle->stream, {execution, milliseconds}) ? CUDNN_STATUS_EXECUTION_FAILED : CUDNN_STATUS_SUCCESS;
} catch (const std::out_of_range &) {
    return refuse(CUDNN_STATUS_BAD_PARAM, "a descriptor is destroyed or incomplete");
}
