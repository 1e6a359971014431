package report

import (
	"image"
	"sync"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"
)

const captionSize = 21

var typeface = sync.OnceValue(func() *opentype.Font {
	parsed, _ := opentype.Parse(goregular.TTF) // it is built in
	return parsed
})

// caption centres a line of text in a box, in smaller type if it would not fit.
func caption(figure *image.NRGBA, box image.Rectangle, text string) {
	for size := captionSize; ; size-- {
		face, _ := opentype.NewFace(typeface(), &opentype.FaceOptions{Size: float64(size), DPI: 72}) // never fails
		width := font.MeasureString(face, text).Ceil()
		if width <= box.Dx()-2*gap || size <= captionSize/2 {
			start := fixed.P(box.Min.X+max(box.Dx()-width, 0)/2, (box.Min.Y+box.Max.Y)/2+size/3)
			(&font.Drawer{Dst: figure.SubImage(box).(*image.NRGBA), Src: image.Black, Face: face, Dot: start}).DrawString(text)
			return
		}
	}
}
