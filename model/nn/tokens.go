package nn

import "frost/engine"

// Linear multiplies each pixel, or token, by a matrix. Its weight is [out, in].
type Linear struct {
	Weight *engine.Variable `param:"weight"`
	Bias   *engine.Variable `param:"bias"`
}

// NewLinear returns a linear layer with a bias. Set Bias to nil for none.
func NewLinear(in, out int) *Linear { return &Linear{newParam(out, in), newParam(out)} }

// Forward implements Layer.
func (l *Linear) Forward(x *engine.Value) *engine.Value {
	return x.Linear(read(x, l.Weight), read(x, l.Bias))
}

// LayerNorm normalises each pixel, or token, over its channels.
type LayerNorm struct {
	Scale   *engine.Variable `param:"weight"`
	Shift   *engine.Variable `param:"bias"`
	epsilon float32
}

// NewLayerNorm returns a layer norm.
func NewLayerNorm(channels int, epsilon float32) *LayerNorm {
	return &LayerNorm{newParam(channels), newParam(channels), epsilon}
}

// Forward implements Layer.
func (n *LayerNorm) Forward(x *engine.Value) *engine.Value {
	return x.LayerNorm(read(x, n.Scale), read(x, n.Shift), n.epsilon)
}
