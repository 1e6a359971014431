//go:build gpu

package gpu

import (
	"slices"

	"frost/gpu/internal/nvidia"
)

// unfolding is a convolution as matrix products, as patches.cu describes.
type unfolding struct {
	convolution
	// narrow and wide are X and Y, by their number of channels.
	narrow, wide nvidia.Operand
	// The patches are [depth, pixels] with rows pitch apart, and the wide tensor
	// is [pixels, channels]. Padding depth and pitch keeps rows aligned.
	depth, pixels, pitch, channels int
}

func unfoldingOf(c convolution) unfolding {
	u := unfolding{convolution: c, narrow: nvidia.X, wide: nvidia.Y}
	if c.Shapes[nvidia.Y][3] < c.Shapes[nvidia.X][3] {
		u.narrow, u.wide = u.wide, u.narrow
	}
	u.pixels, u.channels = c.values[u.wide].Shape[:3].Len(), c.Shapes[u.wide][3]
	u.depth, u.pitch = roundUp(u.taps()*c.Shapes[u.narrow][3], packWidth), roundUp(u.pixels, packWidth)
	u.BF16 = c.BF16 && u.channels%packWidth == 0
	return u
}

func (u unfolding) taps() int { return u.values[nvidia.W].Shape[1:3].Len() }

func (u unfolding) narrowIsInput() int {
	if u.narrow == nvidia.X {
		return 1
	}
	return 0
}

// geometry is the arguments that unfold and fold end with.
func (u unfolding) geometry() []any {
	narrow, wide, kernel := u.Shapes[u.narrow], u.Shapes[u.wide], u.Shapes[nvidia.W]
	return []any{u.pitch, u.narrowIsInput(), narrow[3], narrow[1], narrow[2], wide[1], wide[2], kernel[1], kernel[2], u.Stride, u.Pad}
}

func (l *lowering) convolveByPatches(c convolution) {
	u := unfoldingOf(c)
	switch c.Result {
	case u.wide:
		result := matrix{tensor: l.tensor(c.result()), pitch: u.channels}
		l.multiply(result, l.unfolded(u).transpose(), l.packedWeights(u), u.pixels, u.channels, u.depth)
		l.finish(c.result(), result.tensor, c.bias)
	case u.narrow:
		patches := l.patches(u)
		l.multiply(patches, l.packedWeights(u), l.wideMatrix(u).transpose(), u.depth, u.pixels, u.channels)
		l.fold(u, patches)
	default:
		packed := matrix{tensor: l.scratch(u.depth*u.channels, false), pitch: u.channels}
		l.multiply(packed, l.unfolded(u), l.wideMatrix(u), u.depth, u.channels, u.pixels)
		l.repack("unpack_weights", u, l.tensor(c.result()), packed.tensor, c.result().Shape.Len())
	}
}

func (l *lowering) patches(u unfolding) matrix {
	return matrix{tensor: l.scratch(u.depth*u.pitch, u.BF16), pitch: u.pitch}
}

func (l *lowering) wideMatrix(u unfolding) matrix {
	return matrix{tensor: l.converted(u.values[u.wide], u.BF16), pitch: u.channels}
}

func (l *lowering) unfolded(u unfolding) matrix {
	patches := l.patches(u)
	kernel := perThread("unfold", u.pixels, slices.Concat([]any{patches.tensor, l.converted(u.values[u.narrow], false), u.pixels, u.depth}, u.geometry())...)
	kernel.grid[1] = u.Shapes[nvidia.W][1]
	l.launch(kernel)
	return patches
}

func (l *lowering) fold(u unfolding, patches matrix) {
	image, shape := l.destination(u.result(), false), u.result().Shape
	kernel := perThread("fold", shape[:3].Len(), slices.Concat([]any{image, patches.tensor, u.bias, shape[:3].Len()}, u.geometry())...)
	kernel.grid[1] = shape[3]
	l.launch(kernel)
	l.finish(u.result(), image, tensor{})
}

func (l *lowering) packedWeights(u unfolding) matrix {
	packed := l.scratch(u.depth*u.channels, u.BF16)
	l.repack("pack_weights", u, packed, l.tensor(u.values[nvidia.W]), u.depth*u.channels)
	return matrix{tensor: packed, pitch: u.channels}
}

func (l *lowering) repack(kernel string, u unfolding, to, from tensor, count int) {
	l.launch(perThread(kernel, count, to, from, count, u.narrowIsInput(), u.taps(), u.Shapes[u.narrow][3], u.channels))
}

// matrix is an nvidia.Matrix whose address is not yet known.
type matrix struct {
	tensor
	pitch      int
	transposed bool
}

func (m matrix) transpose() matrix { return matrix{m.tensor, m.pitch, !m.transposed} }

func (m matrix) placed() nvidia.Matrix {
	return nvidia.Matrix{Address: m.address(), Pitch: m.pitch, BF16: m.bf16, Transposed: m.transposed}
}

// multiply computes result [rows, columns] = left [rows, depth] · right [depth, columns].
func (l *lowering) multiply(result, left, right matrix, rows, columns, depth int) {
	const workspaceBytes = 4 << 20 // for splitting a long sum among blocks
	workspace := l.scratch(workspaceBytes/floatBytes, false)
	s := l.add(&step{rehearsed: true})
	s.uses(false, left.tensor, right.tensor)
	s.uses(true, result.tensor, workspace)
	blas := l.backend.blas
	s.enqueue = func() error {
		product := nvidia.Product{Result: result.placed(), Left: left.placed(), Right: right.placed(), Rows: rows, Columns: columns, Depth: depth}
		return blas.Multiply(product, workspace.address(), workspaceBytes)
	}
}
