package masks

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"math/rand/v2"
	"slices"
	"testing"
)

// collage has a few flat rectangles, on a canvas of which it is a part.
func collage(random *rand.Rand, size image.Point) *image.NRGBA {
	canvas := image.NewNRGBA(image.Rectangle{Max: size.Add(image.Pt(5, 3))})
	for range random.IntN(12) {
		box := image.Rect(random.IntN(size.X+6), random.IntN(size.Y+4), random.IntN(size.X+6), random.IntN(size.Y+4))
		colour := color.NRGBA{uint8(random.Uint32()), uint8(random.Uint32()), uint8(random.Uint32()), 255}
		draw.Draw(canvas, box, image.NewUniform(colour), image.Point{}, draw.Src)
	}
	return canvas.SubImage(image.Rectangle{Max: size}.Add(image.Pt(2, 1))).(*image.NRGBA)
}

func compact(img *image.NRGBA) *image.NRGBA {
	copied := image.NewNRGBA(image.Rectangle{Max: img.Rect.Size()})
	draw.Draw(copied, copied.Rect, img, img.Rect.Min, draw.Src)
	return copied
}

func randomParams(random *rand.Rand) Params {
	side := func() int { return 2 << random.IntN(6) }
	upper := 100 * random.Float64()
	return Params{
		PersistenceScale: side(), PersistenceGain: 10 * random.Float64(),
		FinePatch: side(), FineBalls: 1 + random.IntN(40), CoarsePatch: side(), CoarseBalls: 1 + random.IntN(8),
		Iterations: 1 + random.IntN(10), Seed: random.Uint64(),
		LowerPercentile: upper * random.Float64(), UpperPercentile: upper,
		BallWeight: random.Float64(), BoundaryPenalty: random.Float64(), FineWeight: random.Float64(),
	}
}

func TestPropertiesOfRandomPicturesAndSettings(t *testing.T) {
	for seed := range uint64(150) {
		random := rand.New(rand.NewPCG(seed, 0))
		size := image.Pt(1+random.IntN(2<<random.IntN(7)), 1+random.IntN(2<<random.IntN(7)))
		params, mode := randomParams(random), Modes()[seed%3]
		check := func(holds bool, property string) {
			if !holds {
				t.Fatalf("seed %d, %v, %v, %+v: want that %s", seed, size, mode, params, property)
			}
		}
		part, other := collage(random, size), compact(collage(random, size))
		img := compact(part)
		mask := mustAnalyze(t, img, params).Mask(mode)
		check(mask.Validate() == nil && image.Pt(mask.Width, mask.Height) == size, "every pixel has a value from 0 to 1")
		check(slices.Equal(mustAnalyze(t, part, params).Mask(mode).Values, mask.Values), "a part of a picture has the mask of its copy")

		_, still, err := Drift(img, img, mask)
		check(err == nil && still == 0, "an unchanged picture has no drift")
		_, forth, _ := Drift(img, other, mask)
		_, back, _ := Drift(other, img, mask)
		check(forth >= 0 && forth == back, "drift is a distance")

		strokes := image.NewGray(image.Rectangle{Max: size})
		for i := range strokes.Pix {
			strokes.Pix[i] = uint8(Unedited + random.IntN(256-Unedited))
		}
		raised := mask.Edited(strokes)
		check(raised.Validate() == nil, "an edited mask stays from 0 to 1")
		check(slices.EqualFunc(raised.Values, mask.Values, func(after, before float32) bool { return after > before-1e-6 }), "light strokes lower nothing")
		check(bytes.Equal(NewLock(img, other).Apply(mask, raised, 0).Pix, other.Pix), "a lock of 0 changes nothing")
	}
}
