package masks

import "math"

// descriptor places a patch in the space where balls are found.
type descriptor [features]float64

const (
	brightness = iota
	contrast
	structure // the patch's mean membership
	across
	down
	features
)

// patchGrid describes an image's patches, which are in row-major order.
type patchGrid struct {
	side, columns, rows int
	// points has a row for each feature, padded to a whole number of vectors.
	points plane
}

func (g *patchGrid) feature(f int) []float64 { return g.points.row(f)[:g.columns*g.rows] }

func (g *patchGrid) featureRow(f, row int) []float64 { return g.feature(f)[row*g.columns:][:g.columns] }

func (g *patchGrid) descriptor(patch int) (d descriptor) {
	for f := range d {
		d[f] = g.points.row(f)[patch]
	}
	return d
}

// patches describes every side x side patch but for its structure.
func (e *evidence) patches(side int) *patchGrid {
	grid := &patchGrid{side: side, columns: e.gradient.width / side, rows: e.gradient.height / side}
	grid.points = newPlane((grid.columns*grid.rows+widestVector-1)/widestVector*widestVector, features)
	for column := range grid.columns {
		grid.feature(across)[column] = 0.5 * float64(column) / float64(max(grid.columns-1, 1))
	}
	scratch := newPlane(e.gradient.width, 3)
	for row := range grid.rows {
		e.moments(grid.featureRow(brightness, row), grid.featureRow(contrast, row), row*side, side, scratch)
		copy(grid.featureRow(across, row), grid.featureRow(across, 0))
		fill(grid.featureRow(down, row), 0.5*float64(row)/float64(max(grid.rows-1, 1)))
	}
	return grid
}

// moments finds the mean and standard deviation of the luminance in a row of patches.
func (e *evidence) moments(means, deviations []float64, top, side int, scratch plane) {
	clear(scratch.values)
	sums, squares, origins := scratch.row(0), scratch.row(1), scratch.row(2)
	// Measuring from one of its pixels keeps a flat patch's deviation exactly zero.
	for left, first := 0, e.luminance(top); left < len(origins); left += side {
		fill(origins[left:][:side], first[left])
	}
	for y := top; y < top+side; y++ {
		fastest.deviations(sums, squares, origins, e.luminance(y))
	}
	share := 1 / float64(side*side)
	for column := range means {
		left := column * side
		offset, square := float64(total(sums[left:][:side])*share), float64(total(squares[left:][:side])*share)
		means[column], deviations[column] = origins[left]+offset, math.Sqrt(max(square-float64(offset*offset), 0))
	}
}

// addMembership fills in the structure of both grids' patches, computing every
// pixel's membership only once.
func (e *evidence) addMembership(fine, coarse *patchGrid) {
	sums, pooled := make([]float64, e.gradient.width), make([]float64, e.gradient.width)
	band := min(fine.side, coarse.side)
	for y, block := range e.blockOfRow {
		if y == 0 || block != e.blockOfRow[y-1] {
			blocks := e.pooled.row(block)
			for x, column := range e.blockOfColumn {
				pooled[x] = blocks[column]
			}
		}
		fastest.membership(sums, e.gradient.row(y), pooled, e.gain, e.edgeScale)
		if (y+1)%band == 0 {
			fine.addStructure(y, sums)
			coarse.addStructure(y, sums)
			clear(sums)
		}
	}
}

// addStructure takes each pixel column's sum over some rows of the patches around y.
func (g *patchGrid) addStructure(y int, sums []float64) {
	row, share := g.featureRow(structure, y/g.side), 1/float64(g.side*g.side)
	for column := range row {
		row[column] += float64(total(sums[column*g.side:][:g.side]) * share)
	}
}

// standardize gives each feature zero mean and unit deviation over the patches.
func (g *patchGrid) standardize() {
	for f := range features {
		values := g.feature(f)
		mean, squares := total(values)/float64(len(values)), 0.0
		for _, v := range values {
			squares += float64((v - mean) * (v - mean))
		}
		deviation := math.Sqrt(squares/float64(len(values))) + epsilon
		for i, v := range values {
			values[i] = (v - mean) / deviation
		}
	}
}
