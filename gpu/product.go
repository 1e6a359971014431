//go:build gpu

package gpu

import (
	"frost/engine"
	"frost/gpu/internal/nvidia"
)

// matrix is a row-major matrix, or a batch of them stride elements apart.
type matrix struct {
	tensor
	pitch, stride int
	transposed    bool
}

func (m matrix) transpose() matrix {
	m.transposed = !m.transposed
	return m
}

func (m matrix) layout() nvidia.Layout {
	bits := m.start | m.stride*elementBytes(m.bf16) | engine.Alignment
	return nvidia.Layout{Pitch: m.pitch, Stride: m.stride, Alignment: bits & -bits, BF16: m.bf16, Transposed: m.transposed}
}

// product is left [rows, depth] · right [depth, columns], for each of a batch.
type product struct {
	left, right                 matrix
	rows, columns, depth, batch int
}

// multiply computes result = scale·p + addend + bias. The last two have the
// result's type, or are absent.
func (l *lowering) multiply(result matrix, p product, scale float32, addend, bias tensor) {
	algorithm := l.algorithmFor(nvidia.Product{
		Result: result.layout(), Left: p.left.layout(), Right: p.right.layout(),
		Rows: p.rows, Columns: p.columns, Depth: p.depth, Batch: p.batch, Biased: bias.exists(),
	})
	if algorithm == nil {
		return
	}
	workspace := l.workspace(algorithm.Workspace)
	s := l.add(&step{method: algorithm})
	s.uses(false, p.left.tensor, p.right.tensor, addend, bias)
	s.uses(true, result.tensor, workspace)
	s.enqueue = func() error {
		return algorithm.Run(nvidia.Terms{
			Scale: scale, Result: result.address(), Left: p.left.address(), Right: p.right.address(),
			Addend: addend.address(), Bias: bias.address(), Workspace: workspace.address(),
		})
	}
}

func (l *lowering) algorithmFor(p nvidia.Product) *nvidia.Algorithm {
	if l.algorithms[p] == nil && l.err == nil {
		l.algorithms[p], l.err = l.backend.blas.Algorithm(p)
	}
	return l.algorithms[p]
}

// multiplied returns a product in new scratch memory, with rows pitch apart.
func (l *lowering) multiplied(p product, pitch int, bf16 bool) matrix {
	result := matrix{tensor: l.scratch(p.batch*p.rows*pitch, bf16), pitch: pitch}
	if p.batch > 1 {
		result.stride = p.rows * pitch
	}
	l.multiply(result, p, 1, tensor{}, tensor{})
	return result
}

// multiplyInto computes a product and its epilogue, in one call if cuBLAS takes
// their types. Its kernels with a bias are made for whole packs.
func (l *lowering) multiplyInto(e epilogue, p product) {
	result := l.tensor(e.result)
	mixed := result.bf16 && !p.left.bf16 || e.addend != nil && l.tensor(e.addend).bf16 != result.bf16
	if mixed || e.bias != nil && widthFor(p.columns, p.depth) != packWidth {
		l.finish(e, l.multiplied(p, p.columns, false).tensor)
		return
	}
	l.multiply(matrix{tensor: result, pitch: p.columns}, p, e.scale, l.converted(e.addend, result.bf16), l.converted(e.bias, result.bf16))
}
