package winograd

import "math"

// Rounded lists the transforms whose results may be rounded as they are made.
var Rounded = []Transform{Input, Schemes[2].OutputGrad, Schemes[3].OutputGrad, Schemes[4].OutputGrad}

// Gains holds, for each Rounded transform and each position of its result, the L2
// norm of the coefficients. Divided by it, a result is at most its tile's norm.
var Gains = gains()

// InputPeak is the most that a result of Input, divided by its gain, can be times
// its tile's largest magnitude.
var InputPeak = peak(Matrices[Input])

func gains() [][]float32 {
	all := make([][]float32, len(Matrices))
	for _, t := range Rounded {
		for _, row := range Matrices[t] {
			for _, column := range Matrices[t] {
				all[t] = append(all[t], float32(norm(row, 2)*norm(column, 2)))
			}
		}
	}
	return all
}

func peak(m Matrix) float32 {
	most := 0.0
	for _, row := range m {
		most = max(most, norm(row, 1)/norm(row, 2))
	}
	return float32(most * most)
}

func norm(row []float32, power float64) (sum float64) {
	for _, c := range row {
		sum += math.Pow(math.Abs(float64(c)), power)
	}
	return math.Pow(sum, 1/power)
}
