package photo

import (
	"encoding/binary"
	"image"
	"math"
	"sync"
)

// knotStep is the distance between the 16-bit levels at which a colour space is evaluated.
const knotStep = 15 // it divides 65535

// convertDeep is matrixTable.convert for 16 bits, with lines between the knots of each curve.
func (space additiveSpace) convertDeep(img *image.NRGBA64) *image.NRGBA64 {
	table := new([3][math.MaxUint16/knotStep + 2][3]float64)
	for channel := range table {
		for knot := range table[channel] {
			table[channel][knot] = space(channel, min(float64(knot*knotStep)/math.MaxUint16, 1))
		}
	}
	levels := deepLevelOfLight()
	for y := range img.Rect.Dy() {
		for pix := img.Pix[y*img.Stride:][:8*img.Rect.Dx()]; len(pix) >= 8; pix = pix[8:] {
			var r, g, b float64
			for channel := range table {
				level := binary.BigEndian.Uint16(pix[2*channel:])
				low, high, t := &table[channel][level/knotStep], &table[channel][level/knotStep+1], float64(level%knotStep)*(1.0/knotStep)
				r, g, b = r+lerp(low[0], high[0], t), g+lerp(low[1], high[1], t), b+lerp(low[2], high[2], t)
			}
			levels.put(pix, r)
			levels.put(pix[2:], g)
			levels.put(pix[4:], b)
		}
	}
	return img
}

func lerp(from, to, fraction float64) float64 { return from + (to-from)*fraction }

// deepLevels is sRGB's curve in 16-bit levels, at each amount of linear light.
type deepLevels [fullLight + 2]float64

var deepLevelOfLight = sync.OnceValue(func() *deepLevels {
	levels := new(deepLevels)
	for i := range levels {
		if light := float64(i) / fullLight; light <= 0.0031308 {
			levels[i] = math.MaxUint16 * 12.92 * light
		} else {
			levels[i] = math.MaxUint16 * (1.055*math.Pow(light, 1/2.4) - 0.055)
		}
	}
	return levels
})

func (l *deepLevels) put(pix []uint8, light float64) {
	at := 0.0
	if light > 0 { // false for NaN too
		at = min(light, 1) * fullLight
	}
	knot := int(at)
	binary.BigEndian.PutUint16(pix, uint16(lerp(l[knot], l[knot+1], at-float64(knot))+0.5))
}
