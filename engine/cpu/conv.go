package cpu

import (
	"frost/engine"
	"frost/engine/cpu/kernel"
	"frost/engine/cpu/winograd"
)

// convolution is Conv or ConvTranspose, seen as a map from the source's
// channels (the depth of a product) to the result's (its columns).
type convolution struct {
	engine.Window
	transposed bool
	src        *source
	weight     *engine.Value
	out        tensor

	height, width, channels int // of the result
}

func (c *compiler) convolve(v *engine.Value, window engine.Window, transposed bool) {
	conv := &convolution{Window: window, transposed: transposed, src: c.source(v.Inputs[0]), weight: v.Inputs[1], out: c.tensor(v)}
	_, conv.height, conv.width, conv.channels = v.Shape.NHWC()
	if scheme, ok := winogradScheme(window, conv.weight.Shape, v.Shape); ok {
		c.winogradConv(conv, scheme)
	} else {
		c.directConv(conv)
	}
	if len(v.Inputs) == 3 {
		c.addBias(v, v.Inputs[2])
	}
}

func (c *compiler) weightGrad(v *engine.Value, window engine.Window) {
	x, dy := c.source(v.Inputs[0]), c.source(v.Inputs[1])
	if scheme, ok := winogradScheme(window, v.Shape, v.Inputs[1].Shape); ok {
		c.winogradWeightGrad(v, window, x, dy, scheme)
	} else {
		c.directWeightGrad(v, window, x, dy)
	}
}

// winogradScheme returns the scheme for a convolution with enough channels and
// pixels to repay the transforms.
func winogradScheme(window engine.Window, weight, result engine.Shape) (winograd.Scheme, bool) {
	const fewestChannels, fewestPixels, shortestVector = 16, 64, 8
	suits := func(channels int) bool {
		return channels >= fewestChannels && (channels%shortestVector == 0 || channels > 128)
	}
	scheme, ok := winograd.Schemes[weight[1]]
	return scheme, ok && weight[1] == weight[2] && window.Stride == 1 &&
		suits(weight[0]) && suits(weight[3]) && result[:3].Len() >= fewestPixels
}

// block is a range of a product's depth or columns.
type block struct{ first, count int }

// copyTap copies part of the depth × columns matrix of one kernel position.
func (conv *convolution) copyTap(w *worker, dst kernel.Strided, weights []float32, row, column int, depth, columns block) {
	_, height, width, in := conv.weight.Shape.NHWC()
	tap, stride := weights[(row*width+column)*in:], height*width*in
	if !conv.transposed {
		w.Transpose(dst, strided(tap[columns.first*stride+depth.first:], stride), columns.count, depth.count)
		return
	}
	w.Map(kernel.Affine, kernel.Constants{1}, depth.count, columns.count, dst, strided(tap[depth.first*stride+columns.first:], stride))
}

// panels cuts a product's columns into strips that fit the registers.
type panels struct {
	columns int
	count   int
	width   int // in whole vectors; the last panel may use less
}

func (c *compiler) panels(columns int) panels {
	vectors := ceilDiv(columns, c.set.Lanes)
	width := ceilDiv(vectors, ceilDiv(vectors, c.set.Vectors)) * c.set.Lanes
	return panels{columns, ceilDiv(columns, width), width}
}

func (p panels) at(index int) block {
	return block{index * p.width, min(p.width, p.columns-index*p.width)}
}
