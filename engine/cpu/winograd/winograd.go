// Package winograd derives the matrices of Winograd's convolution on 6×6 tiles:
// Y = Output·((Weight·g·Weightᵀ) ⊙ (Input·d·Inputᵀ))·Outputᵀ. A 3×3 kernel g
// gives 4×4 results and a 4×4 kernel 3×3, for 36 products in place of 144. A 2×2
// kernel gives 5×5, in place of 100.
package winograd

import "math"

// Tile is the side of an input tile.
const Tile = 6

// points are where polynomials are evaluated, besides infinity.
type points []float64

// tilePoints lose several times less precision than the usual 0, ±1, ±2.
var tilePoints = points{0, math.Sqrt2 / 2, -math.Sqrt2 / 2, math.Sqrt2, -math.Sqrt2}

// Matrix is a list of rows. A transform by T takes X to T·X·Tᵀ.
type Matrix [][]float32

// Transform names one of the Matrices.
type Transform int

// Scheme holds the transforms for one kernel size.
type Scheme struct {
	Kernel, Results int // the sides of the kernel and of a tile's result
	// OutputGrad and WeightGrad are the transposes of Output and Weight.
	Weight, Output, OutputGrad, WeightGrad Transform
}

// Input is the transform of an input tile, for any kernel, and InputGrad its transpose.
const (
	Input Transform = iota
	InputGrad
)

var matrices, schemes = derive(2, 3, 4)

// Matrices holds the matrix of each Transform.
var Matrices = matrices

// Schemes holds the scheme of each kernel size.
var Schemes = schemes

func derive(kernels ...int) ([]Matrix, map[int]Scheme) {
	matrices := []Matrix{Input: tilePoints.input(), InputGrad: tilePoints.input().transposed()}
	add := func(m Matrix) Transform {
		matrices = append(matrices, m)
		return Transform(len(matrices) - 1)
	}
	schemes := map[int]Scheme{}
	for _, kernel := range kernels {
		results := Tile + 1 - kernel
		weight, outputGrad := tilePoints.weight(kernel), tilePoints.outputGrad(kernel)
		schemes[kernel] = Scheme{kernel, results, add(weight), add(outputGrad.transposed()), add(outputGrad), add(weight.transposed())}
	}
	return matrices, schemes
}

// input holds in each row the coefficients of Π(x − p) over the other points.
func (ps points) input() Matrix {
	m := make(Matrix, len(ps)+1)
	for row := range m {
		product := make([]float64, len(m))
		product[0] = 1
		for i, p := range ps {
			if i == row {
				continue
			}
			for power := len(ps); power > 0; power-- {
				product[power] = product[power-1] - p*product[power]
			}
			product[0] *= -p
		}
		for _, coefficient := range product {
			// Rounding restores the exact zeros of symmetric points.
			m[row] = append(m[row], float32(math.Round(coefficient*1e12)/1e12))
		}
	}
	return m
}

func (ps points) weight(kernel int) Matrix { return ps.powers(kernel, ps.lagrangeDivisor) }

func (ps points) outputGrad(kernel int) Matrix {
	return ps.powers(len(ps)+2-kernel, func(int) float64 { return 1 })
}

// powers evaluates a polynomial of the given length at each point.
func (ps points) powers(length int, divisor func(point int) float64) Matrix {
	m := make(Matrix, len(ps)+1)
	for i, p := range ps {
		for power := range length {
			m[i] = append(m[i], float32(math.Pow(p, float64(power))/divisor(i)))
		}
	}
	m[len(ps)] = make([]float32, length)
	m[len(ps)][length-1] = 1
	return m
}

func (ps points) lagrangeDivisor(point int) float64 {
	product := 1.0
	for i, p := range ps {
		if i != point {
			product *= ps[point] - p
		}
	}
	return product
}

func (m Matrix) transposed() Matrix {
	t := make(Matrix, len(m[0]))
	for _, row := range m {
		for column, element := range row {
			t[column] = append(t[column], element)
		}
	}
	return t
}
