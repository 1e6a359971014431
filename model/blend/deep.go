package blend

import (
	"encoding/binary"
	"image"
	"math"

	"frost/internal/cellgrid"
	"frost/photo/resize"
)

// deepScale takes an 8-bit level to the 16-bit one of the same brightness.
const deepScale = 257

// FinishDeep is Finish for a 16-bit photo. What the photo has between the 8-bit
// levels is detail like any other, so it is carried over even at the working size.
func (p *Pair) FinishDeep(photo *image.NRGBA64, settings Settings) (result *image.NRGBA64, drift float64, err error) {
	blend, err := p.steer(settings)
	if err != nil {
		return nil, 0, err
	}
	if blend.gains == nil {
		blend.gains = fitGains(blend.working, blend.locked, float32(settings.Detail))
	}
	size := photo.Rect.Size()
	drawing := deepDrawing{
		Blend: blend, photo: photo, result: image.NewNRGBA64(photo.Rect),
		enlarged: resize.Part(blend.locked, resize.Whole, size, resize.Lanczos),
		coarse:   resize.Part(blend.working, resize.Whole, size, resize.Lanczos),
	}
	inBands(size, drawing.rows)
	return drawing.result, blend.Drift, nil
}

// deepDrawing does what Draw does, and rounds only once, to 16 bits.
type deepDrawing struct {
	*Blend
	photo, result    *image.NRGBA64
	enlarged, coarse *image.NRGBA
}

func (d deepDrawing) rows(top, bottom int) {
	size := d.photo.Rect.Size()
	gains, kept := d.gains.Sample(resize.Whole, size), make([]float32, size.X)
	fillKept := func([]float32, int) {}
	if d.protect != nil {
		fillKept = cellgrid.OfGray(d.protect).Sample(resize.Whole, size).Fill
	}
	for y := top; y < bottom; y++ {
		fillKept(kept, y)
		photo, result := d.photo.Pix[y*d.photo.Stride:], d.result.Pix[y*d.result.Stride:]
		enlarged, coarse, cells := row(d.enlarged, y), row(d.coarse, y), gains.Cells(y)
		for x, tap := range gains.Columns {
			var fine, detail vector
			for c := range fine {
				fine[c] = float32(binary.BigEndian.Uint16(photo[8*x+2*c:]))
				detail[c] = fine[c] - deepScale*float32(coarse[4*x+c])
			}
			for c := range fine {
				m := cells[9*int(tap.Index)+3*c:]
				level := deepScale*float32(enlarged[4*x+c]) + cellgrid.Lerp(dot(m, detail), dot(m[9:], detail), tap.Fraction)
				level = cellgrid.Lerp(min(max(level, 0), math.MaxUint16), fine[c], kept[x]/255)
				binary.BigEndian.PutUint16(result[8*x+2*c:], uint16(level+0.5))
			}
			result[8*x+6], result[8*x+7] = photo[8*x+6], photo[8*x+7]
		}
	}
}

func dot(gain []float32, detail vector) float32 {
	return gain[0]*detail[0] + gain[1]*detail[1] + gain[2]*detail[2]
}
