package engine

import "slices"

// Moments holds the statistics of x [n, h, w, c] over each image's pixels and
// each Group neighbouring channels, as [n, 2, c]: the mean, then
// 1/√(biased variance + Epsilon). Every channel has its group's.
type Moments struct {
	Epsilon float32
	Group   int
}

// Normalize is the activation of x̂·scale + shift, with x̂ = (x − mean)·rstd.
// Inputs: x, its Moments, and optionally scale [c] and shift [c]. The gradient
// for x includes the path through the moments.
type Normalize struct {
	// Slope is the activation's slope below zero: 1 for none and 0 for ReLU.
	Slope float32
	// SiLU makes the activation v·σ(v) instead.
	SiLU  bool
	Group int
}

// NormSums is the first half of Normalize's gradient: Σg and Σg·x̂ over each
// image's pixels, as [n, 2, c], where g is dy through the activation. Inputs:
// dy, then Normalize's.
type NormSums Normalize

// NormGrad is Normalize's gradient for x: rstd·(scale·g − a − x̂·b), where a and
// b are the means of scale·g and scale·g·x̂ over the pixels and the group.
// Inputs: the NormSums, then its inputs.
type NormGrad Normalize

// InstanceNorm normalises each channel of each image, then applies scale and
// shift, which are both nil or both [c]. It cancels the bias of a convolution
// just before it, so that bias is left out and gets no gradient.
func (v *Value) InstanceNorm(scale, shift *Value, epsilon float32) *Value {
	return v.withoutBias().GroupNorm(v.Shape[len(v.Shape)-1], scale, shift, epsilon)
}

// GroupNorm normalises each image in that many groups of neighbouring channels,
// then applies scale and shift, which are both nil or both [c].
func (v *Value) GroupNorm(groups int, scale, shift *Value, epsilon float32) *Value {
	group := 0 // fits no shape
	if channels := v.Shape[len(v.Shape)-1]; channels%groups == 0 {
		group = channels / groups
	}
	moments := v.graph.apply(Moments{epsilon, group}, v)
	if replace := v.graph.replaceMoments; replace != nil {
		moments = replace(moments)
	}
	inputs := []*Value{v, moments}
	if scale != nil {
		inputs = append(inputs, scale, shift)
	}
	return v.graph.apply(Normalize{Slope: 1, Group: group}, inputs...)
}

// ReplaceMoments passes the Moments of each instance or group norm built from
// now on through replace, which may record them, or return others of the same
// shape. Tiles of a picture can so share the statistics of the whole.
func (g *Graph) ReplaceMoments(replace func(computed *Value) *Value) { g.replaceMoments = replace }

// bareNorm returns v's op, if v is a normalisation that has no activation yet.
func (v *Value) bareNorm() (Normalize, bool) {
	op, ok := v.Op.(Normalize)
	return op, ok && op.Slope == 1 && !op.SiLU
}

func (op Moments) shape(in []Shape) Shape {
	if len(in[0]) != 4 || op.Group < 1 {
		return nil
	}
	return Shape{in[0][0], 2, in[0][3]}
}

func (Normalize) shape(in []Shape) Shape {
	channels := in[0][3:]
	affineFits := len(in) == 2 || slices.Equal(in[2], channels) && slices.Equal(in[3], channels)
	return shapeIf(affineFits && slices.Equal(in[1], Shape{in[0][0], 2, in[0][3]}), in[0])
}

func (NormSums) shape(in []Shape) Shape { return in[2] }
func (NormGrad) shape(in []Shape) Shape { return in[1] }

func (Normalize) flows(input int) bool { return input != 1 }

func (op Normalize) gradients(y, dy *Value) []*Value {
	operands := append([]*Value{dy}, y.Inputs...)
	sums := y.graph.apply(NormSums(op), operands...)
	dx := y.graph.apply(NormGrad(op), append([]*Value{sums}, operands...)...)
	if len(y.Inputs) == 2 {
		return []*Value{dx, nil}
	}
	return []*Value{dx, nil, sums.Slice(1, 1, 2).Sum(0, 2), sums.Slice(1, 0, 1).Sum(0, 2)}
}
