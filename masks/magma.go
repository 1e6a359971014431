package masks

import (
	"image"
	"image/color"
)

// magma holds every 15th colour of matplotlib's map of that name (CC0).
var magma = [...][3]float32{
	{0, 0, 4}, {9, 7, 32}, {26, 16, 66}, {49, 17, 101}, {74, 16, 121}, {98, 25, 128},
	{121, 34, 130}, {145, 43, 129}, {170, 51, 125}, {194, 59, 117}, {217, 70, 107}, {236, 88, 96},
	{247, 114, 92}, {252, 142, 100}, {254, 170, 116}, {254, 198, 138}, {253, 226, 163}, {252, 253, 191},
}

// Magma draws the mask from black at 0 through purple to pale yellow at 1.
func (m *Mask) Magma() *image.NRGBA {
	img := image.NewNRGBA(image.Rect(0, 0, m.Width, m.Height))
	for i, value := range m.Values {
		position := min(max(value, 0), 1) * float32(len(magma)-1)
		below := min(int(position), len(magma)-2)
		channel := func(c int) uint8 {
			return uint8(magma[below][c] + (position-float32(below))*(magma[below+1][c]-magma[below][c]) + 0.5)
		}
		img.SetNRGBA(i%m.Width, i/m.Width, color.NRGBA{channel(0), channel(1), channel(2), 255})
	}
	return img
}
