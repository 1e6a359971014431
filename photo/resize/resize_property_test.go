package resize

import (
	"bytes"
	"image"
	"math"
	"math/rand/v2"
	"testing"
)

func mirrored(img *image.NRGBA) *image.NRGBA {
	flipped, size := image.NewNRGBA(img.Rect), img.Rect.Size()
	for i := range size.X * size.Y {
		flipped.SetNRGBA(size.X-1-i%size.X, size.Y-1-i/size.X, img.NRGBAAt(i%size.X, i/size.X))
	}
	return flipped
}

func TestPropertiesAtRandomSizes(t *testing.T) {
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		side := func() int { return 1 + random.IntN(1<<random.IntN(8)) }
		from, to, filter := image.Pt(side(), side()), image.Pt(side(), side()), Filter(seed%3)
		fail := func(property string) { t.Fatalf("seed %d, %v to %v, filter %d: %s", seed, from, to, filter, property) }
		img, flat := image.NewNRGBA(image.Rectangle{Max: from}), image.NewNRGBA(image.Rectangle{Max: from})
		colour := []uint8{uint8(random.Uint32()), 0, 255, 255}
		for i := range img.Pix {
			// Middling levels, whose overshoot no pass clips.
			img.Pix[i], flat.Pix[i] = uint8(96+random.IntN(64)), colour[i%4]
		}
		resized := RGB(img, to.X, to.Y, filter)
		if resized.Rect.Size() != to || !resized.Opaque() {
			fail("the result has another size, or alpha")
		}
		if !bytes.Equal(Image(img, from.X, from.Y, filter).Pix, img.Pix) {
			fail("its own size changes the picture")
		}
		if !bytes.Equal(Image(flat, to.X, to.Y, filter).Pix, bytes.Repeat(colour, to.X*to.Y)) {
			fail("a flat colour changes")
		}
		exact, turned := make([]float32, 3*to.X*to.Y), mirrored(RGB(mirrored(img), to.X, to.Y, filter))
		Floats(exact, img, to.X, to.Y, filter)
		for i, want := range exact {
			at := i/3*4 + i%3
			if math.Abs(float64(resized.Pix[at])-float64(want)) > 1.5 {
				fail("the bytes are further from the floats than two roundings")
			}
			if math.Abs(float64(turned.Pix[at])-float64(want)) > 1.5 {
				fail("the picture is shifted, since turning it round matters")
			}
		}
	}
}
