package masks

import (
	"errors"
	"fmt"
	"image"
	"math"
)

// DriftCell is the side, in pixels, of the cells that drift is measured on.
const DriftCell = 4

// Drift measures how far output has moved the edges of input that mask trusts.
// All three have one size. The heat map holds the terms of FROST's structure
// loss, one per cell, and the score is their mean. Cells cut short by the right
// or bottom border average the pixels they have.
func Drift(input, output *image.NRGBA, mask *Mask) (heat *Mask, score float64, err error) {
	if err := checkDriftInputs(input.Rect.Size(), output.Rect.Size(), mask); err != nil {
		return nil, 0, err
	}
	heat = EdgesOf(input).Drift(EdgesOf(output), mask)
	return heat, heat.Mean(), nil
}

// Edges are all that drift needs of a picture, for a caller that measures it often.
type Edges struct{ cells plane }

// Drift is the heat map of the function Drift, without its checks.
func (before Edges) Drift(after Edges, mask *Mask) *Mask {
	trust := mask.cellMeans()
	heat := newMask(trust.width, trust.height)
	for i, weight := range trust.values {
		heat.Values[i] = float32(weight * math.Abs(after.cells.values[i]-before.cells.values[i]))
	}
	return heat
}

func checkDriftInputs(input, output image.Point, mask *Mask) error {
	if input.X < 1 || input.Y < 1 {
		return errors.New("cannot measure the drift of an image without pixels")
	}
	if output != input {
		return fmt.Errorf("the output is %dx%d but the input is %dx%d; drift needs one size", output.X, output.Y, input.X, input.Y)
	}
	if image.Pt(mask.Width, mask.Height) != input {
		return fmt.Errorf("the mask is %dx%d but the image is %dx%d; make it at the image's size", mask.Width, mask.Height, input.X, input.Y)
	}
	return mask.Validate()
}

func (m *Mask) cellMeans() plane {
	return poolCells(m.Width, m.Height, func(sums []float64, y int) {
		for x, v := range m.row(y) {
			sums[x/DriftCell] += float64(v)
		}
	})
}

// poolCells averages over cells. addRow adds row y of the pixels to its cells' sums.
func poolCells(width, height int, addRow func(sums []float64, y int)) plane {
	cells := newPlane((width+DriftCell-1)/DriftCell, (height+DriftCell-1)/DriftCell)
	for y := range height {
		addRow(cells.row(y/DriftCell), y)
	}
	for y := range cells.height {
		sums, rows := cells.row(y), min(DriftCell, height-y*DriftCell)
		for x := range sums {
			sums[x] /= float64(rows * min(DriftCell, width-x*DriftCell))
		}
	}
	return cells
}

// EdgesOf returns each cell's gradient magnitude over the image's mean one, so
// that a change of contrast alone is no drift.
func EdgesOf(img *image.NRGBA) Edges {
	width := img.Rect.Dx()
	luminance := poolCells(width, img.Rect.Dy(), func(sums []float64, y int) {
		pix := img.Pix[y*img.Stride:]
		for x := range width {
			sums[x/DriftCell] += luminanceOf(pix[4*x:])
		}
	})
	edges := zeroPaddedSobel(luminance)
	mean := total(edges.values)/float64(len(edges.values)) + epsilon
	for i := range edges.values {
		edges.values[i] /= mean
	}
	return Edges{edges}
}

func zeroPaddedSobel(p plane) plane {
	framed := newPlane(p.width+2, p.height+2)
	for y := range p.height {
		copy(framed.row(y + 1)[1:], p.row(y))
	}
	edges, unused := newPlane(p.width, p.height), make([]float64, p.width)
	for y := range p.height {
		out := edges.row(y)
		sobelRow(out, unused, unused, unused, framed.row(y), framed.row(y+1), framed.row(y+2))
		for x, g := range out {
			out[x] = math.Sqrt(float64(g*g) + epsilon)
		}
	}
	return edges
}
