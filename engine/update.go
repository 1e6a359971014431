package engine

import (
	"math"
	"slices"
)

// Keep is the choice that makes Exchange leave the pool alone.
const Keep = -1

// Exchange trades images with a pool that stays on the device. Inputs: pool
// [slots, ...], images [n, ...] and choices [n, 2]. For each image in turn, the
// result is the pool's slot choices[i, 0], and then the image is stored in slot
// choices[i, 1]. A first choice of Keep gives the image itself, and a second
// stores nothing. No gradient flows through it.
type Exchange struct{}

// Exchange trades the images in v with pool, as choices say.
func (v *Value) Exchange(pool *Variable, choices *Value) *Value {
	return v.graph.apply(Exchange{}, v.graph.Read(pool), v, choices)
}

func (Exchange) shape(in []Shape) Shape {
	return shapeIf(slices.Equal(in[0][1:], in[1][1:]) && slices.Equal(in[2], Shape{in[1][0], 2}), in[1])
}

func (Exchange) updates(inputs []*Value) []*Value { return inputs[:1] }

// Assign overwrites a variable. Inputs: the variable, its new value and optionally
// a scalar, the share of the way to go to it. The result is a scalar that means nothing.
type Assign struct{}

// Assign stores v in a variable of its shape. Values that run later read the new
// contents, and so do gradients that run later: build those on v instead.
func (v *Value) Assign(variable *Variable) { v.graph.apply(Assign{}, v.graph.Read(variable), v) }

// Attract moves a variable a share of the way to v, as Assign would all of it.
func (v *Value) Attract(variable *Variable, share *Value) {
	v.graph.apply(Assign{}, v.graph.Read(variable), v, share)
}

func (Assign) shape(in []Shape) Shape {
	return shapeIf(slices.Equal(in[0], in[1]) && (len(in) == 2 || in[2].Len() == 1), Shape{1})
}

func (Assign) updates(inputs []*Value) []*Value { return inputs[:1] }

// Adam is one optimiser step over many weights. Inputs: the rates, then for
// each weight the four values of an AdamOperands. The result is the L2 norm of
// all the gradients; if it is not finite, nothing is changed. Otherwise
//
//	g ← g·min(1, MaxNorm/(norm + ClipEpsilon)), unless MaxNorm is 0
//	m ← Beta1·m + (1 − Beta1)·g
//	v ← Beta2·v + (1 − Beta2)·g²
//	w ← rates[2]·w − rates[0]·m/(rates[1]·√v + Epsilon)
type Adam struct {
	Beta1, Beta2, Epsilon float64
	// Decay is AdamW's decoupled weight decay. It reaches the op through SetRates.
	Decay   float64
	MaxNorm float64
}

// ClipEpsilon is what PyTorch adds to a norm before it clips by it.
const ClipEpsilon = 1e-6

// Clip returns what the gradients are multiplied by, given their norm.
func (op Adam) Clip(norm float64) float64 {
	if op.MaxNorm == 0 {
		return 1
	}
	return min(1, op.MaxNorm/(norm+ClipEpsilon))
}

// AdamState is a weight with its two running moments.
type AdamState struct{ Weight, First, Second *Variable }

// NewAdamState starts a weight's moments at zero.
func NewAdamState(weight *Variable) AdamState {
	return AdamState{weight, NewVariable(weight.Shape...), NewVariable(weight.Shape...)}
}

// AdamOperands are one weight's inputs to an Adam value.
type AdamOperands struct{ Weight, Gradient, First, Second *Value }

// AdamRates is the length of the rates input.
const AdamRates = 3

// SetRates fills the rates input for a learning rate and a step counted from 1.
func (op Adam) SetRates(rates []float32, learningRate float64, step int) {
	rates[0] = float32(learningRate / (1 - math.Pow(op.Beta1, float64(step))))
	rates[1] = float32(1 / math.Sqrt(1-math.Pow(op.Beta2, float64(step))))
	rates[2] = float32(1 - learningRate*op.Decay)
}

// Step updates each state by its gradient, passing over nil gradients, and
// returns their norm. Values made before it see the old weights.
func (op Adam) Step(rates *Value, states []AdamState, gradients []*Value) *Value {
	g := rates.graph
	inputs := []*Value{rates}
	for i, state := range states {
		if gradients[i] != nil {
			inputs = append(inputs, g.Read(state.Weight), gradients[i], g.Read(state.First), g.Read(state.Second))
		}
	}
	return g.apply(op, inputs...)
}

// Operands groups the inputs of an Adam value by weight.
func (Adam) Operands(inputs []*Value) []AdamOperands {
	var operands []AdamOperands
	for group := range slices.Chunk(inputs[1:], 4) {
		operands = append(operands, AdamOperands{group[0], group[1], group[2], group[3]})
	}
	return operands
}

func (Adam) shape(in []Shape) Shape {
	for i, shape := range in[1:] {
		if !slices.Equal(shape, in[1+i/4*4]) {
			return nil
		}
	}
	return shapeIf(slices.Equal(in[0], Shape{AdamRates}), Shape{1})
}

func (op Adam) updates(inputs []*Value) []*Value {
	var updated []*Value
	for _, operands := range op.Operands(inputs) {
		updated = append(updated, operands.Weight, operands.First, operands.Second)
	}
	return updated
}
