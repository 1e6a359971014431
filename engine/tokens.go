package engine

import "slices"

// A transformer's tokens are the pixels of an [n, h, w, c] value, in their order.

// LayerNorm normalises each pixel over its channels, by the biased variance
// plus Epsilon. Inputs: x, scale [c] and shift [c].
type LayerNorm struct {
	allInputs
	Epsilon float32
}

// LayerNormGrad is LayerNorm's gradient for x. Inputs: dy, x and scale.
type LayerNormGrad struct{ Epsilon float32 }

// LayerNorm normalises each pixel over its channels, then scales and shifts it.
func (v *Value) LayerNorm(scale, shift *Value, epsilon float32) *Value {
	return v.graph.apply(LayerNorm{Epsilon: epsilon}, v, scale, shift)
}

func (LayerNorm) shape(in []Shape) Shape {
	return shapeIf(len(in[0]) == 4 && slices.Equal(in[1], in[0][3:]) && slices.Equal(in[2], in[1]), in[0])
}

func (LayerNormGrad) shape(in []Shape) Shape { return in[0] }

func (op LayerNorm) gradients(y, dy *Value) []*Value {
	g, x, scale := y.graph, y.Inputs[0], y.Inputs[1]
	constant := func(value float32) *Value {
		return g.Constant(slices.Repeat([]float32{value}, scale.Shape[0]), scale.Shape...)
	}
	standard := x.LayerNorm(constant(1), constant(0), op.Epsilon)
	return []*Value{g.apply(LayerNormGrad{op.Epsilon}, dy, x, scale), dy.Mul(standard).Sum(0, 3), dy.Sum(0, 3)}
}

// Attention is softmax(q·kᵀ/√d)·v for each image and head, where a head has d
// neighbouring channels. Inputs: q [n, _, _, c], then k and v of one shape
// [n, _, _, c]. The result has q's shape. Back ends work in blocks, and never
// hold all the scores.
type Attention struct {
	allInputs
	Heads int
	// Causal lets query i see only the keys up to i.
	Causal bool
}

// AttentionGrad is Attention's gradients for q, k and v, joined in that order as
// [n, 1, queries + 2·keys, c]. Inputs: q, k, v, the result, and dy.
type AttentionGrad struct {
	Heads  int
	Causal bool
}

// Attention lets the queries in v attend to all the keys.
func (v *Value) Attention(keys, values *Value, heads int) *Value {
	return v.graph.apply(Attention{Heads: heads}, v, keys, values)
}

// CausalAttention lets each query in v attend to the keys up to its own place.
func (v *Value) CausalAttention(keys, values *Value, heads int) *Value {
	return v.graph.apply(Attention{Heads: heads, Causal: true}, v, keys, values)
}

// Tokens is the number of pixels in each image of a four-axis shape.
func (s Shape) Tokens() int { return s[1] * s[2] }

func (op Attention) shape(in []Shape) Shape {
	q, k := in[0], in[1]
	if len(q) != 4 || len(k) != 4 || op.Heads < 1 {
		return nil
	}
	return shapeIf(slices.Equal(k, in[2]) && q[0] == k[0] && q[3] == k[3] && q[3]%op.Heads == 0, q)
}

func (AttentionGrad) shape(in []Shape) Shape {
	return Shape{in[0][0], 1, in[0].Tokens() + 2*in[1].Tokens(), in[0][3]}
}

func (op Attention) gradients(y, dy *Value) []*Value {
	joined := y.graph.apply(AttentionGrad{op.Heads, op.Causal}, append(slices.Clone(y.Inputs), y, dy)...)
	var shares []*Value
	first := 0
	for _, input := range y.Inputs {
		end := first + input.Shape.Tokens()
		shares, first = append(shares, joined.Slice(2, first, end).Reshape(input.Shape...)), end
	}
	return shares
}
