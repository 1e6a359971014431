package kernel

import "math"

func (fn Func) mapPlain(k *Constants, o *[maxOperands][]float32) {
	for i := range o[0] {
		switch fn {
		case Normalize:
			o[0][i] = leaky(o[1][i]*o[2][i]+o[3][i], k[0])
		case NormalizeSiLU:
			o[0][i] = SiLU.unary(&Constants{1}, o[1][i]*o[2][i]+o[3][i])
		case Claim:
			if o[2][i] >= o[3][i] {
				o[0][i], o[1][i] = o[0][i]+o[1][i], 0
			}
		case AddProduct:
			o[0][i] += o[1][i] * o[2][i]
		case ExpSum:
			o[0][i] = Exp.unary(k, o[0][i]-o[2][i])
			o[1][i] += o[0][i]
		case ScaleRow:
			o[0][i] = (k[0]*o[1][i]+k[1])*o[2][i] + o[3][i]
		case NormalizeAdd:
			o[0][i] = leaky(o[1][i]*o[2][i]+o[3][i], k[0]) + o[4][i]
		case Deviations:
			deviation := o[2][i] - o[3][i]
			o[0][i] += deviation
			o[1][i] += deviation * deviation
		case NormSums, NormSumsSiLU:
			g := fn.throughNorm(o[2][i], o[3][i]*o[4][i]+o[5][i], k[0])
			o[0][i] += g
			o[1][i] += g * (o[3][i] - o[6][i])
		case NormGrad, NormGradSiLU:
			o[0][i] = fn.throughNorm(o[1][i], o[2][i]*o[3][i]+o[4][i], k[0])*o[3][i] + (o[2][i]*o[5][i] + o[6][i])
		case Adam:
			o[2][i] = k[0]*o[2][i] + k[1]*o[1][i]
			o[3][i] = k[2]*o[3][i] + k[3]*o[1][i]*o[1][i]
			o[0][i] = k[7]*o[0][i] - k[4]*o[2][i]/(k[5]*float32(math.Sqrt(float64(o[3][i])))+k[6])
		case Magnitudes:
			magnitude := max(o[2][i], -o[2][i])
			o[0][i], o[1][i] = max(o[0][i], magnitude), o[1][i]+magnitude
		case Scales:
			o[1][i] = max(k[0]*o[0][i], k[1]*o[2][i], k[2])
			o[0][i] = 1 / o[1][i]
		case Pair:
			o[0][i] = pairOf(float64(o[1][i])*float64(o[3][i]), float64(o[2][i])*float64(o[3][i]))
		case Sum:
			o[0][i] += o[1][i]
		case Squares:
			o[0][i] += o[1][i] * o[1][i]
		case Bias:
			o[0][i] = leaky(o[0][i]+o[1][i], k[0])
		case Approach:
			o[0][i] += k[0] * (o[1][i] - o[0][i])
		case Accumulate:
			o[0][i] += k[0] * o[1][i]
		case Affine, Leaky, Tanh, Abs, Sqrt, Exp, Sigmoid, Softplus, SiLU, GELU, Clamp:
			o[0][i] = fn.unary(k, o[1][i])
		default:
			o[0][i] = fn.binary(k, o[1][i], o[2][i])
		}
	}
}

func (fn Func) unary(k *Constants, x float32) float32 {
	switch fn {
	case Affine:
		return k[0]*x + k[1]
	case Leaky:
		return leaky(x, k[0])
	case Tanh:
		return float32(math.Tanh(float64(x)))
	case Exp:
		return float32(math.Exp(float64(x)))
	case Sigmoid:
		return sigmoid(x)
	case Softplus:
		return max(x, 0) + float32(math.Log1p(math.Exp(-math.Abs(float64(x)))))
	case SiLU:
		return x * sigmoid(k[0]*x)
	case GELU:
		return x * normalCDF(x)
	case Clamp:
		return min(max(x, k[0]), k[1])
	case Abs:
		return max(x, -x)
	default:
		return float32(math.Sqrt(float64(x)))
	}
}

func (fn Func) binary(k *Constants, x, y float32) float32 {
	switch fn {
	case Add:
		return x + y
	case Sub:
		return x - y
	case Mul:
		return x * y
	case Div:
		return x / y
	case Max:
		return max(x, y)
	case SiLUGrad:
		return siluGrad(x, k[0]*y)
	case GELUGrad:
		return x * (normalCDF(y) + y*Exp.unary(k, -y*y/2)/(math.Sqrt2*math.SqrtPi))
	case ClampGrad:
		if y < k[0] || y > k[1] {
			return 0
		}
		return x
	case LeakyGrad:
		return leakyGrad(x, y, k[0])
	case TanhGrad:
		return x * (1 - y*y)
	default:
		return leakyGrad(x, y, 0) - leakyGrad(x, -y, 0)
	}
}

func leaky(x, slope float32) float32 { return leakyGrad(x, x, slope) }

func leakyGrad(dy, x, slope float32) float32 {
	if x > 0 {
		return dy
	}
	return slope * dy
}

func (fn Func) throughNorm(dy, x, slope float32) float32 {
	if fn == NormSumsSiLU || fn == NormGradSiLU {
		return siluGrad(dy, x)
	}
	return leakyGrad(dy, x, slope)
}

func sigmoid(x float32) float32   { return float32(1 / (1 + math.Exp(-float64(x)))) }
func normalCDF(x float32) float32 { return float32(math.Erfc(-float64(x)/math.Sqrt2) / 2) }

func siluGrad(dy, x float32) float32 {
	s := sigmoid(x)
	return dy * s * (1 + x*(1-s))
}
