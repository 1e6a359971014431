package photo

import (
	"image"
	"testing"

	"github.com/kovidgoyal/imaging"
)

func TestConvertingEachColorOnceConvertsEveryPixel(t *testing.T) {
	invert := func(img image.Image) image.Image { return toNRGBA(imaging.Invert(img)) }
	img := noise(40, 30, false)
	copy(img.Pix, img.Pix[len(img.Pix)/2:]) // so that colours repeat
	want := invert(img)
	wantPixels(t, convertEachColorOnce(img, invert), want, 0)
}
