package masks

import "math"

// widestVector is the most lanes that a kernel takes at once.
const widestVector = 8

// kernels are the inner loops. The first slice given to one has a positive
// multiple of widestVector elements. No sum runs across lanes, so the vector
// versions give the same bits as the Go ones.
type kernels struct {
	name       string
	luminance  func(out []float64, pix []uint8)
	sobel      func(out, sumX, sumY, largest, above, middle, below []float64)
	deviations func(sums, squares, origins, row []float64)
	membership func(sums, gradients, pooled []float64, gain, edgeScale float64)
	nearest    func(distances []float64, labels []int, points []float64, centres []descriptor)
}

var (
	goKernels = kernels{"go", luminanceRow, sobelRow, addDeviations, addMemberships, nearestCentres}
	fastest   = append(vectorKernels(), goKernels)[0]
)

// lumaShares weigh red, green and blue.
var lumaShares = [3]float64{0.299, 0.587, 0.114}

// lumaOfLevel holds what each level of red, green and blue adds to luminance.
var lumaOfLevel = func() (table [3][256]float64) {
	for channel, share := range lumaShares {
		for level := range 256 {
			table[channel][level] = share * float64(float32(level)/255) // FROST divides in single precision
		}
	}
	return table
}()

func luminanceOf(rgb []uint8) float64 {
	return lumaOfLevel[0][rgb[0]] + lumaOfLevel[1][rgb[1]] + lumaOfLevel[2][rgb[2]]
}

func luminanceRow(out []float64, pix []uint8) {
	for x := range out {
		out[x] = luminanceOf(pix[4*x : 4*x+3 : 4*x+3])
	}
}

// sobelRow writes the gradient magnitudes of the middle row, and keeps each
// column's sums of derivatives and largest magnitude. The three rows reach one
// value past out on both sides.
func sobelRow(out, sumX, sumY, largest, above, middle, below []float64) {
	// The kernels separate: each column is smoothed and differenced once.
	column := func(x int) (smooth, slope float64) {
		return above[x] + (middle[x] + middle[x]) + below[x], below[x] - above[x]
	}
	leftSmooth, leftSlope := column(0)
	smooth, slope := column(1)
	for x := range out {
		rightSmooth, rightSlope := column(x + 2)
		gx, gy := rightSmooth-leftSmooth, leftSlope+(slope+slope)+rightSlope
		sumX[x] += gx
		sumY[x] += gy
		if out[x] = magnitude(gx, gy); out[x] > largest[x] {
			largest[x] = out[x]
		}
		leftSmooth, leftSlope, smooth, slope = smooth, slope, rightSmooth, rightSlope
	}
}

// addDeviations adds how far row is from origins to sums, and its square to squares.
func addDeviations(sums, squares, origins, row []float64) {
	for x := range sums {
		deviation := row[x] - origins[x]
		sums[x] += deviation
		squares[x] += float64(deviation * deviation)
	}
}

// persistence is how much of a pixel's gradient survives pooling.
func persistence(gradient, pooled, gain float64) float64 {
	return min(gain*pooled/(gradient+epsilon), 1)
}

// membership is how far a pixel belongs to the image's structure.
func membership(gradient, pooled, gain, edgeScale float64) float64 {
	return min(persistence(gradient, pooled, gain)*math.Sqrt(float64(gradient*edgeScale)+epsilon), 1)
}

func addMemberships(sums, gradients, pooled []float64, gain, edgeScale float64) {
	for x := range sums {
		sums[x] += membership(gradients[x], pooled[x], gain, edgeScale)
	}
}

// nearestCentres finds each point's nearest centre, with ties to the lower index,
// and its squared distance. points has one row per feature, as long as distances.
func nearestCentres(distances []float64, labels []int, points []float64, centres []descriptor) {
	n := len(distances)
	for i := range distances {
		p0, p1, p2, p3, p4 := points[i], points[n+i], points[2*n+i], points[3*n+i], points[4*n+i]
		// The bits of non-negative floats order as integers, which need no branches.
		best, label := uint64(math.MaxUint64), 0
		for ball := range centres {
			c := &centres[ball]
			d0, d1, d2, d3, d4 := p0-c[0], p1-c[1], p2-c[2], p3-c[3], p4-c[4]
			if d := math.Float64bits(float64(d0*d0) + float64(d1*d1) + float64(d2*d2) + float64(d3*d3) + float64(d4*d4)); d < best {
				best, label = d, ball
			}
		}
		distances[i], labels[i] = math.Float64frombits(best), label
	}
}
