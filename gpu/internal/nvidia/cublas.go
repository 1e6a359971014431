//go:build gpu

//nolint:gocritic // it takes the 0 == 0 in what cgo generates for a mistake
package nvidia

/*
#include <cublasLt.h>
#include "bind.h"

// These are in libcublasLt, which libcublas brings with it.
BIND(cublasStatus_t, cublasLtGetProperty, (libraryPropertyType property, int *value), (property, value))
BIND(const char *, cublasLtGetStatusString, (cublasStatus_t status), (status))
BIND(cublasStatus_t, cublasLtCreate, (cublasLtHandle_t *handle), (handle))
BIND(cublasStatus_t, cublasLtDestroy, (cublasLtHandle_t handle), (handle))
*/
import "C"

import (
	"fmt"
	"unsafe"

	"gorgonia.org/cu"
)

func openCuBLAS(files []string) (Library, error) {
	library, err := openFirst("cuBLAS", files)
	if err == nil {
		library.Version = versionOf(func(property C.libraryPropertyType, value *C.int) {
			C.call_cublasLtGetProperty(library.handle, property, value)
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
	handle  C.cublasLtHandle_t
	stream  cu.Stream
}

// NewBLAS starts cuBLAS on the current device.
func NewBLAS(cublas Library, stream cu.Stream) (*BLAS, error) {
	b := &BLAS{library: cublas.handle, stream: stream}
	var handle C.cublasLtHandle_t
	if err := b.check(C.call_cublasLtCreate(b.library, &handle)); err != nil {
		return nil, err
	}
	b.handle = handle
	return b, nil
}

// Close releases the handle.
func (b *BLAS) Close() error { return b.check(C.call_cublasLtDestroy(b.library, b.handle)) }

func (b *BLAS) check(status C.cublasStatus_t) error {
	switch status {
	case C.CUBLAS_STATUS_SUCCESS:
		return nil
	case C.CUBLAS_STATUS_ALLOC_FAILED:
		return fmt.Errorf("cuBLAS: %w", cu.OutOfMemory)
	}
	return fmt.Errorf("cuBLAS: %s", C.GoString(C.call_cublasLtGetStatusString(b.library, status)))
}
