package photo

import (
	"math"

	"github.com/kovidgoyal/imaging/prism/meta"
)

// codePoints name a colour space by the numbers of ITU-T H.273, as HEIC, AVIF
// and PNG may in place of a profile.
type codePoints struct{ primaries, transfer int }

var (
	d65          = meta.XY{X: 0.3127, Y: 0.3290}
	srgbGamut    = meta.Primaries{Red: meta.XY{X: 0.64, Y: 0.33}, Green: meta.XY{X: 0.3, Y: 0.6}, Blue: meta.XY{X: 0.15, Y: 0.06}, White: d65}
	bt2020Gamut  = meta.Primaries{Red: meta.XY{X: 0.708, Y: 0.292}, Green: meta.XY{X: 0.17, Y: 0.797}, Blue: meta.XY{X: 0.131, Y: 0.046}, White: d65}
	displayGamut = meta.Primaries{Red: meta.XY{X: 0.68, Y: 0.32}, Green: meta.XY{X: 0.265, Y: 0.69}, Blue: meta.XY{X: 0.15, Y: 0.06}, White: d65}

	wideGamuts = map[int]*meta.Primaries{9: &bt2020Gamut, 11: &displayGamut, 12: &displayGamut}
	// otherCurves leaves out the curves of ordinary video, which screens show as sRGB's.
	otherCurves = map[int]func(float64) float64{8: func(v float64) float64 { return v }, 16: fromPQ, 18: fromHLG}
)

// space returns nil for what is shown as sRGB.
func (c codePoints) space() additiveSpace {
	gamut, curve := wideGamuts[c.primaries], otherCurves[c.transfer]
	switch {
	case gamut == nil && curve == nil:
		return nil
	case gamut == nil:
		gamut = &srgbGamut
	case curve == nil:
		curve = linear
	}
	toXYZ, srgbToXYZ := gamut.CalculateRGBtoXYZMatrix(), srgbGamut.CalculateRGBtoXYZMatrix()
	fromXYZ, _ := srgbToXYZ.Inverted() // it is regular
	return func(channel int, level float64) [3]float64 {
		light := curve(level)
		r, g, b := fromXYZ.Transform(light*toXYZ[0][channel], light*toXYZ[1][channel], light*toXYZ[2][channel])
		return [3]float64{r, g, b}
	}
}

// fromPQ and fromHLG undo the curves of BT.2100, and put BT.2408's reference white at 1.
func fromPQ(level float64) float64 {
	const m1, m2, c1, c2, c3, peakNits, whiteNits = 2610.0 / 16384, 2523.0 / 32, 3424.0 / 4096, 2413.0 / 128, 2392.0 / 128, 10_000, 203
	power := math.Pow(level, 1/m2)
	return rollOff(math.Pow(max(power-c1, 0)/(c2-c3*power), 1/m1) * peakNits / whiteNits)
}

func fromHLG(level float64) float64 {
	const a, b, c, white, systemGamma = 0.17883277, 0.28466892, 0.55991073, 0.26496256, 1.2
	scene := level * level / 3
	if level > 0.5 {
		scene = (math.Exp((level-c)/a) + b) / 12
	}
	return rollOff(math.Pow(scene/white, systemGamma))
}

// rollOff bends highlights smoothly under 1, where clipping would flatten them.
func rollOff(light float64) float64 {
	const knee = 0.6
	over := max(light-knee, 0)
	return min(light, knee) + over/(1+over/(1-knee))
}
