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
	spread   bool // over blocks
}

// convolutionOf describes the Conv that v is, or is a gradient of.
func convolutionOf(v *engine.Value) (window engine.Window, weight, y engine.Shape) {
	switch op := v.Op.(type) {
	case engine.Conv:
		return op.Window, v.Inputs[1].Shape, v.Shape
	case engine.ConvTranspose:
		return op.Window, v.Inputs[1].Shape, v.Inputs[0].Shape
	default:
		return op.(engine.ConvWeightGrad).Window, v.Shape, v.Inputs[1].Shape
	}
}

// convolution describes v, but for its source.
func (c *compiler) convolution(dst sink, v *engine.Value) *convolution {
	conv := &convolution{dst: dst, weights: c.weights(v.Inputs[1])}
	conv.Window, _, _ = convolutionOf(v)
	_, conv.transposed = v.Op.(engine.ConvTranspose)
	return conv
}

// convolve computes v, which is the convolution of, or a pointwise function of it.
func (c *compiler) convolve(v, of *engine.Value) {
	conv := c.convolution(c.sink(v, of), of)
	var blocks *blocking
	conv.src, blocks = c.input(of)
	c.convolveWith(conv, blocks)
}

func (c *compiler) convolveWith(conv *convolution, blocks *blocking) {
	switch scheme, tiled := c.schemeOf(conv); {
	case blocks != nil:
		c.blockConv(conv, blocks)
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

// input returns the source of v's first input, and v's blocks if it gains by any.
// For those, an x that was doubled is read at its own size.
func (c *compiler) input(v *engine.Value) (*source, *blocking) {
	x := v.Inputs[0]
	if _, transposed := v.Op.(engine.ConvTranspose); !transposed && c.plan.Absorbed(x) && isGather(x) {
		op, small := c.resampling(x)
		window, _, _ := convolutionOf(v)
		half, doubled := halved(op, window.Pad)
		if blocks := blockingFor(v, doubled); blocks.halves() {
			return c.gathered(half, small), blocks
		}
	}
	return c.source(x), blockingFor(v, false)
}

// weightGrad is the task of a ConvWeightGrad.
type weightGrad struct {
	engine.Window
	x, dy *source
	out   tensor
	shape engine.Shape
}

func (c *compiler) weightGrad(v *engine.Value, window engine.Window) {
	x, blocks := c.input(v)
	grad := weightGrad{window, x, c.source(v.Inputs[1]), c.tensor(v), v.Shape}
	switch scheme, tiled := winogradScheme(window, v.Shape, v.Inputs[1].Shape[:3].Len(), true); {
	case blocks != nil:
		c.blockWeightGrad(grad, blocks)
	case tiled:
		c.winogradWeightGrad(grad, scheme)
	default:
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

func (c *compiler) schemeOf(conv *convolution) (winograd.Scheme, bool) {
	changing := conv.weights.variable == nil || c.plan.Updates(conv.weights.variable)
	return winogradScheme(conv.Window, conv.weights.shape, conv.src.images*conv.dst.height*conv.dst.width, changing)
}

// winogradScheme returns the scheme for a convolution with enough channels and
// pixels to repay the transforms. Transformed weights are four times as large,
// so a wide layer needs many pixels to repay reading and keeping them, and so do
// weights that are transformed in every run.
func winogradScheme(window engine.Window, weight engine.Shape, pixels int, everyRun bool) (winograd.Scheme, bool) {
	const fewestChannels, weightsPerPixel = 16, 400
	fewestPixels := max(64, weight[0]*weight[3]/weightsPerPixel)
	if everyRun {
		fewestPixels = max(fewestPixels, 200)
	}
	scheme, ok := winograd.Schemes[weight[1]]
	return scheme, ok && weight[1] == weight[2] && window.Stride == 1 &&
		min(weight[0], weight[3]) >= fewestChannels && pixels >= fewestPixels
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
