package engine

import "slices"

// Moments holds the statistics of x [n, h, w, c] over each image's pixels, as
// [n, 2, c]: the mean, then 1/√(biased variance + Epsilon).
type Moments struct{ Epsilon float32 }

// Normalize is leaky(x̂·scale + shift), with x̂ = (x − mean)·rstd. Inputs: x, its
// Moments, and optionally scale [c] and shift [c]. Slope is the activation's
// slope below zero: 1 for none and 0 for ReLU. The gradient for x includes the
// path through the moments.
type Normalize struct{ Slope float32 }

// NormSums is the first half of Normalize's gradient: Σg and Σg·x̂ over each
// image's pixels, as [n, 2, c], where g is dy through the activation. Inputs:
// dy, then Normalize's.
type NormSums struct{ Slope float32 }

// NormGrad is Normalize's gradient for x: scale·rstd·(g − Σg/p − x̂·Σg·x̂/p) for
// p pixels. Inputs: the NormSums, then its inputs.
type NormGrad struct{ Slope float32 }

// InstanceNorm normalises each channel of each image, then applies scale and
// shift, which are both nil or both [c]. It cancels the bias of a convolution
// just before it, so that bias is left out and gets no gradient.
func (v *Value) InstanceNorm(scale, shift *Value, epsilon float32) *Value {
	x := v.withoutBias()
	inputs := []*Value{x, v.graph.apply(Moments{epsilon}, x)}
	if scale != nil {
		inputs = append(inputs, scale, shift)
	}
	return v.graph.apply(Normalize{Slope: 1}, inputs...)
}

func (Moments) shape(in []Shape) Shape {
	if len(in[0]) != 4 {
		return nil
	}
	return Shape{in[0][0], 2, in[0][3]}
}

func (Normalize) shape(in []Shape) Shape {
	channels := in[0][3:]
	return shapeIf(len(in) == 2 || slices.Equal(in[2], channels) && slices.Equal(in[3], channels), in[0])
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
