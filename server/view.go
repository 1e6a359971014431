package server

import (
	"image"
	"math"
	"net/http"

	"frost/photo"
	"frost/photo/resize"
)

const (
	// keptPixels is the most of a photo that a preview holds on to: a 12-megapixel one stays whole.
	keptPixels = 13_000_000
	// viewPixels is the most in a frame, and plainViewPixels that in one that asks for no view.
	viewPixels, plainViewPixels = 1 << 22, 1 << 20
	viewSide                    = 8192
	// backdropPixels is the most in a source's picture, which only stands in until a view is drawn.
	backdropPixels = 1 << 18
	// leastBox is the narrowest part of a photo that a view may show.
	leastBox = 1e-4

	displayQuality = 92
)

// window is a part of a photo, in fractions of its sides, and the size to show it at.
type window struct {
	Left   float64 `json:"left"`
	Top    float64 `json:"top"`
	Right  float64 `json:"right"`
	Bottom float64 `json:"bottom"`
	dimensions
}

func wholeWindow(photo image.Point) window {
	size := within(photo, plainViewPixels)
	return window{Right: 1, Bottom: 1, dimensions: dimensions{size.X, size.Y}}
}

func (w window) box() resize.Box {
	return resize.Box{Left: w.Left, Top: w.Top, Right: w.Right, Bottom: w.Bottom}
}

func (w window) size() image.Point { return image.Pt(w.Width, w.Height) }

// check passes a request without a view too.
func (w *window) check() error {
	inside := func(from, to float64) bool { return from >= 0 && from+leastBox <= to && to <= 1 }
	switch {
	case w == nil:
		return nil
	case !inside(w.Left, w.Right) || !inside(w.Top, w.Bottom):
		return refuse(http.StatusBadRequest, "the view's sides must lie from 0 to 1, with left before right and top before bottom")
	case min(w.Width, w.Height) < 1 || max(w.Width, w.Height) > viewSide || w.Width*w.Height > viewPixels:
		return refuse(http.StatusBadRequest, "the view is %dx%d; it must have from 1 to %d pixels, and no side over %d", w.Width, w.Height, viewPixels, viewSide)
	}
	return nil
}

// within shrinks a size until it has at most that many pixels.
func within(size image.Point, pixels int) image.Point {
	scale := min(math.Sqrt(float64(pixels)/float64(size.X*size.Y)), 1)
	return image.Pt(max(int(scale*float64(size.X)), 1), max(int(scale*float64(size.Y)), 1))
}

func dimensionsOf(img *image.NRGBA) dimensions {
	return dimensions{img.Rect.Dx(), img.Rect.Dy()}
}

func encodeForDisplay(img *image.NRGBA) ([]byte, error) {
	if img.Opaque() {
		return encode(img, photo.Encoding{Format: photo.JPEG, Quality: displayQuality})
	}
	return encode(img, photo.Encoding{Format: photo.PNG})
}
