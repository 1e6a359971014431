package engine

import "slices"

// Window says how a convolution's kernel moves over its input.
type Window struct {
	Stride int // at least 1
	Pad    int // zeros on every side
}

// positions is the number of places that a kernel takes along an axis.
func (w Window) positions(extent, kernel int) int {
	if w.Stride < 1 || w.Pad < 0 || extent+2*w.Pad < kernel {
		return 0
	}
	return (extent+2*w.Pad-kernel)/w.Stride + 1
}

// output is the shape of x convolved with weight.
func (w Window) output(x, weight Shape) Shape {
	if len(x) != 4 || len(weight) != 4 || x[3] != weight[3] {
		return nil
	}
	return Shape{x[0], w.positions(x[1], weight[1]), w.positions(x[2], weight[2]), weight[0]}
}

// Conv is cross-correlation. Inputs: x [n, h, w, in], weight [out, kh, kw, in]
// and optionally bias [out].
type Conv struct {
	allInputs
	Window
}

// ConvTranspose is the adjoint of Conv in x, and so also its gradient. Inputs:
// y [n, _, _, out], weight [out, kh, kw, in] and optionally bias [in]. The
// result is [n, Height, Width, in].
type ConvTranspose struct {
	allInputs
	Window
	Height, Width int
}

// ConvWeightGrad is the gradient of Conv in its weight. Inputs: x and dy.
type ConvWeightGrad struct {
	Window
	KernelHeight, KernelWidth int
}

// Conv convolves x with weight [out, kh, kw, in]. Bias may be nil.
func (v *Value) Conv(weight, bias *Value, window Window) *Value {
	return v.graph.apply(Conv{Window: window}, withBias(v, weight, bias)...)
}

// ConvTranspose spreads x over a height × width grid with weight [x's channels,
// kh, kw, result's channels]: position i adds to i·stride − pad + tap. Bias may
// be nil.
func (v *Value) ConvTranspose(weight, bias *Value, window Window, height, width int) *Value {
	return v.graph.apply(ConvTranspose{Window: window, Height: height, Width: width}, withBias(v, weight, bias)...)
}

// Depthwise convolves each channel of x with its own kernel, from weight
// [c, kh, kw, 1]. Bias may be nil. It runs as the dense convolution whose other
// weights are zero, which the back ends do quickly at a small network's widths.
func (v *Value) Depthwise(weight, bias *Value, window Window) *Value {
	channels, height, width, _ := weight.Shape.NHWC()
	dense := Shape{channels, height, width, channels}
	identity := make([]float32, channels*channels)
	for channel := range channels {
		identity[channel*channels+channel] = 1
	}
	diagonal := v.graph.Constant(identity, channels, channels).Broadcast(dense, 1, 3)
	return v.Conv(weight.Reshape(channels, height, width).Broadcast(dense, 3, 4).Mul(diagonal), bias, window)
}

// Linear multiplies each pixel of x by weight [out, in]. Bias may be nil.
func (v *Value) Linear(weight, bias *Value) *Value {
	return v.Conv(weight.Reshape(weight.Shape[0], 1, 1, weight.Shape[1:].Len()), bias, Window{Stride: 1})
}

func withBias(x, weight, bias *Value) []*Value {
	if bias == nil {
		return []*Value{x, weight}
	}
	return []*Value{x, weight, bias}
}

func biasFits(inputs []Shape, result Shape) bool {
	return result != nil && (len(inputs) == 2 || slices.Equal(inputs[2], result[3:]))
}

func (op Conv) shape(in []Shape) Shape {
	y := op.output(in[0], in[1])
	return shapeIf(biasFits(in, y), y)
}

func (op ConvTranspose) shape(in []Shape) Shape {
	x := Shape{in[0][0], op.Height, op.Width, in[1][len(in[1])-1]}
	return shapeIf(slices.Equal(op.output(x, in[1]), in[0]) && biasFits(in, x), x)
}

func (op ConvWeightGrad) shape(in []Shape) Shape {
	return Shape{in[1][3], op.KernelHeight, op.KernelWidth, in[0][3]}
}

func (op Conv) gradients(y, dy *Value) []*Value {
	x, weight := y.Inputs[0], y.Inputs[1]
	dw := op.weightGrad(x, dy, weight)
	return withBiasGrad(y, dy, dy.ConvTranspose(weight, nil, op.Window, x.Shape[1], x.Shape[2]), dw)
}

func (op ConvTranspose) gradients(y, dy *Value) []*Value {
	x, weight := y.Inputs[0], y.Inputs[1]
	dw := op.weightGrad(dy, x, weight)
	return withBiasGrad(y, dy, dy.Conv(weight, nil, op.Window), dw)
}

func (w Window) weightGrad(x, dy, weight *Value) *Value {
	return x.graph.apply(ConvWeightGrad{w, weight.Shape[1], weight.Shape[2]}, x, dy)
}

func withBiasGrad(y, dy, dx, dw *Value) []*Value {
	if len(y.Inputs) == 2 {
		return []*Value{dx, dw}
	}
	return []*Value{dx, dw, dy.Sum(0, 3)}
}

// withoutBias returns v less its bias, if v is a convolution that has one.
func (v *Value) withoutBias() *Value {
	switch v.Op.(type) {
	case Conv, ConvTranspose:
		if len(v.Inputs) == 3 {
			return v.graph.apply(v.Op, v.Inputs[0], v.Inputs[1])
		}
	}
	return v
}
