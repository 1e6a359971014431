package turbo

import "frost/engine"

// layer is a convolution or a linear layer, with or without a LoRA adapter:
// y = base(x) + scale·Up(Down(x)).
type layer struct {
	Weight *engine.Variable `param:"weight"`
	Bias   *engine.Variable `param:"bias"`
	Down   *engine.Variable `param:"lora_A.weight"`
	Up     *engine.Variable `param:"lora_B.weight"`
	window engine.Window
	scale  float32
	// plain layers never get an adapter.
	plain bool
}

func unset(shape ...int) *engine.Variable { return &engine.Variable{Shape: shape} }

func newLinear(in, out int) *layer {
	return &layer{Weight: unset(out, in), Bias: unset(out), window: engine.Window{Stride: 1}}
}

// newConv returns a convolution that keeps the picture's size.
func newConv(in, out, kernel int) *layer {
	return &layer{Weight: unset(out, kernel, kernel, in), Bias: unset(out), window: engine.Window{Stride: 1, Pad: kernel / 2}}
}

// newHalving returns a 3×3 convolution of stride 2.
func newHalving(channels, pad int) *layer {
	l := newConv(channels, channels, 3)
	l.window = engine.Window{Stride: 2, Pad: pad}
	return l
}

func (l *layer) withoutBias() *layer {
	l.Bias = nil
	return l
}

func (l *layer) withoutAdapter() *layer {
	l.plain = true
	return l
}

func (l *layer) adapt(rank int, scale float32) {
	shape := l.Weight.Shape
	l.Down, l.Up, l.scale = unset(append([]int{rank}, shape[1:]...)...), unset(shape[0], rank), scale
	if len(shape) == 4 {
		l.Up = unset(shape[0], 1, 1, rank)
	}
}

func (l *layer) Forward(x *engine.Value) *engine.Value {
	y := multiply(x, l.Weight, l.Bias, l.window)
	if l.Down == nil {
		return y
	}
	narrow := multiply(x, l.Down, nil, l.window)
	if l.scale != 1 {
		narrow = narrow.Scale(l.scale)
	}
	return y.Add(multiply(narrow, l.Up, nil, engine.Window{Stride: 1}))
}

func multiply(x *engine.Value, weight, bias *engine.Variable, window engine.Window) *engine.Value {
	var offset *engine.Value
	if bias != nil {
		offset = x.Graph().Read(bias)
	}
	if len(weight.Shape) == 2 {
		return x.Linear(x.Graph().Read(weight), offset)
	}
	return x.Conv(x.Graph().Read(weight), offset, window)
}

// once is Forward for a graph that runs a single time. It leaves no packed copy with the weight.
func (l *layer) once(x *engine.Value) *engine.Value {
	passing := *l
	passing.Weight = engine.Deferred(l.Weight.Fill, l.Weight.Shape...)
	return passing.Forward(x)
}
