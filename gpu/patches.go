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
	return u
}

func (u unfolding) taps() int { return u.values[nvidia.W].Shape[1:3].Len() }

func (u unfolding) narrowIsInput() int { return flag(u.narrow == nvidia.X) }

// geometry is the arguments that unfold and fold end with.
func (u unfolding) geometry() []any {
	narrow, wide, kernel := u.Shapes[u.narrow], u.Shapes[u.wide], u.Shapes[nvidia.W]
	return []any{u.pitch, u.narrowIsInput(), narrow[3], narrow[1], narrow[2], wide[1], wide[2], kernel[1], kernel[2], u.Stride, u.Pad}
}

func (l *lowering) convolveByPatches(c convolution) {
	u, e := unfoldingOf(c), l.epilogueOf(c.result(), true)
	switch c.Result {
	case u.wide:
		l.multiplyInto(e, product{l.unfolded(u).transpose(), l.packedWeights(u), u.pixels, u.channels, u.depth, 1})
	case u.narrow:
		terms := product{l.packedWeights(u), l.wideMatrix(u).transpose(), u.depth, u.pixels, u.channels, 1}
		l.fold(u, e, l.multiplied(terms, u.pitch, u.BF16))
	default:
		packed := l.multiplied(product{l.unfolded(u), l.wideMatrix(u), u.depth, u.channels, u.pixels, 1}, u.channels, false)
		gradient := l.destination(e.result, false)
		l.repack("unpack_weights", u, gradient, packed.tensor, c.result().Shape.Len())
		l.finish(e, gradient)
	}
}

func (l *lowering) wideMatrix(u unfolding) matrix {
	return matrix{tensor: l.converted(u.values[u.wide], u.BF16), pitch: u.channels}
}

// rearranged is the key of an operand's patches or packed weights, which a
// convolution and its gradients share.
func (u unfolding) rearranged(operand nvidia.Operand) any {
	c := u.Convolution
	c.Result = operand
	return c
}

func (l *lowering) unfolded(u unfolding) matrix {
	unfold := func() tensor {
		patches, image := l.scratch(u.depth*u.pitch, u.BF16), l.converted(u.values[u.narrow], false)
		kernel := perThread("unfold", u.pixels, slices.Concat([]any{patches, image, u.pixels, u.depth}, u.geometry())...)
		kernel.grid[1] = u.Shapes[nvidia.W][1]
		l.launch(kernel)
		return patches
	}
	if u.depth > u.channels { // too large to keep
		return matrix{tensor: unfold(), pitch: u.pitch}
	}
	return matrix{tensor: l.derive(u.values[u.narrow], u.rearranged(u.narrow), unfold), pitch: u.pitch}
}

func (l *lowering) fold(u unfolding, e epilogue, patches matrix) {
	image, shape := l.destination(e.result, false), u.result().Shape
	var bias tensor
	if e.scale == 1 {
		bias, e.bias = l.converted(e.bias, false), nil
	}
	kernel := perThread("fold", shape[:3].Len(), slices.Concat([]any{image, patches.tensor, bias, shape[:3].Len()}, u.geometry())...)
	kernel.grid[1] = shape[3]
	l.launch(kernel)
	l.finish(e, image)
}

func (l *lowering) packedWeights(u unfolding) matrix {
	weights := u.values[nvidia.W]
	return matrix{pitch: u.channels, tensor: l.derive(weights, u.rearranged(nvidia.W), func() tensor {
		packed := l.scratch(u.depth*u.channels, u.BF16)
		l.repack("pack_weights", u, packed, l.tensor(weights), u.depth*u.channels)
		return packed
	})}
}

func (l *lowering) repack(kernel string, u unfolding, to, from tensor, count int) {
	l.launch(perThread(kernel, count, to, from, count, u.narrowIsInput(), u.taps(), u.Shapes[u.narrow][3], u.channels))
}
