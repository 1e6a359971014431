package masks

import (
	"image"
	"math"
	"slices"
	"sync"
)

// plane is a row-major grid of numbers.
type plane struct {
	width, height int
	values        []float64
}

func newPlane(width, height int) plane { return plane{width, height, make([]float64, width*height)} }

func (p plane) row(y int) []float64 { return p.values[y*p.width:][:p.width] }

// reshape keeps the plane's memory if it can, and so leaves its values undefined.
func (p *plane) reshape(width, height int) {
	*p = plane{width, height, slices.Grow(p.values[:0], width*height)[:width*height]}
}

// evidence is what the pixels say about structure, on the padded grid.
type evidence struct {
	// framed is the luminance between two mirrored columns.
	framed, gradient plane
	// pooled is the magnitude of each block's mean gradient vector.
	pooled plane
	// blockOfColumn and blockOfRow give the block that a pixel reads.
	blockOfColumn, blockOfRow []int
	gain                      float64
	edgeScale                 float64 // 1 / the largest gradient
}

// spareEvidence is reused because allocating the planes costs as much as filling them.
var spareEvidence = sync.Pool{New: func() any { return &evidence{} }}

func newEvidence(img *image.NRGBA, params Params) *evidence {
	width, height, side := params.padded(img.Rect.Dx()), params.padded(img.Rect.Dy()), params.PersistenceScale
	e := spareEvidence.Get().(*evidence)
	e.framed.reshape(width+2, height)
	e.gradient.reshape(width, height)
	e.pooled.reshape(width/side, height/side)
	e.blockOfColumn, e.blockOfRow = nearestBlocks(width, width/side), nearestBlocks(height, height/side)
	e.gain = params.PersistenceGain
	e.illuminate(img)
	e.differentiate(side)
	return e
}

func (e *evidence) release() { spareEvidence.Put(e) }

func (e *evidence) luminance(y int) []float64 { return e.framed.row(y)[1 : e.framed.width-1] }

// illuminate fills framed, repeating img's last column and row out to the padded size.
func (e *evidence) illuminate(img *image.NRGBA) {
	size, width := img.Rect.Size(), e.gradient.width
	pix := make([]uint8, 4*width) // a whole number of vectors
	for y := range e.framed.height {
		copy(pix, img.Pix[min(y, size.Y-1)*img.Stride:][:4*size.X])
		row, framed := e.luminance(y), e.framed.row(y)
		fastest.luminance(row, pix)
		fill(row[size.X:], row[size.X-1])
		framed[0], framed[width+1] = row[1], row[width-2]
	}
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
	framed, columns := e.framed, newPlane(e.gradient.width, 3)
	sumX, sumY, largest := columns.row(0), columns.row(1), columns.row(2)
	for y := range framed.height {
		above, below := framed.row(reflected(y-1, framed.height)), framed.row(reflected(y+1, framed.height))
		fastest.sobel(e.gradient.row(y), sumX, sumY, largest, above, framed.row(y), below)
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
	e.edgeScale = 1 / (slices.Max(largest) + epsilon)
}

// reflected mirrors an index just outside [0, n) without repeating the edge.
func reflected(i, n int) int { return n - 1 - abs(n-1-abs(i)) }

func abs(i int) int { return max(i, -i) }

func magnitude(x, y float64) float64 { return math.Sqrt(float64(x*x) + float64(y*y)) }

func total[T int | float64](values []T) (sum T) {
	for _, v := range values {
		sum += v
	}
	return sum
}

func fill[T any](values []T, value T) {
	for i := range values {
		values[i] = value
	}
}
