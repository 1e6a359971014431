package photo

import (
	"encoding/binary"
	"image"
	"image/color"
	"math/bits"

	"github.com/kovidgoyal/imaging"
	"github.com/kovidgoyal/imaging/prism/meta/icc"
)

// toSRGB may change img. A profile that cannot be applied counts as absent.
func (m metadata) toSRGB(img image.Image) image.Image {
	space := m.codes.space()
	if m.profile != nil {
		if m.profile.IsSRGB() {
			return plain(img)
		}
		if space = spaceOf(m.profile); space == nil || isCMYK(img) {
			return applyAnyProfile(img, m.profile)
		}
	}
	switch {
	case space == nil:
		return plain(img)
	case isDeep(img):
		return space.convertDeep(toNRGBA64(img))
	}
	return newMatrixTable(space).convert(toNRGBA(img))
}

// plain returns an *image.NRGBA64 or an *image.NRGBA, by img's depth.
func plain(img image.Image) image.Image {
	if isDeep(img) {
		return toNRGBA64(img)
	}
	return toNRGBA(img)
}

func applyAnyProfile(img image.Image, profile *icc.Profile) image.Image {
	convert := func(img image.Image) image.Image {
		if converted, err := imaging.ConvertToSRGB(profile, imaging.Relative, true, img); err == nil {
			img = converted
		}
		return plain(img)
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
func convertEachColorOnce(img *image.NRGBA, convert func(image.Image) image.Image) *image.NRGBA {
	colors := newColorSet(img.Pix)
	converted := toNRGBA(convert(colors.swatches())).Pix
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
