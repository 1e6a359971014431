package photo

import (
	"image"
	"math"
	"sync"

	"github.com/kovidgoyal/imaging/prism/meta/icc"
)

// fullLight is white in linear light, finely enough to tell the darkest levels apart.
const fullLight = 1 << 15

// additiveSpace is a colour space made of curves and a matrix, as Display P3 and
// Adobe RGB are. Its channels add up in linear light, so it returns what a
// channel's level, from 0 to 1, gives to sRGB's three.
type additiveSpace func(channel int, level float64) [3]float64

// spaceOf returns nil for any other kind of profile.
func spaceOf(profile *icc.Profile) additiveSpace {
	tags := &profile.TagTable
	if profile.Header.DataColorSpace != icc.ColorSpaceRGB || tags.Has(icc.AToB0TagSignature) || tags.Has(icc.AToB1TagSignature) {
		return nil
	}
	const compensateBlack, clamp, mapGamut, optimize = true, false, false, true
	pipeline, err := profile.CreateTransformerToSRGB(icc.RelativeColorimetricRenderingIntent, compensateBlack, 3, clamp, mapGamut, optimize)
	if err != nil {
		return nil
	}
	light := func(color [3]float64) [3]float64 {
		r, g, b := pipeline.Transform(color[0], color[1], color[2])
		return [3]float64{linear(r), linear(g), linear(b)}
	}
	black := light([3]float64{})
	return func(channel int, level float64) [3]float64 {
		var color [3]float64
		color[channel] = level
		given := light(color)
		for c := range given {
			given[c] -= black[c] * 2 / 3 // a sum counts black once
		}
		return given
	}
}

// matrixTable holds an additiveSpace at each 8-bit level.
type matrixTable [3][256][3]int32

func newMatrixTable(space additiveSpace) *matrixTable {
	table := &matrixTable{}
	for channel := range table {
		for level := range table[channel] {
			for c, light := range space(channel, float64(level)/255) {
				table[channel][level][c] = int32(math.Round(light * fullLight))
			}
		}
	}
	return table
}

// linear undoes sRGB's curve, also below 0 and above 1.
func linear(v float64) float64 {
	if v <= 0.04045 {
		return v / 12.92
	}
	return math.Pow((v+0.055)/1.055, 2.4)
}

// levelOfLight is the nearest sRGB level to each amount of linear light.
var levelOfLight = sync.OnceValue(func() *[fullLight + 1]uint8 {
	levels, light := new([fullLight + 1]uint8), 0
	for level := range 256 {
		for end := linear((float64(level)+0.5)/255) * fullLight; light <= fullLight && float64(light) < end; light++ {
			levels[light] = uint8(level)
		}
	}
	return levels
})

// convert changes img in place. Like LittleCMS, it clips the colours that sRGB lacks.
func (t *matrixTable) convert(img *image.NRGBA) *image.NRGBA {
	levels := levelOfLight()
	level := func(light int32) uint8 { return levels[min(max(light, 0), fullLight)] }
	for pix := img.Pix; len(pix) >= 4; pix = pix[4:] {
		r, g, b := &t[0][pix[0]], &t[1][pix[1]], &t[2][pix[2]]
		pix[0], pix[1], pix[2] = level(r[0]+g[0]+b[0]), level(r[1]+g[1]+b[1]), level(r[2]+g[2]+b[2])
	}
	return img
}
