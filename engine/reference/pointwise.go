package reference

import (
	"math"

	"frost/engine"
)

func leakySlope(x float64, slope float32) float64 {
	if x > 0 {
		return 1
	}
	return float64(slope)
}

func sigmoid(x float64) float64   { return 1 / (1 + math.Exp(-x)) }
func siluSlope(x float64) float64 { return sigmoid(x) * (1 + x*(1-sigmoid(x))) }
func normalCDF(x float64) float64 { return math.Erfc(-x/math.Sqrt2) / 2 }

func pointwise(op engine.Pointwise, x, y float64) float64 {
	a, b := float64(op.A), float64(op.B)
	switch op.Func {
	case engine.Affine:
		return a*x + b
	case engine.Leaky, engine.LeakyGrad:
		return x * leakySlope(y, op.A)
	case engine.Tanh:
		return math.Tanh(x)
	case engine.Abs:
		return math.Abs(x)
	case engine.Sqrt:
		return math.Sqrt(x)
	case engine.Exp:
		return math.Exp(x)
	case engine.Sigmoid:
		return sigmoid(x)
	case engine.Softplus:
		return max(x, 0) + math.Log1p(math.Exp(-math.Abs(x)))
	case engine.SiLU:
		return x * sigmoid(a*x)
	case engine.GELU:
		return x * normalCDF(x)
	case engine.Clamp:
		return min(max(x, a), b)
	case engine.Add:
		return x + y
	case engine.Sub:
		return x - y
	case engine.Mul:
		return x * y
	case engine.Div:
		return x / y
	case engine.TanhGrad:
		return x * (1 - y*y)
	case engine.AbsGrad:
		return x * (leakySlope(y, 0) - leakySlope(-y, 0))
	case engine.SiLUGrad:
		return x * siluSlope(a*y)
	case engine.GELUGrad:
		return x * (normalCDF(y) + y*math.Exp(-y*y/2)/math.Sqrt(2*math.Pi))
	case engine.ClampGrad:
		return x * (1 - leakySlope(a-y, 0)) * (1 - leakySlope(y-b, 0))
	default:
		panic("reference: a pointwise function has no definition")
	}
}
