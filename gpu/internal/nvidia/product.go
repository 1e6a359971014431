//go:build gpu

//nolint:gocritic // it takes the 0 == 0 in what cgo generates for a mistake
package nvidia

/*
#include <cublasLt.h>
#include "bind.h"

typedef cublasLtMatmulDesc_t matmul;
typedef cublasLtMatrixLayout_t layout;
typedef cublasLtMatmulPreference_t preference;

BIND(cublasStatus_t, cublasLtMatmulDescCreate, (matmul *made), (made, CUBLAS_COMPUTE_32F, CUDA_R_32F))
BIND(cublasStatus_t, cublasLtMatmulDescDestroy, (matmul m), (m))
BIND(cublasStatus_t, cublasLtMatrixLayoutCreate,
	(layout *made, cudaDataType type, uint64_t rows, uint64_t columns, int64_t pitch), (made, type, rows, columns, pitch))
BIND(cublasStatus_t, cublasLtMatrixLayoutDestroy, (layout l), (l))
BIND(cublasStatus_t, cublasLtMatmulPreferenceCreate, (preference *made), (made))
BIND(cublasStatus_t, cublasLtMatmulPreferenceDestroy, (preference p), (p))

// Each takes the first bytes of a little-endian number.
BIND(cublasStatus_t, cublasLtMatmulDescSetAttribute,
	(matmul m, cublasLtMatmulDescAttributes_t name, uint64_t value, size_t bytes), (m, name, &value, bytes))
BIND(cublasStatus_t, cublasLtMatrixLayoutSetAttribute,
	(layout l, cublasLtMatrixLayoutAttribute_t name, uint64_t value, size_t bytes), (l, name, &value, bytes))
BIND(cublasStatus_t, cublasLtMatmulPreferenceSetAttribute,
	(preference p, cublasLtMatmulPreferenceAttributes_t name, uint64_t value, size_t bytes), (p, name, &value, bytes))

BIND(cublasStatus_t, cublasLtMatmulAlgoGetHeuristic,
	(cublasLtHandle_t handle, matmul m, layout a, layout b, layout d, preference p, cublasLtMatmulHeuristicResult_t *best, int *count),
	(handle, m, a, b, d, d, p, 1, best, count))
BIND(cublasStatus_t, cublasLtMatmul,
	(cublasLtHandle_t handle, matmul m, float alpha, uintptr_t a, layout al, uintptr_t b, layout bl, float beta, uintptr_t c,
		uintptr_t d, layout dl, cublasLtMatmulAlgo_t algorithm, uintptr_t workspace, size_t bytes, void *stream),
	(handle, m, &alpha, (void *)a, al, (void *)b, bl, &beta, (void *)c, dl, (void *)d, dl, &algorithm, (void *)workspace, bytes, stream))
*/
import "C"

import (
	"cmp"
	"fmt"
	"unsafe"

	"gorgonia.org/cu"
)

// Layout describes row-major matrices, with Pitch elements from one stored row
// to the next and Stride from one matrix of a batch to the next.
type Layout struct {
	Pitch, Stride int
	// Alignment is a power of two that divides each matrix's address, up to 256.
	Alignment  int
	BF16       bool
	Transposed bool // it stands for the transpose of what is stored
}

// Product is Result [Rows, Columns] = Left [Rows, Depth] · Right [Depth, Columns],
// for each of Batch triples. Left and Right have one type, and Result has that
// type or fp32.
type Product struct {
	Result, Left, Right         Layout
	Rows, Columns, Depth, Batch int
	Biased                      bool
}

// Terms are the operands of Result = Scale·Left·Right + Addend + Bias. Addend,
// which may be Result, is laid out like it, and Bias is a row of its type. Either
// may be zero. Bias and Workspace are aligned to 256 bytes.
type Terms struct {
	Scale                                        float32
	Result, Left, Right, Addend, Bias, Workspace cu.DevicePtr
}

// description is a product in cuBLAS's terms. cuBLAS is column-major, so it
// computes the transpose: Rightᵀ · Leftᵀ.
type description struct {
	*BLAS
	matmul              C.matmul
	right, left, result C.layout
	err                 error
}

func (d *description) note(status C.cublasStatus_t) { d.err = cmp.Or(d.err, d.check(status)) }

func (b *BLAS) describe(p Product, bias cu.DevicePtr) *description {
	d := &description{BLAS: b}
	var matmul C.matmul
	d.note(C.call_cublasLtMatmulDescCreate(b.library, &matmul))
	d.matmul = matmul
	set := func(name C.cublasLtMatmulDescAttributes_t, value C.uint64_t, bytes C.size_t) {
		d.note(C.call_cublasLtMatmulDescSetAttribute(b.library, matmul, name, value, bytes))
	}
	if p.Right.Transposed {
		set(C.CUBLASLT_MATMUL_DESC_TRANSA, C.CUBLAS_OP_T, 4)
	}
	if p.Left.Transposed {
		set(C.CUBLASLT_MATMUL_DESC_TRANSB, C.CUBLAS_OP_T, 4)
	}
	if p.Biased {
		set(C.CUBLASLT_MATMUL_DESC_EPILOGUE, C.CUBLASLT_EPILOGUE_BIAS, 4)
		set(C.CUBLASLT_MATMUL_DESC_BIAS_POINTER, C.uint64_t(bias), 8)
	}
	d.right = d.layout(p.Right, p.Depth, p.Columns, p.Batch)
	d.left = d.layout(p.Left, p.Rows, p.Depth, p.Batch)
	d.result = d.layout(p.Result, p.Rows, p.Columns, p.Batch)
	return d
}

func (d *description) layout(l Layout, rows, columns, batch int) (made C.layout) {
	if l.Transposed {
		rows, columns = columns, rows
	}
	var dataType C.cudaDataType = C.CUDA_R_32F
	if l.BF16 {
		dataType = C.CUDA_R_16BF
	}
	d.note(C.call_cublasLtMatrixLayoutCreate(d.library, &made, dataType, C.uint64_t(columns), C.uint64_t(rows), C.int64_t(l.Pitch)))
	if batch > 1 {
		d.note(C.call_cublasLtMatrixLayoutSetAttribute(d.library, made, C.CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, C.uint64_t(batch), 4))
		d.note(C.call_cublasLtMatrixLayoutSetAttribute(d.library, made, C.CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, C.uint64_t(l.Stride), 8))
	}
	return made
}

func (d *description) destroy() {
	C.call_cublasLtMatmulDescDestroy(d.library, d.matmul)
	for _, layout := range []C.layout{d.right, d.left, d.result} {
		C.call_cublasLtMatrixLayoutDestroy(d.library, layout)
	}
}

// Algorithm is a way to compute a product.
type Algorithm struct {
	// Workspace is the scratch memory that Run needs, in bytes.
	Workspace int

	blas    *BLAS
	product Product
	chosen  C.cublasLtMatmulAlgo_t
}

// Algorithm returns cuBLAS's first suggestion among those that keep the parts
// of a split sum in fp32, and add them in a fixed order.
func (b *BLAS) Algorithm(p Product) (*Algorithm, error) {
	const (
		maxWorkspace = 32 << 20 // what NVIDIA advises for Hopper
		alignedBias  = 256      // only its alignment is looked at
	)
	d := b.describe(p, alignedBias)
	defer d.destroy()
	var preference C.preference
	d.note(C.call_cublasLtMatmulPreferenceCreate(b.library, &preference))
	defer C.call_cublasLtMatmulPreferenceDestroy(b.library, preference)
	prefer := func(name C.cublasLtMatmulPreferenceAttributes_t, value int, bytes C.size_t) {
		d.note(C.call_cublasLtMatmulPreferenceSetAttribute(b.library, preference, name, C.uint64_t(value), bytes))
	}
	prefer(C.CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, maxWorkspace, 8)
	prefer(C.CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK, C.CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE, 4)
	prefer(C.CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES, p.Right.Alignment, 4)
	prefer(C.CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES, p.Left.Alignment, 4)
	prefer(C.CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES, p.Result.Alignment, 4)
	prefer(C.CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES, p.Result.Alignment, 4)
	var (
		best  C.cublasLtMatmulHeuristicResult_t
		count C.int
	)
	if d.err == nil {
		d.note(C.call_cublasLtMatmulAlgoGetHeuristic(b.library, b.handle, d.matmul, d.right, d.left, d.result, preference, &best, &count))
	}
	if d.note(best.state); count == 0 {
		d.note(C.CUBLAS_STATUS_NOT_SUPPORTED)
	}
	if d.err != nil {
		return nil, fmt.Errorf("plan the product %+v: %w", p, d.err)
	}
	return &Algorithm{int(best.workspaceSize), b, p, best.algo}, nil
}

// Run enqueues the product. With a workspace of its own it may run beside others.
func (a *Algorithm) Run(t Terms) error {
	d := a.blas.describe(a.product, t.Bias)
	defer d.destroy()
	var beta C.float
	if t.Addend != 0 {
		beta = 1
	}
	if d.err == nil {
		d.note(C.call_cublasLtMatmul(d.library, d.handle, d.matmul, C.float(t.Scale), C.uintptr_t(t.Right), d.right, C.uintptr_t(t.Left), d.left,
			beta, C.uintptr_t(cmp.Or(t.Addend, t.Result)), C.uintptr_t(t.Result), d.result,
			a.chosen, C.uintptr_t(t.Workspace), C.size_t(a.Workspace), unsafe.Pointer(d.stream.C())))
	}
	return d.err
}
