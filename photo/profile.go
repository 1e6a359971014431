package photo

import (
	"encoding/binary"
	"image"
	"image/color"
	"math/bits"

	"github.com/kovidgoyal/imaging"
	"github.com/kovidgoyal/imaging/prism/meta/icc"
)

// toSRGB applies a colour profile. One that cannot be applied counts as absent.
func toSRGB(img image.Image, profile *icc.Profile) *image.NRGBA {
	if profile == nil || profile.IsSRGB() {
		return toNRGBA(img)
	}
	if table := newMatrixTable(profile); table != nil && !isCMYK(img) {
		return table.convert(toNRGBA(img))
	}
	convert := func(img image.Image) *image.NRGBA {
		if converted, err := imaging.ConvertToSRGB(profile, imaging.Relative, true, img); err == nil {
			img = converted
		}
		return toNRGBA(img)
	}
	switch img.(type) {
	case *image.NRGBA, *image.RGBA, *image.YCbCr:
		return convertEachColorOnce(toNRGBA(img), convert)
	default:
		return convert(img)
	}
}

func isCMYK(img image.Image) bool { return img.ColorModel() == color.CMYKModel }

// convertEachColorOnce changes img in place. A profile is slow to evaluate, and
// a photo has far fewer colours than pixels.
func convertEachColorOnce(img *image.NRGBA, convert func(image.Image) *image.NRGBA) *image.NRGBA {
	colors := newColorSet(img.Pix)
	converted := convert(colors.swatches()).Pix
	for pix := img.Pix; len(pix) >= 4; pix = pix[4:] {
		*(*[3]uint8)(pix) = [3]uint8(converted[4*colors.index(colorAt(pix)):])
	}
	return img
}

// colorSet has a bit for each 24-bit colour.
type colorSet struct {
	present [1 << 18]uint64
	before  [1 << 18]uint32 // how many colours the earlier words hold
	count   int
}

func colorAt(pix []uint8) uint32 { return binary.LittleEndian.Uint32(pix) & 0xffffff }

func newColorSet(pix []uint8) *colorSet {
	s := &colorSet{}
	for ; len(pix) >= 4; pix = pix[4:] {
		rgb := colorAt(pix)
		s.present[rgb/64] |= 1 << (rgb % 64)
	}
	for i, word := range &s.present {
		s.before[i] = uint32(s.count)
		s.count += bits.OnesCount64(word)
	}
	return s
}

func (s *colorSet) index(rgb uint32) int {
	return int(s.before[rgb/64]) + bits.OnesCount64(s.present[rgb/64]&(1<<(rgb%64)-1))
}

// swatches returns a column with one pixel of each colour, in index order.
func (s *colorSet) swatches() *image.NRGBA {
	pix := make([]uint8, 0, 4*s.count)
	for i, word := range &s.present {
		for ; word != 0; word &= word - 1 {
			pix = binary.LittleEndian.AppendUint32(pix, uint32(64*i+bits.TrailingZeros64(word))|0xff<<24)
		}
	}
	return &image.NRGBA{Pix: pix, Stride: 4, Rect: image.Rect(0, 0, 1, s.count)}
}
