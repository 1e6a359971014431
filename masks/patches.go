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

// patchGrid holds the descriptors of an image's patches in row-major order.
type patchGrid struct {
	side, columns, rows int
	descriptors         []descriptor
}

// patches describes every side x side patch but for its structure.
func (e *evidence) patches(side int) *patchGrid {
	grid := &patchGrid{side: side, columns: e.luminance.width / side, rows: e.luminance.height / side}
	grid.descriptors = make([]descriptor, grid.columns*grid.rows)
	for i := range grid.descriptors {
		d, column, row := &grid.descriptors[i], i%grid.columns, i/grid.columns
		d[brightness], d[contrast] = e.luminance.moments(column*side, row*side, side)
		d[across] = 0.5 * float64(column) / float64(max(grid.columns-1, 1))
		d[down] = 0.5 * float64(row) / float64(max(grid.rows-1, 1))
	}
	return grid
}

// moments returns the mean and standard deviation of a square of even side.
func (p plane) moments(left, top, side int) (mean, deviation float64) {
	// Measuring from one of the pixels keeps a flat patch's deviation exactly zero.
	origin := p.row(top)[left]
	var sum, squares float64
	for y := top; y < top+side; y += 2 {
		upper, lower := p.row(y)[left:][:side], p.row(y + 1)[left:][:side]
		for x := range upper {
			a, b := upper[x]-origin, lower[x]-origin
			sum += a + b
			squares += float64(a*a) + float64(b*b)
		}
	}
	count := float64(side * side)
	offset := sum / count
	return origin + offset, math.Sqrt(max(squares/count-float64(offset*offset), 0))
}

// addMembership fills in the structure of each grid's patches, computing every
// pixel's membership only once.
func (e *evidence) addMembership(grids ...*patchGrid) {
	memberships := make([]float64, e.gradient.width)
	for y := range e.gradient.height {
		e.membershipRow(memberships, y)
		for _, grid := range grids {
			side, share := grid.side, 1/float64(grid.side*grid.side)
			row := grid.descriptors[y/side*grid.columns:][:grid.columns]
			for column := range row {
				row[column][structure] += float64(total(memberships[column*side:][:side]) * share)
			}
		}
	}
}

// standardize gives each feature zero mean and unit deviation over the patches.
func standardize(descriptors []descriptor) {
	count := float64(len(descriptors))
	for f := range features {
		var sum, squares float64
		for i := range descriptors {
			sum += descriptors[i][f]
		}
		mean := sum / count
		for i := range descriptors {
			descriptors[i][f] -= mean
			squares += float64(descriptors[i][f] * descriptors[i][f])
		}
		deviation := math.Sqrt(squares/count) + epsilon
		for i := range descriptors {
			descriptors[i][f] /= deviation
		}
	}
}

func (d *descriptor) squaredDistance(to *descriptor) float64 {
	d0, d1, d2, d3, d4 := d[0]-to[0], d[1]-to[1], d[2]-to[2], d[3]-to[3], d[4]-to[4]
	return float64(d0*d0) + float64(d1*d1) + float64(d2*d2) + float64(d3*d3) + float64(d4*d4)
}

func (d *descriptor) add(other *descriptor) {
	d[0] += other[0]
	d[1] += other[1]
	d[2] += other[2]
	d[3] += other[3]
	d[4] += other[4]
}
