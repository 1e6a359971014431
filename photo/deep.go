package photo

import (
	"encoding/binary"
	"image"
	"image/color"
)

// Picture is a decoded file, or what is to become one.
type Picture struct {
	*image.NRGBA
	// Deep holds the same pixels in 16 bits, or is nil if 8 are all there is.
	Deep *image.NRGBA64
}

// FromDeep adds the nearest 8-bit levels to a 16-bit picture whose origin is 0,0.
func FromDeep(deep *image.NRGBA64) Picture {
	img := image.NewNRGBA(deep.Rect)
	for y := range deep.Rect.Dy() {
		from, to := deep.Pix[y*deep.Stride:], img.Pix[y*img.Stride:][:img.Stride]
		for i := range to {
			to[i] = uint8((uint32(binary.BigEndian.Uint16(from[2*i:])) + 128) / 257)
		}
	}
	return Picture{img, deep}
}

// DecodeMask is Decode for a picture of marks. Programs save arrays of 0 and 1, or of
// 0 and 255, as 16-bit pictures; scaled by that depth they would be black.
func DecodeMask(data []byte) (*image.NRGBA, error) {
	picture, err := DecodePicture(data)
	if picture.Deep == nil {
		return picture.NRGBA, err
	}
	unscaled := image.NewNRGBA(picture.Rect)
	for i := range picture.Rect.Dx() * picture.Rect.Dy() {
		c := picture.Deep.NRGBA64At(i%picture.Rect.Dx(), i/picture.Rect.Dx())
		if max(c.R, c.G, c.B) > 0xff {
			return picture.NRGBA, nil
		}
		copy(unscaled.Pix[4*i:], []uint8{uint8(c.R), uint8(c.G), uint8(c.B), picture.Pix[4*i+3]})
	}
	return unscaled, nil
}

func isDeep(img image.Image) bool {
	model := img.ColorModel()
	return model == color.NRGBA64Model || model == color.RGBA64Model || model == color.Gray16Model
}

// toNRGBA64 may share img's pixels.
func toNRGBA64(img image.Image) *image.NRGBA64 {
	if premultiplied, ok := img.(*image.RGBA64); ok && premultiplied.Opaque() {
		img = (*image.NRGBA64)(premultiplied)
	}
	bounds := img.Bounds()
	if ready, ok := img.(*image.NRGBA64); ok {
		return &image.NRGBA64{Pix: ready.Pix, Stride: ready.Stride, Rect: bounds.Sub(bounds.Min)}
	}
	deep := image.NewNRGBA64(bounds.Sub(bounds.Min))
	source := img.(image.RGBA64Image) // as every decoder's result is
	for y := range bounds.Dy() {
		for x := range bounds.Dx() {
			deep.SetRGBA64(x, y, source.RGBA64At(bounds.Min.X+x, bounds.Min.Y+y))
		}
	}
	return deep
}
