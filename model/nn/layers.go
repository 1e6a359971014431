// Package nn has the layers that networks are made of, and the walk over their
// parameters that serves initialising, loading, saving and optimising.
//
// Layers work on [n, h, w, c] values. A new layer's parameters have shapes but
// no values until Params.Init or Params.Load.
package nn

import "frost/engine"

// Layer is a step of a network, or a whole one.
type Layer interface {
	Forward(x *engine.Value) *engine.Value
}

// Generator maps RGB images in [-1, 1] to others of the same size.
type Generator interface {
	Layer
	// Grid gives the sides that it accepts: multiples of multiple, from minimum up.
	Grid() (multiple, minimum int)
	// Architecture is what its family needs, as JSON, to build it again.
	Architecture() any
}

// Sequential runs layers in order. As in PyTorch, a layer's index is its name,
// so layers without parameters count too.
type Sequential []Layer

// Forward implements Layer.
func (s Sequential) Forward(x *engine.Value) *engine.Value {
	for _, layer := range s {
		x = layer.Forward(x)
	}
	return x
}

// Func is a layer without parameters.
type Func func(x *engine.Value) *engine.Value

// Forward implements Layer.
func (f Func) Forward(x *engine.Value) *engine.Value { return f(x) }

// Layers without settings.
var (
	Identity = Func(func(x *engine.Value) *engine.Value { return x })
	ReLU     = Func((*engine.Value).ReLU)
	Tanh     = Func((*engine.Value).Tanh)
)

// LeakyReLU multiplies negative elements by slope.
func LeakyReLU(slope float32) Func {
	return func(x *engine.Value) *engine.Value { return x.LeakyReLU(slope) }
}

// ReflectPad mirrors pad pixels on every side.
func ReflectPad(pad int) Func {
	return func(x *engine.Value) *engine.Value { return x.ReflectPad(pad) }
}

// ConvShape describes a convolution with a square kernel.
type ConvShape struct {
	In, Out, Kernel int
	Stride          int // 0 means 1
	Pad             int // zeros on every side
	NoBias          bool
}

// Conv is a convolution. Its weight is [out, kh, kw, in].
type Conv struct {
	Weight *engine.Variable `param:"weight"`
	Bias   *engine.Variable `param:"bias"`
	window engine.Window
}

// NewConv returns a convolution.
func NewConv(shape ConvShape) *Conv {
	conv := &Conv{
		Weight: newParam(shape.Out, shape.Kernel, shape.Kernel, shape.In),
		window: engine.Window{Stride: max(shape.Stride, 1), Pad: shape.Pad},
	}
	if !shape.NoBias {
		conv.Bias = newParam(shape.Out)
	}
	return conv
}

// Forward implements Layer.
func (c *Conv) Forward(x *engine.Value) *engine.Value {
	return x.Conv(read(x, c.Weight), read(x, c.Bias), c.window)
}

// ConvTranspose enlarges an image by exactly its stride. Its weight is [in, kh, kw, out].
type ConvTranspose Conv

// NewConvTranspose returns a transposed convolution.
func NewConvTranspose(shape ConvShape) *ConvTranspose {
	conv := (*ConvTranspose)(NewConv(shape))
	conv.Weight = newParam(shape.In, shape.Kernel, shape.Kernel, shape.Out)
	return conv
}

// Forward implements Layer.
func (c *ConvTranspose) Forward(x *engine.Value) *engine.Value {
	_, height, width, _ := x.Shape.NHWC()
	return x.ConvTranspose(read(x, c.Weight), read(x, c.Bias), c.window, height*c.window.Stride, width*c.window.Stride)
}

const normEpsilon = 1e-5

// InstanceNorm normalises each channel by the image's own statistics. The zero
// value has no scale and shift.
type InstanceNorm struct {
	Scale *engine.Variable `param:"weight"`
	Shift *engine.Variable `param:"bias"`
}

// NewAffineNorm returns an instance norm with a learned scale and shift.
func NewAffineNorm(channels int) InstanceNorm {
	return InstanceNorm{Scale: newParam(channels), Shift: newParam(channels)}
}

// Forward implements Layer.
func (n InstanceNorm) Forward(x *engine.Value) *engine.Value {
	return x.InstanceNorm(read(x, n.Scale), read(x, n.Shift), normEpsilon)
}

// GroupNorm normalises each image in groups of neighbouring channels.
type GroupNorm struct {
	Scale   *engine.Variable `param:"weight"`
	Shift   *engine.Variable `param:"bias"`
	groups  int
	epsilon float32
}

// NewGroupNorm returns a group norm.
func NewGroupNorm(groups, channels int, epsilon float32) *GroupNorm {
	return &GroupNorm{newParam(channels), newParam(channels), groups, epsilon}
}

// Forward implements Layer.
func (n *GroupNorm) Forward(x *engine.Value) *engine.Value {
	return x.GroupNorm(n.groups, read(x, n.Scale), read(x, n.Shift), n.epsilon)
}

// newParam allocates nothing, so a file's tensors are checked against a network
// before any memory is spent on what the file claims.
func newParam(shape ...int) *engine.Variable { return &engine.Variable{Shape: shape} }

// read brings a parameter, if there is one, into x's graph.
func read(x *engine.Value, param *engine.Variable) *engine.Value {
	if param == nil {
		return nil
	}
	if param.Fill == nil && param.Data == nil {
		panic("nn: a parameter has no values; call Init or Load first")
	}
	return x.Graph().Read(param)
}
