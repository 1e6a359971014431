// A stand-in for cuBLASLt's handle, heuristic and product. It links to the real library, which
// makes and checks every descriptor.
#include <cublasLt.h>

#include <algorithm>

#include "rig.h"

using rig::refuse;

namespace {

template <class T, class Get, class Descriptor, class Name> T attribute(Get get, Descriptor descriptor, Name name) {
    T value = {};
    size_t written;
    if (get(descriptor, name, &value, sizeof value, &written)) exit(refuse(1, "a cuBLAS attribute cannot be read"));
    return value;
}

#define LAYOUT(T, name) attribute<T>(cublasLtMatrixLayoutGetAttribute, layout, CUBLASLT_MATRIX_LAYOUT_##name)
#define MATMUL(T, name) attribute<T>(cublasLtMatmulDescGetAttribute, matmul, CUBLASLT_MATMUL_DESC_##name)
#define PREFERENCE(T, name) attribute<T>(cublasLtMatmulPreferenceGetAttribute, preference, CUBLASLT_MATMUL_PREF_##name)

// Matrices is a batch, stored column-major. Each stands for its transpose if it says so.
struct Matrices {
    uintptr_t address;
    uint32_t type;
    size_t rows, columns, pitch, count, stride; // as stored
    bool transposed;

    Matrices(const void *address, cublasLtMatrixLayout_t layout, bool transposed = false)
        : address((uintptr_t)address), type(LAYOUT(uint32_t, TYPE)), rows(LAYOUT(uint64_t, ROWS)), columns(LAYOUT(uint64_t, COLS)),
          pitch(LAYOUT(int64_t, LD)), count(LAYOUT(int32_t, BATCH_COUNT)), stride(LAYOUT(int64_t, STRIDED_BATCH_OFFSET)),
          transposed(transposed) {}

    size_t height() const { return transposed ? columns : rows; }
    size_t width() const { return transposed ? rows : columns; }
    rig::Operand span(size_t start, size_t length) const {
        return {address + rig::Operand{0, start, type == CUDA_R_16BF}.bytes(), length, type == CUDA_R_16BF};
    }
    rig::Operand column(size_t matrix, size_t j) const { return span(matrix * stride + j * pitch, rows); }
    rig::Operand all() const { return span(0, (count - 1) * stride + (columns - 1) * pitch + rows); }
    bool overlaps_itself() const {
        return count > 1 && stride < (columns - 1) * pitch + rows && (stride < rows || (count - 1) * stride + rows > pitch);
    }

    // dense returns what one of them stands for, column-major without gaps.
    std::vector<float> dense(size_t matrix) const {
        std::vector<float> values(rows * columns);
        for (size_t j = 0; j < columns; j++) {
            std::vector<float> stored = column(matrix, j).read();
            for (size_t i = 0; i < rows; i++) values[transposed ? i * columns + j : j * rows + i] = stored[i];
        }
        return values;
    }
};

// Promise is what an algorithm was chosen for.
struct Promise {
    uint64_t rows, columns, depth, workspace_bytes;
    uint32_t alignments[4];
};
static_assert(sizeof(Promise) <= sizeof(cublasLtMatmulAlgo_t));

// Product is d = alpha a b + beta c + bias.
struct Product {
    Matrices a, b, c, d;
    float alpha = 1, beta = 0;
    rig::Operand bias = {}, workspace = {};

    const char *wrong_description() const {
        if (a.type != b.type || c.type != d.type || (a.type != CUDA_R_32F && a.type != CUDA_R_16BF) || (d.type != a.type && d.type != CUDA_R_32F)) {
            return "cuBLAS has no product of these types";
        }
        if (a.height() != d.rows || b.width() != d.columns || a.width() != b.height() || c.rows != d.rows || c.columns != d.columns) {
            return "a product's sizes do not match";
        }
        for (const Matrices *m : {&a, &b, &c, &d}) {
            if (m->rows < 1 || m->columns < 1 || m->count != d.count) return "a product is empty, or its batches differ";
            if (m->pitch < m->rows) return "a leading dimension is too small";
        }
        return d.overlaps_itself() ? "the results of a batch overlap" : nullptr;
    }

    const char *wrong_memory(const Promise &promise) const {
        if (promise.rows != d.rows || promise.columns != d.columns || promise.depth != a.width()) return "the algorithm is another product's";
        if (workspace.address % 256) return "a cuBLAS workspace is not aligned to 256 bytes";
        if (workspace.bytes() < promise.workspace_bytes || (workspace.count && !rig::is_allocated(workspace.address, workspace.bytes()))) {
            return "a cuBLAS workspace is too small";
        }
        if (bias.count && (bias.address % 256 || !rig::is_allocated(bias.address, bias.bytes()))) return "a bias is misaligned or too short";
        const uint32_t *alignment = promise.alignments;
        for (const Matrices *m : {&a, &b, &c, &d}) {
            bool is_result = m == &d || (m == &c && c.address == d.address);
            if (m->address % *alignment++) return "a matrix is less aligned than its algorithm expects";
            if (!rig::is_allocated(m->address, m->all().bytes())) return "a matrix is outside its allocation";
            if (m->all().overlaps(workspace) || (!is_result && m->all().overlaps(d.all()))) return "a product's operands overlap";
        }
        return nullptr;
    }

    void multiply(size_t matrix, const std::vector<float> &shifts) const {
        std::vector<float> left = a.dense(matrix), right = b.dense(matrix), column(d.rows);
        size_t depth = a.width(), rows = d.rows;
        for (size_t j = 0; j < d.columns; j++) {
            column = beta ? c.column(matrix, j).read() : std::vector<float>(rows);
            for (size_t i = 0; i < rows; i++) column[i] = beta * column[i] + shifts[i];
            for (size_t l = 0; l < depth; l++) {
                float factor = alpha * right[j * depth + l];
                for (size_t i = 0; i < rows; i++) column[i] += left[l * rows + i] * factor;
            }
            d.column(matrix, j).write(column.data());
        }
    }

    void operator()() const {
        workspace.scribble();
        for (size_t matrix = 0; matrix < d.count; matrix++) multiply(matrix, bias.count ? bias.read() : std::vector<float>(d.rows));
    }
};

cublasStatus_t invalid(const char *why) { return refuse(CUBLAS_STATUS_INVALID_VALUE, why); }

} // namespace

cublasStatus_t cublasLtCreate(cublasLtHandle_t *handle) {
    rig::Call call;
    if (call.status || rig::outside_capture("cublasLtCreate")) return CUBLAS_STATUS_NOT_INITIALIZED;
    *handle = (cublasLtHandle_t) new char, rig::live++;
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtDestroy(cublasLtHandle_t handle) {
    rig::Call call;
    delete (char *)handle, rig::live--;
    return CUBLAS_STATUS_SUCCESS;
}

// A sum that is longer than the result is wide is taken to be split in four, in the workspace.
cublasStatus_t cublasLtMatmulAlgoGetHeuristic(cublasLtHandle_t, cublasLtMatmulDesc_t matmul, cublasLtMatrixLayout_t a,
                                              cublasLtMatrixLayout_t b, cublasLtMatrixLayout_t c, cublasLtMatrixLayout_t d,
                                              cublasLtMatmulPreference_t preference, int, cublasLtMatmulHeuristicResult_t results[],
                                              int *count) {
    rig::Call call;
    if (call.status) return CUBLAS_STATUS_EXECUTION_FAILED;
    Product p = {{0, a, MATMUL(int32_t, TRANSA) != 0}, {0, b, MATMUL(int32_t, TRANSB) != 0}, {0, c}, {0, d}};
    if (const char *wrong = p.wrong_description()) return invalid(wrong);
    if (MATMUL(int32_t, COMPUTE_TYPE) != CUBLAS_COMPUTE_32F ||
        PREFERENCE(uint32_t, REDUCTION_SCHEME_MASK) != CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE) {
        return refuse(CUBLAS_STATUS_NOT_SUPPORTED, "only products that are summed in full fp32 are modelled");
    }
    uint64_t split_bytes = p.a.width() > std::max(p.d.rows, p.d.columns) ? 4 * sizeof(float) * p.d.rows * p.d.columns * p.d.count : 0;
    results[0] = {.workspaceSize = std::min(split_bytes, PREFERENCE(uint64_t, MAX_WORKSPACE_BYTES))}, *count = 1;
    new (&results[0].algo) Promise{p.d.rows, p.d.columns, p.a.width(), results[0].workspaceSize,
                                   {PREFERENCE(uint32_t, MIN_ALIGNMENT_A_BYTES), PREFERENCE(uint32_t, MIN_ALIGNMENT_B_BYTES),
                                    PREFERENCE(uint32_t, MIN_ALIGNMENT_C_BYTES), PREFERENCE(uint32_t, MIN_ALIGNMENT_D_BYTES)}};
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatmul(cublasLtHandle_t, cublasLtMatmulDesc_t matmul, const void *alpha, const void *a,
                              cublasLtMatrixLayout_t a_layout, const void *b, cublasLtMatrixLayout_t b_layout, const void *beta,
                              const void *c, cublasLtMatrixLayout_t c_layout, void *d, cublasLtMatrixLayout_t d_layout,
                              const cublasLtMatmulAlgo_t *algorithm, void *workspace, size_t workspace_bytes, cudaStream_t stream) {
    rig::Call call;
    if (call.status) return CUBLAS_STATUS_EXECUTION_FAILED;
    Product p = {{a, a_layout, MATMUL(int32_t, TRANSA) != 0}, {b, b_layout, MATMUL(int32_t, TRANSB) != 0}, {c, c_layout}, {d, d_layout},
                 *(float *)alpha, *(float *)beta};
    p.workspace = {(uintptr_t)workspace, workspace_bytes / sizeof(float), false};
    if (uint32_t epilogue = MATMUL(uint32_t, EPILOGUE); epilogue == CUBLASLT_EPILOGUE_BIAS) {
        p.bias = {MATMUL(uintptr_t, BIAS_POINTER), p.d.rows, p.d.type == CUDA_R_16BF};
    } else if (epilogue != CUBLASLT_EPILOGUE_DEFAULT) {
        return refuse(CUBLAS_STATUS_NOT_SUPPORTED, "an epilogue that the rig does not model");
    }
    if (const char *wrong = p.wrong_description()) return invalid(wrong);
    if (const char *wrong = p.wrong_memory(*(const Promise *)algorithm)) return invalid(wrong);
    return rig::submit(stream, {p}) ? CUBLAS_STATUS_EXECUTION_FAILED : CUBLAS_STATUS_SUCCESS;
}
