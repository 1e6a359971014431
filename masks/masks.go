// Package masks computes FROST's granular masks, which say where an image has
// structure that a translation should keep, and the drift of that structure.
//
// Products that feed a sum are wrapped in float64(...). That forbids fused
// multiply-adds, whose rounding k-means would amplify, so every processor and
// WebAssembly give the same masks.
package masks

import (
	"errors"
	"fmt"
	"image"

	"frost/photo/resize"
)

// GridSize is the side of the square that FROST squashes every image to.
const GridSize = 286

const epsilon = 1e-6

// Mask holds the value of pixel (x, y) at y*Width+x. A granular mask runs from 0
// (free to change) to 1; the type also carries the other maps of this package.
type Mask struct {
	Width, Height int
	Values        []float32
}

func newMask(width, height int) *Mask {
	return &Mask{width, height, make([]float32, width*height)}
}

func (m *Mask) row(y int) []float32 { return m.Values[y*m.Width:][:m.Width] }

// Validate checks a mask that came from outside: it has a value from 0 to 1 for every pixel.
func (m *Mask) Validate() error {
	if m.Width < 1 || m.Height < 1 || len(m.Values) != m.Width*m.Height {
		return fmt.Errorf("the mask has %d values for %dx%d pixels", len(m.Values), m.Width, m.Height)
	}
	for _, v := range m.Values {
		if inRange := v >= 0 && v <= 1; !inRange {
			return fmt.Errorf("the mask holds %v; its values must be from 0 to 1", v)
		}
	}
	return nil
}

// Mean is the average value.
func (m *Mask) Mean() float64 {
	sum := 0.0
	for _, v := range m.Values {
		sum += float64(v)
	}
	return sum / float64(len(m.Values))
}

// Analysis is an image's patches grouped into balls at two scales. Every mode's
// mask follows from it cheaply.
type Analysis struct {
	Width, Height int
	Fine, Coarse  *Scale

	params Params
	source *image.NRGBA
	// squeeze fits the padded grid onto the image, where it is otherwise cropped.
	squeeze bool
}

// Analyze works on img's own pixel grid, at any size. It ignores alpha.
func Analyze(img *image.NRGBA, params Params) (*Analysis, error) {
	if err := checkInputs(img, params); err != nil {
		return nil, err
	}
	return analyze(img, params, false), nil
}

// AnalyzeFROST squashes img to GridSize x GridSize and gives FROST's own masks.
func AnalyzeFROST(img *image.NRGBA, params Params) (*Analysis, error) {
	if err := checkInputs(img, params); err != nil {
		return nil, err
	}
	if img.Rect.Size() != image.Pt(GridSize, GridSize) {
		img = resize.RGB(img, GridSize, GridSize, resize.Lanczos)
	}
	return analyze(img, params, true), nil
}

func checkInputs(img *image.NRGBA, params Params) error {
	if img.Rect.Empty() {
		return errors.New("cannot compute the mask of an image without pixels")
	}
	return params.Validate()
}

func analyze(img *image.NRGBA, params Params, squeeze bool) *Analysis {
	e := newEvidence(img, params)
	defer e.release()
	fine, coarse := e.patches(params.FinePatch), e.patches(params.CoarsePatch)
	e.addMembership(fine, coarse)
	return &Analysis{
		Width: img.Rect.Dx(), Height: img.Rect.Dy(),
		Fine: newScale(fine, params.FineBalls, params), Coarse: newScale(coarse, params.CoarseBalls, params),
		params: params, source: img, squeeze: squeeze,
	}
}

// Mask returns a new Width x Height mask.
func (a *Analysis) Mask(mode Mode) *Mask { return a.Mosaic(mode).expand() }

// Mosaic returns the same mask without its repetitions.
func (a *Analysis) Mosaic(mode Mode) *Mosaic {
	return a.render(func(s *Scale, patch int) float64 { return s.Value(mode, patch) })
}

func clip(v float64) float64 {
	switch {
	case v < 0:
		return 0
	case v > 1:
		return 1
	default:
		return v
	}
}

func lerp(from, to, t float64) float64 { return from + float64((to-from)*t) }
