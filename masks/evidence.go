package masks

import (
	"image"
	"math"
)

// lumaOfLevel holds what each level of red, green and blue adds to luminance.
var lumaOfLevel = func() (table [3][256]float64) {
	for channel, share := range []float64{0.299, 0.587, 0.114} {
		for level := range 256 {
			table[channel][level] = share * float64(float32(level)/255) // FROST divides in single precision
		}
	}
	return table
}()

func luminanceOf(rgb []uint8) float64 {
	return lumaOfLevel[0][rgb[0]] + lumaOfLevel[1][rgb[1]] + lumaOfLevel[2][rgb[2]]
}

// plane is a row-major grid of numbers.
type plane struct {
	width, height int
	values        []float64
}

func newPlane(width, height int) plane { return plane{width, height, make([]float64, width*height)} }

func (p plane) row(y int) []float64 { return p.values[y*p.width:][:p.width] }

// evidence is what the pixels say about structure, on the padded grid.
type evidence struct {
	luminance, gradient plane
	// pooled is the magnitude of each block's mean gradient vector.
	pooled plane
	// blockOfColumn and blockOfRow give the block that a pixel reads.
	blockOfColumn, blockOfRow []int
	gain                      float64
	edgeScale                 float64 // 1 / the largest gradient
}

func newEvidence(img *image.NRGBA, params Params) *evidence {
	width, height, side := params.padded(img.Rect.Dx()), params.padded(img.Rect.Dy()), params.PersistenceScale
	e := &evidence{
		luminance: paddedLuminance(img, width, height), gradient: newPlane(width, height),
		pooled:        newPlane(width/side, height/side),
		blockOfColumn: nearestBlocks(width, width/side), blockOfRow: nearestBlocks(height, height/side),
		gain: params.PersistenceGain,
	}
	e.differentiate(side)
	return e
}

// paddedLuminance repeats the last column and row out to width x height.
func paddedLuminance(img *image.NRGBA, width, height int) plane {
	luminance, size := newPlane(width, height), img.Rect.Size()
	for y := range height {
		pix, out := img.Pix[min(y, size.Y-1)*img.Stride:], luminance.row(y)
		for x := range out[:size.X] {
			out[x] = luminanceOf(pix[4*x : 4*x+3 : 4*x+3])
		}
		for x := size.X; x < width; x++ {
			out[x] = out[x-1]
		}
	}
	return luminance
}

// nearestBlocks aligns the first and last pixel with the first and last block,
// as FROST does, so a pixel does not always read the block that it lies in.
func nearestBlocks(pixels, blocks int) []int {
	nearest := make([]int, pixels)
	for i := range nearest {
		nearest[i] = int(math.Round(float64(i) * float64(blocks-1) / float64(pixels-1)))
	}
	return nearest
}

// differentiate fills gradient, pooled and edgeScale, a row of blocks at a time.
func (e *evidence) differentiate(side int) {
	lum := e.luminance
	sumX, sumY := make([]float64, lum.width), make([]float64, lum.width)
	largest := 0.0
	for y := range lum.height {
		above, below := lum.row(reflected(y-1, lum.height)), lum.row(reflected(y+1, lum.height))
		largest = sobelRow(e.gradient.row(y), sumX, sumY, above, lum.row(y), below, largest)
		if (y+1)%side != 0 {
			continue
		}
		pooled := e.pooled.row(y / side)
		for block := range pooled {
			pooled[block] = magnitude(total(sumX[block*side:][:side]), total(sumY[block*side:][:side])) / float64(side*side)
		}
		clear(sumX)
		clear(sumY)
	}
	e.edgeScale = 1 / (largest + epsilon)
}

// sobelRow writes the gradient magnitudes of the middle row and adds its
// derivatives to sumX and sumY. It returns the largest magnitude so far.
func sobelRow(out, sumX, sumY, above, middle, below []float64, largest float64) float64 {
	n := len(out)
	sumX, sumY, above, middle, below = sumX[:n], sumY[:n], above[:n], middle[:n], below[:n]
	// The kernels separate: each column is smoothed and differenced once.
	column := func(x int) (smooth, slope float64) {
		return above[x] + (middle[x] + middle[x]) + below[x], below[x] - above[x]
	}
	leftSmooth, leftSlope := column(1)
	smooth, slope := column(0)
	for x := range out {
		right := x + 1
		if right == n {
			right = n - 2
		}
		rightSmooth, rightSlope := column(right)
		gx, gy := rightSmooth-leftSmooth, leftSlope+(slope+slope)+rightSlope
		sumX[x] += gx
		sumY[x] += gy
		g := magnitude(gx, gy)
		out[x] = g
		if g > largest {
			largest = g
		}
		leftSmooth, leftSlope, smooth, slope = smooth, slope, rightSmooth, rightSlope
	}
	return largest
}

// persistence is how much of a pixel's gradient survives pooling.
func (e *evidence) persistence(gradient, pooled float64) float64 {
	return min(e.gain*pooled/(gradient+epsilon), 1)
}

// membership is how far a pixel belongs to the image's structure.
func (e *evidence) membership(gradient, pooled float64) float64 {
	return min(e.persistence(gradient, pooled)*math.Sqrt(float64(gradient*e.edgeScale)+epsilon), 1)
}

func (e *evidence) membershipRow(out []float64, y int) {
	gradients, blocks := e.gradient.row(y)[:len(out)], e.blockOfColumn[:len(out)]
	pooled := e.pooled.row(e.blockOfRow[y])
	for x, gradient := range gradients {
		out[x] = e.membership(gradient, pooled[blocks[x]])
	}
}

// reflected mirrors an index just outside [0, n) without repeating the edge.
func reflected(i, n int) int { return n - 1 - abs(n-1-abs(i)) }

func abs(i int) int { return max(i, -i) }

func magnitude(x, y float64) float64 { return math.Sqrt(float64(x*x) + float64(y*y)) }

func total(values []float64) float64 {
	sum := 0.0
	for _, v := range values {
		sum += v
	}
	return sum
}
