package eval

import (
	"math/bits"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"frost/internal/pcg64"
)

// Clean-FID's rounds and subsets. It leaves them unseeded.
const (
	kidRounds        = 100
	kidLargestSubset = 1000
	kidSeed          = 42
)

// kid is the unbiased squared MMD under the kernel (x·y/d + 1)³, averaged over
// rounds of equal subsets. Sets of up to some thousands take all rounds at once,
// so that each pair's kernel is computed once; larger ones take them singly.
func kid(actual, generated [][]float32, largestSubset int) float64 {
	size, together := min(len(actual), len(generated), largestSubset), kidRounds
	if len(actual)*len(actual)+len(generated)*len(generated) > 2*kidRounds*size*size {
		together = 1
	}
	random, m, total := pcg64.New(kidSeed), float64(size), 0.0
	for range kidRounds / together {
		inX, inY := make([]rounds, len(actual)), make([]rounds, len(generated))
		for round := range together {
			draw(random, inX, size, round)
			draw(random, inY, size, round)
		}
		x, y := drawn(actual, inX), drawn(generated, inY)
		total += (x.kernelSum(x)+y.kernelSum(y))/(m*(m-1)) - 2*x.kernelSum(y)/(m*m)
	}
	return total / kidRounds
}

// rounds has a bit for each round that drew a picture.
type rounds [2]uint64

// draw takes NumPy's argsort(random(n))[:size].
func draw(random *pcg64.Generator, in []rounds, size, round int) {
	lots, order := make([]float64, len(in)), make([]int, len(in))
	for i := range lots {
		lots[i] = random.Uniform()
	}
	floats.Argsort(lots, order)
	for _, i := range order[:size] {
		in[i][round/64] |= 1 << (round % 64)
	}
}

// sample holds the pictures that some round drew.
type sample struct {
	features *mat.Dense
	in       []rounds
}

func drawn(features [][]float32, in []rounds) *sample {
	var rows [][]float32
	for i, row := range features {
		if in[i] != (rounds{}) {
			rows = append(rows, row)
		}
	}
	return &sample{dense(rows), slices.DeleteFunc(in, func(r rounds) bool { return r == rounds{} })}
}

// kernelSum adds each pair's kernel once for every round that drew both. No picture pairs with itself.
func (x *sample) kernelSum(y *sample) (sum float64) {
	const blockRows = 256
	rows, depth := x.features.Dims()
	var products mat.Dense
	for first := 0; first < rows; first += blockRows {
		end := min(first+blockRows, rows)
		products.Reset()
		products.Mul(x.features.Slice(first, end, 0, depth), y.features.T())
		for i := first; i < end; i++ {
			for j, product := range products.RawRowView(i - first) {
				if base := product/float64(depth) + 1; x != y || i != j {
					sum += base * base * base * float64(bits.OnesCount64(x.in[i][0]&y.in[j][0])+bits.OnesCount64(x.in[i][1]&y.in[j][1]))
				}
			}
		}
	}
	return sum
}
