package photo

import (
	"image"
	"image/color"
	"testing"

	"github.com/kovidgoyal/imaging"
)

func TestSheetCentresPicturesInTheirCells(t *testing.T) {
	large, small := noise(10, 6, true), noise(4, 2, true)
	want := imaging.New(26, 20, color.White)
	want = imaging.Paste(want, large, image.Pt(4, 4))
	want = imaging.Paste(want, small, image.Pt(18, 6))
	want = imaging.Paste(want, small, image.Pt(7, 14))
	wantPixels(t, Sheet([][]*image.NRGBA{{large, small}, {small, nil}}), want, 0)
}
