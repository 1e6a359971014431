//go:build gpu

//nolint:gocritic // it takes the 0 == 0 in what cgo generates for a mistake
package nvidia

/*
#include <stdint.h>
#include <cublas_v2.h>
#include "bind.h"

BIND(cublasStatus_t, cublasGetProperty, (libraryPropertyType property, int *value), (property, value))
BIND(const char *, cublasGetStatusString, (cublasStatus_t status), (status))
BIND(cublasStatus_t, cublasCreate_v2, (cublasHandle_t *handle), (handle))
BIND(cublasStatus_t, cublasDestroy_v2, (cublasHandle_t handle), (handle))
BIND(cublasStatus_t, cublasSetStream_v2, (cublasHandle_t handle, void *stream), (handle, stream))
BIND(cublasStatus_t, cublasSetMathMode, (cublasHandle_t handle, cublasMath_t mode), (handle, mode))
BIND(cublasStatus_t, cublasSetWorkspace_v2, (cublasHandle_t handle, uintptr_t memory, size_t bytes), (handle, (void *)memory, bytes))
BIND(cublasStatus_t, cublasGemmEx,
	(cublasHandle_t handle, cublasOperation_t ta, cublasOperation_t tb, int m, int n, int k,
		uintptr_t a, cudaDataType at, int lda, uintptr_t b, cudaDataType bt, int ldb, uintptr_t c, cudaDataType ct, int ldc),
	(handle, ta, tb, m, n, k, &(float){1}, (void *)a, at, lda, (void *)b, bt, ldb, &(float){0}, (void *)c, ct, ldc,
		CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT))
*/
import "C"

import (
	"cmp"
	"fmt"
	"unsafe"

	"gorgonia.org/cu"
)

func openCuBLAS(files []string) (Library, error) {
	library, err := openFirst("cuBLAS", files)
	if err == nil {
		library.Version = versionOf(func(property C.libraryPropertyType, value *C.int) {
			C.call_cublasGetProperty(library.handle, property, value)
		})
	}
	return library, err
}

// versionOf joins the three numbers that a library's GetProperty gives.
func versionOf(get func(C.libraryPropertyType, *C.int)) string {
	var parts [3]C.int
	for i, property := range []C.libraryPropertyType{C.MAJOR_VERSION, C.MINOR_VERSION, C.PATCH_LEVEL} {
		get(property, &parts[i])
	}
	return fmt.Sprintf("%d.%d.%d", parts[0], parts[1], parts[2])
}

// BLAS multiplies matrices on one stream, summing in fp32 and never through TF32.
type BLAS struct {
	library unsafe.Pointer
	handle  C.cublasHandle_t
}

// NewBLAS starts cuBLAS on the current device.
func NewBLAS(cublas Library, stream cu.Stream) (*BLAS, error) {
	b := &BLAS{library: cublas.handle}
	var handle C.cublasHandle_t
	if err := b.check(C.call_cublasCreate_v2(b.library, &handle)); err != nil {
		return nil, err
	}
	b.handle = handle
	err := cmp.Or(
		b.check(C.call_cublasSetStream_v2(b.library, handle, unsafe.Pointer(stream.C()))),
		b.check(C.call_cublasSetMathMode(b.library, handle, C.CUBLAS_DEFAULT_MATH|C.CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION)))
	if err != nil {
		_ = b.Close()
		return nil, err
	}
	return b, nil
}

// Close releases the handle.
func (b *BLAS) Close() error { return b.check(C.call_cublasDestroy_v2(b.library, b.handle)) }

func (b *BLAS) check(status C.cublasStatus_t) error {
	switch status {
	case C.CUBLAS_STATUS_SUCCESS:
		return nil
	case C.CUBLAS_STATUS_ALLOC_FAILED:
		return fmt.Errorf("cuBLAS: %w", cu.OutOfMemory)
	}
	return fmt.Errorf("cuBLAS: %s", C.GoString(C.call_cublasGetStatusString(b.library, status)))
}

// Matrix is row-major, with Pitch elements from one stored row to the next.
type Matrix struct {
	Address    cu.DevicePtr
	Pitch      int
	BF16       bool
	Transposed bool // it stands for the transpose of what is stored
}

func (m Matrix) operation() C.cublasOperation_t {
	if m.Transposed {
		return C.CUBLAS_OP_T
	}
	return C.CUBLAS_OP_N
}

func (m Matrix) dataType() C.cudaDataType {
	if m.BF16 {
		return C.CUDA_R_16BF
	}
	return C.CUDA_R_32F
}

// Product is Result [Rows, Columns] = Left [Rows, Depth] · Right [Depth, Columns].
// Left and Right have one type, and Result has that type or fp32.
type Product struct {
	Result, Left, Right  Matrix
	Rows, Columns, Depth int
}

// Multiply enqueues a product. With a workspace of its own, aligned to 256
// bytes, it is repeatable and may run beside other products.
func (b *BLAS) Multiply(p Product, workspace cu.DevicePtr, workspaceBytes int) error {
	if err := b.check(C.call_cublasSetWorkspace_v2(b.library, b.handle, C.uintptr_t(workspace), C.size_t(workspaceBytes))); err != nil {
		return err
	}
	// cuBLAS is column-major, so it computes the transpose: Rightᵀ · Leftᵀ.
	return b.check(C.call_cublasGemmEx(b.library, b.handle, p.Right.operation(), p.Left.operation(),
		C.int(p.Columns), C.int(p.Rows), C.int(p.Depth),
		C.uintptr_t(p.Right.Address), p.Right.dataType(), C.int(p.Right.Pitch),
		C.uintptr_t(p.Left.Address), p.Left.dataType(), C.int(p.Left.Pitch),
		C.uintptr_t(p.Result.Address), p.Result.dataType(), C.int(p.Result.Pitch)))
}
