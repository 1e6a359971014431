package onnx

import (
	"reflect"
	"slices"

	"frost/engine"
	"frost/model/nn"
	"frost/model/weights"
)

// The axis of the channels, in the engine and in ONNX.
const (
	engineChannels = 3
	onnxChannels   = 1
)

// convert adds the nodes for v and returns the name of their result, or "" if v
// has no equal that holds at every size.
func (w *writer) convert(v *engine.Value) string {
	x := v.Inputs[0]
	switch op := v.Op.(type) {
	case engine.Conv:
		return w.conv(v, op.Window)
	case engine.ConvTranspose:
		return w.convTranspose(v, op.Window)
	case engine.Normalize:
		return w.normalize(v, op)
	case engine.Pointwise:
		return w.pointwise(op, w.operands(v.Inputs...))
	case engine.Resample:
		return w.resample(x, op)
	case engine.Concat:
		if op.Axis == engineChannels {
			return w.node("Concat", w.operands(v.Inputs...), intAttribute("axis", onnxChannels))
		}
	case engine.Slice:
		if op.Axis == engineChannels {
			return w.node("Slice", append(w.operands(x), w.integers(op.From), w.integers(op.To), w.integers(onnxChannels)))
		}
	case engine.Reshape:
		// A map without a channel axis keeps one of length 1, for Broadcast to expand.
		if slices.Equal(v.Shape, x.Shape[:engineChannels]) {
			return w.names[x]
		}
	case engine.Broadcast:
		if op.From == engineChannels {
			return w.node("Expand", append(w.operands(x), w.integers(1, v.Shape[engineChannels], 1, 1)))
		}
	}
	return ""
}

func window(weight []int, at engine.Window) []attribute {
	return []attribute{
		intsAttribute("kernel_shape", weight[2:]...),
		intsAttribute("strides", at.Stride, at.Stride),
		intsAttribute("pads", at.Pad, at.Pad, at.Pad, at.Pad),
	}
}

func (w *writer) conv(v *engine.Value, at engine.Window) string {
	weight, groups := w.tensor(v.Inputs[1]), 1
	if diagonal, ok := depthwise(weight); ok {
		weight, groups = diagonal, weight.Shape[0]
	}
	inputs := slices.Concat(w.operands(v.Inputs[0]), []string{w.floats(weight)}, w.operands(v.Inputs[2:]...))
	return w.node("Conv", inputs, append(window(weight.Shape, at), intAttribute("group", groups))...)
}

// depthwise undoes the engine's way of running such a convolution as a dense one.
func depthwise(dense weights.Tensor) (diagonal weights.Tensor, ok bool) {
	channels := dense.Shape[0]
	if channels != dense.Shape[1] {
		return diagonal, false
	}
	diagonal.Shape = []int{channels, 1, dense.Shape[2], dense.Shape[3]}
	taps := dense.Shape[2] * dense.Shape[3]
	for i, value := range dense.Data {
		if pair := i / taps; pair/channels == pair%channels {
			diagonal.Data = append(diagonal.Data, value)
		} else if value != 0 {
			return diagonal, false
		}
	}
	return diagonal, true
}

func (w *writer) convTranspose(v *engine.Value, at engine.Window) string {
	x, weight := v.Inputs[0].Shape, v.Inputs[1].Shape
	beyond := func(axis int) int { return v.Shape[axis] - ((x[axis]-1)*at.Stride - 2*at.Pad + weight[axis]) }
	attributes := append(window(nn.TorchShape(weight), at), intsAttribute("output_padding", beyond(1), beyond(2)))
	return w.node("ConvTranspose", w.operands(v.Inputs...), attributes...)
}

func (w *writer) normalize(v *engine.Value, op engine.Normalize) string {
	if op.Group != 1 || op.SiLU {
		return ""
	}
	affine := w.operands(v.Inputs[2:]...)
	if channels := v.Shape[engineChannels]; affine == nil {
		affine = []string{w.vector(slices.Repeat([]float32{1}, channels)...), w.vector(make([]float32, channels)...)}
	}
	epsilon := floatAttribute("epsilon", v.Inputs[1].Op.(engine.Moments).Epsilon)
	return w.leaky(w.node("InstanceNormalization", append(w.operands(v.Inputs[0]), affine...), epsilon), op.Slope)
}

func (w *writer) leaky(x string, slope float32) string {
	switch slope {
	case 1:
		return x
	case 0:
		return w.node("Relu", []string{x})
	}
	return w.node("LeakyRelu", []string{x}, floatAttribute("alpha", slope))
}

var plainFunctions = map[engine.Func]string{engine.Tanh: "Tanh", engine.Add: "Add", engine.Sub: "Sub", engine.Mul: "Mul"}

func (w *writer) pointwise(op engine.Pointwise, inputs []string) string {
	switch {
	case op.Func == engine.Leaky:
		return w.leaky(inputs[0], op.A)
	case op.Func == engine.Affine:
		return w.node("Add", []string{w.node("Mul", append(inputs, w.vector(op.A))), w.vector(op.B)})
	case plainFunctions[op.Func] != "":
		return w.node(plainFunctions[op.Func], inputs)
	}
	return ""
}

// resample finds the rule behind taps, which are for one size, by trying each rule on x.
func (w *writer) resample(x *engine.Value, op engine.Resample) string {
	is := func(candidate *engine.Value) bool { return reflect.DeepEqual(candidate.Op, op) }
	_, height, width, channels := x.Shape.NHWC()
	switch pad := (len(op.Rows) - height) / 2; {
	case is(x.Nearest(2*height, 2*width)):
		return w.double(w.names[x], "nearest")
	case is(nn.DoubleBilinear(x)):
		return w.double(w.names[x], "linear")
	case is(nn.BlurDown(x)):
		return w.blurDown(w.names[x], channels, op.Rows[0])
	case pad >= 0 && pad < min(height, width) && is(x.ReflectPad(pad)):
		return w.mirror(w.names[x], pad)
	}
	return ""
}

// double has ONNX's default, half-pixel centres, at which "nearest" repeats each pixel.
func (w *writer) double(x, mode string) string {
	return w.node("Resize", []string{x, "", w.vector(1, 1, 2, 2)}, textAttribute("mode", mode))
}

func (w *writer) mirror(x string, pad int) string {
	return w.node("Pad", []string{x, w.integers(0, 0, pad, pad, 0, 0, pad, pad)}, textAttribute("mode", "reflect"))
}

func (w *writer) blurDown(x string, channels int, filter []engine.Tap) string {
	var kernel []float32
	for _, row := range filter {
		for _, column := range filter {
			kernel = append(kernel, row.Weight*column.Weight)
		}
	}
	weight := weights.Tensor{Shape: []int{channels, 1, len(filter), len(filter)}, Data: slices.Repeat(kernel, channels)}
	attributes := append(window(weight.Shape, engine.Window{Stride: 2}), intAttribute("group", channels))
	return w.node("Conv", []string{w.mirror(x, len(filter)/2), w.floats(weight)}, attributes...)
}
