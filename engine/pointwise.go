package engine

import (
	"fmt"
	"slices"
)

// Func is a function of one element from each input, x and y.
type Func int

// The pointwise functions. A and B are the op's constants.
const (
	Affine    Func = iota // A·x + B
	Leaky                 // x where x > 0, else A·x
	Tanh                  // tanh x
	Abs                   // |x|
	Sqrt                  // √x
	Add                   // x + y
	Sub                   // x − y
	Mul                   // x·y
	Div                   // x/y
	LeakyGrad             // x where y > 0, else A·x
	TanhGrad              // x·(1 − y²)
	AbsGrad               // x·sign y, with sign 0 = 0
	FuncCount             // not a function: the length of this list
)

// Pointwise applies Func to one input, or to two of the same shape.
type Pointwise struct {
	allInputs
	Func Func
	A, B float32
}

func (v *Value) pointwise(fn Func, a float32, others ...*Value) *Value {
	return v.graph.apply(Pointwise{Func: fn, A: a}, append([]*Value{v}, others...)...)
}

// Affine returns scale·v + shift.
func (v *Value) Affine(scale, shift float32) *Value {
	return v.graph.apply(Pointwise{Func: Affine, A: scale, B: shift}, v)
}

// Scale returns factor·v.
func (v *Value) Scale(factor float32) *Value { return v.Affine(factor, 0) }

// ReLU zeroes negative elements.
func (v *Value) ReLU() *Value { return v.LeakyReLU(0) }

// LeakyReLU multiplies negative elements by slope, from 0 to 1. After a
// normalisation it becomes part of that op, and so of its gradient.
func (v *Value) LeakyReLU(slope float32) *Value {
	if slope < 0 || slope > 1 {
		panic(fmt.Sprintf("engine: the slope %v is outside 0..1", slope))
	}
	if v.Op == (Normalize{Slope: 1}) {
		return v.graph.apply(Normalize{Slope: slope}, v.Inputs...)
	}
	return v.pointwise(Leaky, slope)
}

// Tanh returns the hyperbolic tangent.
func (v *Value) Tanh() *Value { return v.pointwise(Tanh, 0) }

// Abs returns the absolute value.
func (v *Value) Abs() *Value { return v.pointwise(Abs, 0) }

// Sqrt returns the square root.
func (v *Value) Sqrt() *Value { return v.pointwise(Sqrt, 0) }

// Square returns v·v.
func (v *Value) Square() *Value { return v.Mul(v) }

// Add returns v + other.
func (v *Value) Add(other *Value) *Value { return v.pointwise(Add, 0, other) }

// Sub returns v − other.
func (v *Value) Sub(other *Value) *Value { return v.pointwise(Sub, 0, other) }

// Mul returns v·other.
func (v *Value) Mul(other *Value) *Value { return v.pointwise(Mul, 0, other) }

// Div returns v/other.
func (v *Value) Div(other *Value) *Value { return v.pointwise(Div, 0, other) }

func (Pointwise) shape(in []Shape) Shape {
	return shapeIf(slices.Equal(in[0], in[len(in)-1]), in[0])
}

func (op Pointwise) gradients(y, dy *Value) []*Value {
	first, last := y.Inputs[0], y.Inputs[len(y.Inputs)-1]
	switch op.Func {
	case Affine:
		return []*Value{dy.Scale(op.A)}
	case Leaky:
		return []*Value{dy.pointwise(LeakyGrad, op.A, first)}
	case Tanh:
		return []*Value{dy.pointwise(TanhGrad, 0, y)}
	case Abs:
		return []*Value{dy.pointwise(AbsGrad, 0, first)}
	case Sqrt:
		return []*Value{dy.Div(y).Scale(0.5)}
	case Add:
		return []*Value{dy, dy}
	case Sub:
		return []*Value{dy, dy.Scale(-1)}
	case Mul:
		return []*Value{dy.Mul(last), dy.Mul(first)}
	case Div:
		share := dy.Div(last)
		return []*Value{share, share.Mul(y).Scale(-1)}
	default:
		panic(fmt.Sprintf("engine: %v is itself a gradient", y))
	}
}
