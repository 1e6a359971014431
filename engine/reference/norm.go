package reference

import (
	"math"

	"frost/engine"
)

// statistics returns where the two entries of an [n, 2, c] table that belong
// to element i of x are.
func statistics(x engine.Shape, i int) (first, second int) {
	first = i/x[1:].Len()*2*x[3] + i%x[3]
	return first, first + x[3]
}

// groupMeans averages a term over each image's pixels and each group of
// channels, and returns the mean that belongs to an element.
func groupMeans(x engine.Shape, group int, term func(i int) float64) func(i int) float64 {
	means := make([]float64, x[0]*x[3]/group)
	at := func(i int) int { return (i/x[1:].Len()*x[3] + i%x[3]) / group }
	for i := range x.Len() {
		means[at(i)] += term(i) / float64(x.Tokens()*group)
	}
	return func(i int) float64 { return means[at(i)] }
}

func moments(out []float64, x tensor, op engine.Moments) {
	mean := groupMeans(x.shape, op.Group, x.at)
	variance := groupMeans(x.shape, op.Group, func(i int) float64 { return (x.at(i) - mean(i)) * (x.at(i) - mean(i)) })
	for i := range x.data {
		first, second := statistics(x.shape, i)
		out[first], out[second] = mean(i), 1/math.Sqrt(variance(i)+float64(op.Epsilon))
	}
}

// normalized is one element on its way through Normalize.
type normalized struct{ standard, rstd, scale, result, slope float64 }

func normalize(in []tensor, op engine.Normalize, i int) normalized {
	x := in[0]
	mean, rstd := statistics(x.shape, i)
	e, shift := normalized{standard: (x.at(i) - in[1].at(mean)) * in[1].at(rstd), rstd: in[1].at(rstd), scale: 1}, 0.0
	if len(in) == 4 {
		e.scale, shift = in[2].at(i%x.shape[3]), in[3].at(i%x.shape[3])
	}
	affine := e.standard*e.scale + shift
	e.slope = leakySlope(affine, op.Slope)
	e.result = affine * e.slope
	if op.SiLU {
		e.result, e.slope = affine*sigmoid(affine), siluSlope(affine)
	}
	return e
}

func normSums(out []float64, in []tensor, op engine.Normalize) {
	dy := in[0]
	for i := range dy.data {
		e := normalize(in[1:], op, i)
		sum, dot := statistics(dy.shape, i)
		out[sum] += dy.at(i) * e.slope
		out[dot] += dy.at(i) * e.slope * e.standard
	}
}

func normGrad(out []float64, in []tensor, op engine.Normalize) {
	sums, dy := in[0], in[1]
	meanOf := func(entry int) func(i int) float64 {
		return groupMeans(dy.shape, op.Group, func(i int) float64 {
			sum, _ := statistics(dy.shape, i)
			return normalize(in[2:], op, i).scale * sums.at(sum+entry*dy.shape[3]) / float64(dy.shape.Tokens())
		})
	}
	a, b := meanOf(0), meanOf(1)
	for i := range out {
		e := normalize(in[2:], op, i)
		out[i] = e.rstd * (e.scale*dy.at(i)*e.slope - a(i) - e.standard*b(i))
	}
}
