package winograd

import "math"

// Rounded lists the transforms whose results may be rounded as they are made.
var Rounded = []Transform{Input, Schemes[2].OutputGrad, Schemes[3].OutputGrad, Schemes[4].OutputGrad}

// Gains holds, for each Rounded transform and each position of its result, the L2
// norm of the coefficients. Divided by it, a result is at most its tile's norm, and
// at most the transform's entry in Peaks times its tile's largest magnitude.
var Gains, Peaks = bounds()

func bounds() (gains [][]float32, peaks []float32) {
	gains, peaks = make([][]float32, len(Matrices)), make([]float32, len(Matrices))
	for _, t := range Rounded {
		for _, row := range Matrices[t] {
			for _, column := range Matrices[t] {
				gain := norm(row, 2) * norm(column, 2)
				gains[t], peaks[t] = append(gains[t], float32(gain)), max(peaks[t], float32(norm(row, 1)*norm(column, 1)/gain))
			}
		}
	}
	return gains, peaks
}

func norm(row []float32, power float64) (sum float64) {
	for _, c := range row {
		sum += math.Pow(math.Abs(float64(c)), power)
	}
	return math.Pow(sum, 1/power)
}
