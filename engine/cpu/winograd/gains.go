package winograd

import "math"

// Rounded lists the transforms whose results may be rounded as they are made.
var Rounded = []Transform{Input, Schemes[2].OutputGrad, Schemes[3].OutputGrad, Schemes[4].OutputGrad}

// Gains holds, for each transform and each position of its result, the L2 norm of
// the coefficients. Divided by it, a result is at most its tile's L2 norm.
var Gains = gains()

func gains() [][]float32 {
	all := make([][]float32, len(Matrices))
	for t, m := range Matrices {
		for _, row := range m {
			for _, column := range m {
				all[t] = append(all[t], float32(norm(row)*norm(column)))
			}
		}
	}
	return all
}

func norm(row []float32) (length float64) {
	for _, c := range row {
		length = math.Hypot(length, float64(c))
	}
	return length
}
