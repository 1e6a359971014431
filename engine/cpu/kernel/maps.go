package kernel

import "math"

// Func is an elementwise kernel. Its comment gives the operands in order, with
// k0, k1, … for the constants and leaky(v) = v > 0 ? v : k0·v.
type Func int

// The elementwise kernels.
const (
	Affine       Func = iota // out, x: out = k0·x + k1
	Accumulate               // out, x: out += k0·x
	Leaky                    // out, x: out = leaky(x), for k0 in 0..1
	Tanh                     // out, x
	Abs                      // out, x
	Sqrt                     // out, x
	Add                      // out, x, y
	Sub                      // out, x, y
	Mul                      // out, x, y
	Div                      // out, x, y
	LeakyGrad                // out, dy, x: out = x > 0 ? dy : k0·dy
	TanhGrad                 // out, dy, y: out = dy·(1 − y²)
	AbsGrad                  // out, dy, x: out = dy·sign x
	Normalize                // out, x, gain, offset: out = leaky(x·gain + offset)
	NormalizeAdd             // out, x, gain, offset, y: Normalize's result + y
	Deviations               // sum, squares, x, pivot: adds x − pivot and its square
	NormSums                 // sum, dot, dy, x, gain, offset, mean: adds g and g·(x − mean), g being dy through Normalize's leaky
	NormGrad                 // out, dy, x, gain, offset, tilt, lift: out = g·gain + x·tilt + lift
	Adam                     // w, g, m, v: m = k0·m + k1·g; v = k2·v + k3·g²; w −= k4·m/(k5·√v + k6)
	Magnitudes               // peak, sum, x: takes the larger of, and adds, |x|
	Scales                   // peak, unit, sum: unit = max(k0·peak, k1·sum, k2), and peak becomes 1/unit
	Pair                     // out, x, y, scale: out = the pair of x·scale and y·scale, rounded
	funcCount
)

const maxOperands = 7

// Constants are a map's scalar arguments.
type Constants [7]float32

// mapArgs is a map as assembly reads it.
type mapArgs struct {
	data          [maxOperands]*float32
	skips         [maxOperands]int // bytes from a row's end to the next row
	rows, vectors int
	constants     Constants
}

// Map applies fn to rows × width elements of the operands.
func (r *Runner) Map(fn Func, k Constants, rows, width int, operands ...Strided) {
	if rows == 0 {
		return
	}
	args, done := &r.mapping, 0
	args.constants = k
	for set := r.set; set.narrower != nil && done < width; set = set.narrower {
		columns := (width - done) &^ (set.Lanes - 1)
		if columns == 0 {
			continue
		}
		for i, operand := range operands {
			args.data[i] = reach(operand.Data[done:], (rows-1)*operand.Stride+columns-1)
			args.skips[i] = (operand.Stride - columns) * floatBytes
		}
		args.rows, args.vectors = rows, set.vectorsIn(columns)
		set.maps[fn](args)
		done += columns
	}
	for row := 0; row < rows && done < width; row++ {
		var spans [maxOperands][]float32
		for i, operand := range operands {
			spans[i] = operand.Data[row*operand.Stride:][done:width]
		}
		fn.mapPlain(&k, &spans)
	}
}

func (fn Func) mapPlain(k *Constants, o *[maxOperands][]float32) {
	for i := range o[0] {
		switch fn {
		case Normalize:
			o[0][i] = leaky(o[1][i]*o[2][i]+o[3][i], k[0])
		case NormalizeAdd:
			o[0][i] = leaky(o[1][i]*o[2][i]+o[3][i], k[0]) + o[4][i]
		case Deviations:
			deviation := o[2][i] - o[3][i]
			o[0][i] += deviation
			o[1][i] += deviation * deviation
		case NormSums:
			g := leakyGrad(o[2][i], o[3][i]*o[4][i]+o[5][i], k[0])
			o[0][i] += g
			o[1][i] += g * (o[3][i] - o[6][i])
		case NormGrad:
			o[0][i] = leakyGrad(o[1][i], o[2][i]*o[3][i]+o[4][i], k[0])*o[3][i] + (o[2][i]*o[5][i] + o[6][i])
		case Adam:
			o[2][i] = k[0]*o[2][i] + k[1]*o[1][i]
			o[3][i] = k[2]*o[3][i] + k[3]*o[1][i]*o[1][i]
			o[0][i] -= k[4] * o[2][i] / (k[5]*float32(math.Sqrt(float64(o[3][i]))) + k[6])
		case Magnitudes:
			magnitude := max(o[2][i], -o[2][i])
			o[0][i], o[1][i] = max(o[0][i], magnitude), o[1][i]+magnitude
		case Scales:
			o[1][i] = max(k[0]*o[0][i], k[1]*o[2][i], k[2])
			o[0][i] = 1 / o[1][i]
		case Pair:
			o[0][i] = pairOf(o[1][i]*o[3][i], o[2][i]*o[3][i])
		case Accumulate:
			o[0][i] += k[0] * o[1][i]
		case Affine, Leaky, Tanh, Abs, Sqrt:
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
