package eval

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/lapack64"
	"gonum.org/v1/gonum/mat"
)

// frechet is the squared distance between Gaussians fitted to two sets of
// features: |μx − μy|² + tr Σx + tr Σy − 2·tr √(Σx·Σy). With each Σ = RᵀR, the
// last trace is the sum of the singular values of Rx·Ryᵀ. No matrix root is
// taken, so fewer pictures than features need no special care.
func frechet(x, y [][]float32) (float64, error) {
	meanX, rootX := gaussian(x)
	meanY, rootY := gaussian(y)
	var product mat.Dense
	product.Mul(rootX, rootY.T())
	var svd mat.SVD
	if !svd.Factorize(&product, mat.SVDNone) {
		return 0, errors.New("the Fréchet distance did not converge; score a few pictures more or fewer")
	}
	square := func(v float64) float64 { return v * v }
	spread := square(rootX.Norm(2)) + square(rootY.Norm(2))
	distance := square(floats.Distance(meanX, meanY, 2)) + spread - 2*floats.Sum(svd.Values(nil))
	if distance < roundoff*spread {
		return 0, nil
	}
	return distance, nil
}

// roundoff bounds what is left, as a share of the traces, when they cancel.
const roundoff = 1e-11

// gaussian returns the mean, and a root R of the sample covariance RᵀR that has
// no more rows than columns.
func gaussian(features [][]float32) (mean []float64, root *mat.Dense) {
	root, mean = dense(features), make([]float64, len(features[0]))
	for i := range features {
		floats.Add(mean, root.RawRowView(i))
	}
	floats.Scale(1/float64(len(features)), mean)
	for i := range features {
		floats.Sub(root.RawRowView(i), mean)
	}
	root.Scale(1/math.Sqrt(float64(len(features)-1)), root)
	if len(features) > len(mean) {
		root = squareRoot(root)
	}
	return mean, root
}

// squareRoot shortens a tall root by Cholesky's method, with pivots, since features may be constant.
func squareRoot(tall *mat.Dense) *mat.Dense {
	_, side := tall.Dims()
	var covariance mat.SymDense
	covariance.SymOuterK(1, tall.T())
	symmetric, pivots := covariance.RawSymmetric(), make([]int, side)
	symmetric.Uplo = blas.Upper
	upper, rank, _ := lapack64.Pstrf(symmetric, pivots, -1, make([]float64, 2*side))
	root := mat.NewDense(max(rank, 1), side, nil)
	for row := range rank {
		for column := row; column < side; column++ {
			root.Set(row, pivots[column], upper.Data[row*upper.Stride+column])
		}
	}
	return root
}

func dense(rows [][]float32) *mat.Dense {
	values := make([]float64, 0, len(rows)*len(rows[0]))
	for _, row := range rows {
		for _, value := range row {
			values = append(values, float64(value))
		}
	}
	return mat.NewDense(len(rows), len(rows[0]), values)
}
