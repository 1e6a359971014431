package winograd

import "math"

// Rounded lists the transforms whose results may be rounded as they are made.
var Rounded = []Transform{Input, Schemes[2].OutputGrad, Schemes[3].OutputGrad, Schemes[4].OutputGrad}

// Gains holds, for each transform and each position of its result, the L2 norm of
// the coefficients. Divided by it, a result is at most its tile's L2 norm.
var Gains = each(func(m Matrix) (gains []float32) {
	for _, row := range m {
		for _, column := range m {
			gains = append(gains, float32(norm(row, 2)*norm(column, 2)))
		}
	}
	return gains
})

// Peaks holds the most that such a quotient can be, over its tile's largest magnitude.
var Peaks = each(func(m Matrix) float32 {
	most := 0.0
	for _, row := range m {
		most = max(most, norm(row, 1)/norm(row, 2))
	}
	return float32(most * most)
})

func each[T any](of func(Matrix) T) (all []T) {
	for _, m := range Matrices {
		all = append(all, of(m))
	}
	return all
}

func norm(row []float32, power float64) (sum float64) {
	for _, c := range row {
		sum += math.Pow(math.Abs(float64(c)), power)
	}
	return math.Pow(sum, 1/power)
}
