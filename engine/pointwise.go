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
	Exp                   // eˣ
	Sigmoid               // σ(x) = 1/(1 + e⁻ˣ)
	Softplus              // ln(1 + eˣ)
	SiLU                  // x·σ(A·x)
	GELU                  // x·Φ(x), with Φ the normal distribution function
	Clamp                 // x held to A..B
	Add                   // x + y
	Sub                   // x − y
	Mul                   // x·y
	Div                   // x/y
	LeakyGrad             // x where y > 0, else A·x
	TanhGrad              // x·(1 − y²)
	AbsGrad               // x·sign y, with sign 0 = 0
	SiLUGrad              // x times SiLU's slope at y
	GELUGrad              // x times GELU's slope at y
	ClampGrad             // x where A ≤ y ≤ B, else 0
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
	if norm, ok := v.bareNorm(); ok {
		norm.Slope = slope
		return v.graph.apply(norm, v.Inputs...)
	}
	return v.pointwise(Leaky, slope)
}

// SiLU returns v·σ(v). After a normalisation it becomes part of that op.
func (v *Value) SiLU() *Value {
	if norm, ok := v.bareNorm(); ok {
		norm.SiLU = true
		return v.graph.apply(norm, v.Inputs...)
	}
	return v.pointwise(SiLU, 1)
}

// QuickGELU returns v·σ(1.702·v), CLIP's stand-in for GELU.
func (v *Value) QuickGELU() *Value { return v.pointwise(SiLU, 1.702) }

// GELU returns v·Φ(v), in the exact form that uses erf.
func (v *Value) GELU() *Value { return v.pointwise(GELU, 0) }

// Exp returns e to the power of v.
func (v *Value) Exp() *Value { return v.pointwise(Exp, 0) }

// Sigmoid returns 1/(1 + e⁻ᵛ).
func (v *Value) Sigmoid() *Value { return v.pointwise(Sigmoid, 0) }

// Softplus returns ln(1 + eᵛ), without overflow.
func (v *Value) Softplus() *Value { return v.pointwise(Softplus, 0) }

// Clamp holds elements to low..high. Outside that range the gradient is zero.
func (v *Value) Clamp(low, high float32) *Value {
	return v.graph.apply(Pointwise{Func: Clamp, A: low, B: high}, v)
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
		if op.A == 1 {
			return []*Value{dy}
		}
		return []*Value{dy.Scale(op.A)}
	case Leaky:
		return []*Value{dy.pointwise(LeakyGrad, op.A, first)}
	case Tanh:
		return []*Value{dy.pointwise(TanhGrad, 0, y)}
	case Abs:
		return []*Value{dy.pointwise(AbsGrad, 0, first)}
	case Sqrt:
		return []*Value{dy.Div(y).Scale(0.5)}
	case Exp:
		return []*Value{dy.Mul(y)}
	case Sigmoid:
		share := dy.Mul(y)
		return []*Value{share.Sub(share.Mul(y))}
	case Softplus:
		return []*Value{dy.Mul(first.Sigmoid())}
	case SiLU:
		return []*Value{dy.pointwise(SiLUGrad, op.A, first)}
	case GELU:
		return []*Value{dy.pointwise(GELUGrad, 0, first)}
	case Clamp:
		return []*Value{y.graph.apply(Pointwise{Func: ClampGrad, A: op.A, B: op.B}, dy, first)}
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
