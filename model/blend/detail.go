package blend

import (
	"image"

	"frost/internal/cellgrid"
)

const (
	// gainCell is the side of a cell. A fit looks at 3x3 cells.
	gainCell = 2
	// flatVariance is the variance below which a neighbourhood says little of
	// how its colours were changed. There the fit leans on the change of brightness.
	flatVariance = 48 * 48
	// darkLevel keeps that ratio calm near black, and mostGain keeps noise from being magnified.
	darkLevel, mostGain = 13, 2
)

type (
	vector = [3]float32
	matrix = [3]vector
)

// moments are sums over pixels, of colours x before and y after, less mid-grey:
// 1, x, y, the upper half of xxᵀ, and yxᵀ.
type moments = [22]float32

const midGrey = 128

// fitGains finds for each cell the 3x3 matrix that takes a small change of
// colour in working to the change that it makes in translated: the slope of a
// guided filter. The matrices are scaled by share.
func fitGains(working, translated *image.NRGBA, share float32) *cellgrid.Grid[float32] {
	size := working.Rect.Size()
	sums, gains := cellgrid.New(size, gainCell, len(moments{})), cellgrid.New(size, gainCell, 9)
	for y := range size.Y {
		addMoments(sums.Row(y/gainCell), row(working, y), row(translated, y))
	}
	cellgrid.Spread(sums)
	for i := range gains.Len() {
		gain := gains.Cell(i)
		for r, slope := range fitGain((*moments)(sums.Cell(i))) {
			gain[3*r], gain[3*r+1], gain[3*r+2] = share*slope[0], share*slope[1], share*slope[2]
		}
	}
	return gains
}

func addMoments(cells []float32, before, after []uint8) {
	for x := range len(before) / 4 {
		m := (*moments)(cells[x/gainCell*len(moments{}):])
		r, g, b := centred(before[4*x:])
		u, v, w := centred(after[4*x:])
		m[0]++
		m[1], m[2], m[3], m[4], m[5], m[6] = m[1]+r, m[2]+g, m[3]+b, m[4]+u, m[5]+v, m[6]+w
		m[7], m[8], m[9], m[10], m[11], m[12] = m[7]+r*r, m[8]+r*g, m[9]+r*b, m[10]+g*g, m[11]+g*b, m[12]+b*b
		m[13], m[14], m[15] = m[13]+u*r, m[14]+u*g, m[15]+u*b
		m[16], m[17], m[18] = m[16]+v*r, m[17]+v*g, m[18]+v*b
		m[19], m[20], m[21] = m[19]+w*r, m[20]+w*g, m[21]+w*b
	}
}

func centred(rgb []uint8) (r, g, b float32) {
	_ = rgb[2]
	return float32(int32(rgb[0]) - midGrey), float32(int32(rgb[1]) - midGrey), float32(int32(rgb[2]) - midGrey)
}

// fitGain is a ridge regression that is drawn to ratio·I, and not to zero:
// ratio·I + (cov(y, x) − ratio·cov(x, x))·(cov(x, x) + flatVariance·I)⁻¹.
func fitGain(m *moments) (gain matrix) {
	share := 1 / m[0]
	r, g, b := m[1]*share, m[2]*share, m[3]*share
	rg, rb, gb := m[8]*share-r*g, m[9]*share-r*b, m[11]*share-g*b
	variance := matrix{{m[7]*share - r*r, rg, rb}, {rg, m[10]*share - g*g, gb}, {rb, gb, m[12]*share - b*b}}
	const lift = 3 * (midGrey + darkLevel)
	ratio := min(((m[4]+m[5]+m[6])*share+lift)/((m[1]+m[2]+m[3])*share+lift), mostGain)
	inverse := invert(variance[0][0]+flatVariance, rg, rb, variance[1][1]+flatVariance, gb, variance[2][2]+flatVariance)
	for i := range gain {
		mean, cross := m[4+i]*share, m[13+3*i:][:3]
		p := cross[0]*share - mean*r - ratio*variance[i][0]
		q := cross[1]*share - mean*g - ratio*variance[i][1]
		s := cross[2]*share - mean*b - ratio*variance[i][2]
		for j := range gain[i] {
			gain[i][j] = p*inverse[0][j] + q*inverse[1][j] + s*inverse[2][j]
		}
		gain[i][i] += ratio
	}
	return gain
}

// invert takes the upper half of a symmetric matrix, row by row.
func invert(a, b, c, d, e, f float32) matrix {
	aa, ab, ac := d*f-e*e, c*e-b*f, b*e-c*d
	scale := 1 / (a*aa + b*ab + c*ac)
	aa, ab, ac = aa*scale, ab*scale, ac*scale
	bb, bc, cc := (a*f-c*c)*scale, (b*c-a*e)*scale, (a*d-b*b)*scale
	return matrix{{aa, ab, ac}, {ab, bb, bc}, {ac, bc, cc}}
}

// addDetail adds gain·(photo − coarse) to a row of pixels.
func addDetail(result, photo, coarse []uint8, gains []float32, columns []cellgrid.Tap) {
	for x, tap := range columns {
		fine, base, out := (*[3]uint8)(photo[4*x:]), (*[3]uint8)(coarse[4*x:]), (*[3]uint8)(result[4*x:])
		r, g, b := float32(int32(fine[0])-int32(base[0])), float32(int32(fine[1])-int32(base[1])), float32(int32(fine[2])-int32(base[2]))
		m, t := (*[18]float32)(gains[9*int(tap.Index):]), tap.Fraction
		out[0] = cellgrid.Byte(float32(out[0]) + cellgrid.Lerp(m[0]*r+m[1]*g+m[2]*b, m[9]*r+m[10]*g+m[11]*b, t))
		out[1] = cellgrid.Byte(float32(out[1]) + cellgrid.Lerp(m[3]*r+m[4]*g+m[5]*b, m[12]*r+m[13]*g+m[14]*b, t))
		out[2] = cellgrid.Byte(float32(out[2]) + cellgrid.Lerp(m[6]*r+m[7]*g+m[8]*b, m[15]*r+m[16]*g+m[17]*b, t))
	}
}
