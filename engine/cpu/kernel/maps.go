package kernel

// Func is an elementwise kernel. Its comment gives the operands in order, with
// k0, k1, … for the constants and leaky(v) = v > 0 ? v : k0·v.
type Func int

// The elementwise kernels.
const (
	Affine        Func = iota // out, x: out = k0·x + k1
	Accumulate                // out, x: out += k0·x
	Approach                  // out, x: out += k0·(x − out)
	Leaky                     // out, x: out = leaky(x), for k0 in 0..1
	Bias                      // out, x: out = leaky(out + x)
	Tanh                      // out, x
	Abs                       // out, x
	Sqrt                      // out, x
	Exp                       // out, x
	Sigmoid                   // out, x
	Softplus                  // out, x. It has no assembly, as only logits need it
	SiLU                      // out, x: out = x·σ(k0·x)
	GELU                      // out, x
	Clamp                     // out, x: out = x held to k0..k1
	Max                       // out, x, y
	Add                       // out, x, y
	Sub                       // out, x, y
	Mul                       // out, x, y
	Div                       // out, x, y
	LeakyGrad                 // out, dy, x: out = x > 0 ? dy : k0·dy
	TanhGrad                  // out, dy, y: out = dy·(1 − y²)
	AbsGrad                   // out, dy, x: out = dy·sign x
	SiLUGrad                  // out, dy, x
	GELUGrad                  // out, dy, x
	ClampGrad                 // out, dy, x
	Claim                     // out, share, x, peak: where x is not below peak, moves share to out
	AddProduct                // out, x, y: out += x·y
	ExpSum                    // x, sum, peak: x becomes e^(x − peak), which is added to sum
	ScaleRow                  // out, x, scale, shift: out = (k0·x + k1)·scale + shift
	Normalize                 // out, x, gain, offset: out = leaky(x·gain + offset)
	NormalizeAdd              // out, x, gain, offset, y: Normalize's result + y
	NormGrad                  // out, dy, x, gain, offset, tilt, lift: out = g·gain + x·tilt + lift
	NormalizeSiLU             // Normalize, with SiLU for leaky
	NormGradSiLU              // NormGrad, likewise
	Adam                      // w, g, m, v: m = k0·m + k1·g; v = k2·v + k3·g²; w = k7·w − k4·m/(k5·√v + k6)
	Scales                    // peak, unit, sum: unit = max(k0·peak, k1·sum, k2), and peak becomes 1/unit
	Pair                      // out, x, y, scale: out = the pair of x·scale and y·scale, rounded

	// In the rest, the operands that are added to have a stride of 0.

	Sum          // sum, x
	Squares      // sum, x: adds x²
	Deviations   // sum, squares, x, pivot: adds x − pivot and its square
	NormSums     // sum, dot, dy, x, gain, offset, mean: adds g and g·(x − mean), g being dy through Normalize's leaky
	NormSumsSiLU // NormSums, likewise
	Magnitudes   // peak, sum, x: takes the larger of, and adds, |x|
	funcCount
)

const maxOperands = 7

// Constants are a map's scalar arguments.
type Constants [8]float32

// mapArgs is a map as assembly reads it.
type mapArgs struct {
	data          [maxOperands]*float32
	strides       [maxOperands]int // in bytes
	rows, vectors int
	back, done    int // bytes from a row's end to its start, and those of it that are summed
	constants     Constants
}

// Map applies fn to rows × width elements of the operands.
func (r *Runner) Map(fn Func, k Constants, rows, width int, operands ...Strided) {
	if rows == 0 {
		return
	}
	args, done := &r.mapping, 0
	args.constants = k
	for set := r.set; set.maps[fn] != nil && done < width; set = set.narrower {
		columns := (width - done) &^ (set.Lanes - 1)
		if columns == 0 {
			continue
		}
		for i := range operands {
			operand := &operands[i]
			args.data[i] = reach(operand.Data[done:], (rows-1)*operand.Stride+columns-1)
			args.strides[i] = operand.Stride * floatBytes
		}
		args.rows, args.vectors, args.back, args.done = rows, set.vectorsIn(columns), -columns*floatBytes, 0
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
