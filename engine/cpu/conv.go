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
	dst        sink
	weights    weights
}

// weights is a kernel [out, kh, kw, in], and the variable it comes from, if any.
type weights struct {
	tensor
	shape    engine.Shape
	variable *engine.Variable
	origin   blockOrigin
}

// convolve computes v, which is the convolution of, or a pointwise function of it.
func (c *compiler) convolve(v, of *engine.Value) {
	conv := &convolution{src: c.source(of.Inputs[0]), dst: c.sink(v, of), weights: c.weights(of.Inputs[1])}
	switch op := of.Op.(type) {
	case engine.Conv:
		conv.Window = op.Window
	case engine.ConvTranspose:
		conv.Window, conv.transposed = op.Window, true
	}
	changing := conv.weights.variable == nil || c.plan.Updates(conv.weights.variable)
	switch scheme, tiled := winogradScheme(conv.Window, conv.weights.shape, v.Shape, changing); {
	case suitsBlocks(conv.Window, conv.weights.shape, v.Shape):
		c.winogradConv(c.inBlocks(conv), winograd.Schemes[blockSide])
	case tiled:
		c.winogradConv(conv, scheme)
	case conv.suitsStrips():
		c.stripConv(conv)
	case conv.suitsMatrix():
		c.matrixConv(conv)
	default:
		c.directConv(conv)
	}
}

// weightGrad is the task of a ConvWeightGrad.
type weightGrad struct {
	engine.Window
	x, dy *source
	out   tensor
	shape engine.Shape
}

func (c *compiler) weightGrad(v *engine.Value, window engine.Window) {
	grad := weightGrad{window, c.source(v.Inputs[0]), c.source(v.Inputs[1]), c.tensor(v), v.Shape}
	if scheme, ok := winogradScheme(window, v.Shape, v.Inputs[1].Shape, true); ok {
		c.winogradWeightGrad(grad, scheme)
	} else {
		c.directWeightGrad(grad)
	}
}

// sumSplits adds the passes of a weight gradient whose pixels are cut into at
// most the given number of splits, each summed into its own copy of the
// gradient. add gets their number and the copies.
func (c *compiler) sumSplits(grad weightGrad, most int, add func(splits int, sums tensor)) {
	const mostSplits, mostPartialFloats = 32, 1 << 20
	length := grad.shape.Len()
	splits := min(most, mostSplits, mostPartialFloats/length) &^ 1
	if splits == 0 {
		add(1, grad.out)
		return
	}
	partials := c.scratch(splits * length)
	add(splits, partials)
	c.spans(ceilDiv(length, lineFloats), splits*lineFloats, func(w *worker, first, end int) {
		first, end = first*lineFloats, min(end*lineFloats, length)
		sum := grad.out.data()[first:end]
		clear(sum)
		w.Map(kernel.Sum, kernel.Constants{}, splits, len(sum), flat(sum), strided(partials.data()[first:], length))
	})
}

// winogradScheme returns the scheme for a convolution with enough channels and
// pixels to repay the transforms. Transformed weights are four times as large,
// so a wide layer needs many pixels to repay reading and keeping them, and so do
// weights that are transformed in every run.
func winogradScheme(window engine.Window, weight, result engine.Shape, everyRun bool) (winograd.Scheme, bool) {
	const fewestChannels, weightsPerPixel = 16, 400
	fewestPixels := max(64, weight[0]*weight[3]/weightsPerPixel)
	if everyRun {
		fewestPixels = max(fewestPixels, 200)
	}
	scheme, ok := winograd.Schemes[weight[1]]
	return scheme, ok && weight[1] == weight[2] && window.Stride == 1 &&
		min(weight[0], weight[3]) >= fewestChannels && result[:3].Len() >= fewestPixels
}

// span is a range of a product's rows or columns.
type span struct{ first, count int }

// copyTap copies a part of the depth × columns matrix of one kernel position.
func (conv *convolution) copyTap(w *worker, dst kernel.Strided, row, column int, depth, columns span) {
	_, height, width, in := conv.weights.shape.NHWC()
	tap, stride := conv.weights.data()[(row*width+column)*in:], height*width*in
	if !conv.transposed {
		w.Transpose(dst, strided(tap[columns.first*stride+depth.first:], stride), columns.count, depth.count)
		return
	}
	w.Copy(dst, strided(tap[depth.first*stride+columns.first:], stride), depth.count, columns.count)
}
