// A stand-in for cuBLAS's general matrix product.
#include <cublas_v2.h>

#include "rig.h"

using rig::refuse;

struct cublasContext {
    CUstream stream = nullptr;
    cublasMath_t math = CUBLAS_DEFAULT_MATH;
    rig::Operand workspace = {};
};

namespace {

// Matrix is stored column-major, and stands for its transpose if it says so.
struct Matrix {
    uintptr_t address;
    cudaDataType type;
    size_t rows, columns, pitch; // as stored
    bool transposed;

    Matrix(const void *address, cudaDataType type, int rows, int columns, int pitch, cublasOperation_t operation)
        : address((uintptr_t)address), type(type), rows(operation ? columns : rows), columns(operation ? rows : columns),
          pitch(pitch), transposed(operation != CUBLAS_OP_N) {}

    rig::Operand span(size_t start, size_t count) const {
        return {address + rig::Operand{0, start, type == CUDA_R_16BF}.bytes(), count, type == CUDA_R_16BF};
    }
    rig::Operand all() const { return span(0, (columns - 1) * pitch + rows); }

    // dense returns the matrix that it stands for, column-major without gaps.
    std::vector<float> dense() const {
        std::vector<float> stored = all().read(), values(rows * columns);
        for (size_t j = 0; j < columns; j++) {
            for (size_t i = 0; i < rows; i++) values[transposed ? i * columns + j : j * rows + i] = stored[j * pitch + i];
        }
        return values;
    }
};

void multiply(const Matrix &a, const Matrix &b, const Matrix &c, size_t depth) {
    std::vector<float> left = a.dense(), right = b.dense();
    for (size_t j = 0; j < c.columns; j++) {
        std::vector<float> column(c.rows);
        for (size_t l = 0; l < depth; l++) {
            float factor = right[j * depth + l];
            for (size_t i = 0; i < c.rows; i++) column[i] += left[l * c.rows + i] * factor;
        }
        c.span(j * c.pitch, c.rows).write(column.data());
    }
}

cublasStatus_t invalid(const char *why) { return refuse(CUBLAS_STATUS_INVALID_VALUE, why); }

} // namespace

cublasStatus_t cublasGetProperty(libraryPropertyType property, int *value) {
    *value = property == MAJOR_VERSION ? RIG_CUDA_MAJOR : 0;
    return CUBLAS_STATUS_SUCCESS;
}

const char *cublasGetStatusString(cublasStatus_t) { return "refused by the test rig"; }

cublasStatus_t cublasCreate(cublasHandle_t *handle) {
    rig::Call call;
    if (call.status || rig::outside_capture("cublasCreate")) return CUBLAS_STATUS_NOT_INITIALIZED;
    *handle = new cublasContext, rig::live++;
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasDestroy(cublasHandle_t handle) {
    rig::Call call;
    delete handle, rig::live--;
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t stream) {
    handle->stream = stream, handle->workspace = {};
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetMathMode(cublasHandle_t handle, cublasMath_t math) {
    handle->math = math;
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetWorkspace(cublasHandle_t handle, void *memory, size_t bytes) {
    if ((uintptr_t)memory % 256) return invalid("a cuBLAS workspace is not aligned to 256 bytes");
    handle->workspace = {(uintptr_t)memory, bytes / sizeof(float), false};
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasGemmEx(cublasHandle_t handle, cublasOperation_t a_operation, cublasOperation_t b_operation, int m, int n,
                            int k, const void *alpha, const void *a_address, cudaDataType a_type, int a_pitch,
                            const void *b_address, cudaDataType b_type, int b_pitch, const void *beta, void *c_address,
                            cudaDataType c_type, int c_pitch, cublasComputeType_t compute, cublasGemmAlgo_t) {
    rig::Call call;
    if (call.status) return CUBLAS_STATUS_EXECUTION_FAILED;
    if (m < 1 || n < 1 || k < 1) return invalid("a product is empty");
    if (a_type != b_type || (a_type != CUDA_R_32F && a_type != CUDA_R_16BF) || (c_type != a_type && c_type != CUDA_R_32F)) {
        return refuse(CUBLAS_STATUS_NOT_SUPPORTED, "cuBLAS has no product of these types");
    }
    if (compute != CUBLAS_COMPUTE_32F || handle->math != CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION ||
        *(float *)alpha != 1 || *(float *)beta != 0) {
        return refuse(CUBLAS_STATUS_NOT_SUPPORTED, "only plain products, summed in full fp32, are modelled");
    }
    Matrix a(a_address, a_type, m, k, a_pitch, a_operation), b(b_address, b_type, k, n, b_pitch, b_operation);
    Matrix c(c_address, c_type, m, n, c_pitch, CUBLAS_OP_N);
    rig::Operand workspace = handle->workspace;
    for (const Matrix *matrix : {&a, &b, &c}) {
        rig::Operand all = matrix->all();
        if (matrix->pitch < matrix->rows) return invalid("a leading dimension is too small");
        if (!rig::is_allocated(all.address, all.bytes())) return invalid("a matrix is outside its allocation");
        if (all.overlaps(workspace) || (matrix != &c && all.overlaps(c.all()))) return invalid("a product's operands overlap");
    }
    if (workspace.count == 0 && rig::is_capturing(handle->stream)) return invalid("a captured product needs its own workspace");
    CUresult status = rig::submit(handle->stream, {[=] { workspace.scribble(), multiply(a, b, c, k); }});
    return status ? CUBLAS_STATUS_EXECUTION_FAILED : CUBLAS_STATUS_SUCCESS;
}
