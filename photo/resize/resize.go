// Package resize resamples 8-bit images to the same bytes as Pillow's resize.
package resize

import "image"

// Image returns a new copy of img at width x height, both at least 1. As in
// Pillow, colours are weighted by alpha, so hidden pixels do not bleed.
func Image(img *image.NRGBA, width, height int, filter Filter) *image.NRGBA {
	if img.Rect.Size() == image.Pt(width, height) || img.Opaque() {
		return resample(img, width, height, filter)
	}
	weighted := clone(img)
	premultiply(weighted.Pix)
	resized := resample(weighted, width, height, filter)
	unpremultiply(resized.Pix)
	return resized
}

// RGB is Image with alpha discarded first, like Pillow's convert("RGB").
func RGB(img *image.NRGBA, width, height int, filter Filter) *image.NRGBA {
	resized := resample(img, width, height, filter)
	for i := 3; i < len(resized.Pix); i += 4 {
		resized.Pix[i] = 0xff
	}
	return resized
}

// resample filters the four channels independently, into a new image.
func resample(img *image.NRGBA, width, height int, filter Filter) *image.NRGBA {
	size := img.Rect.Size()
	if size.X == width {
		img = clone(img)
	} else {
		img = horizontal(img, filter.windows(size.X, width))
	}
	if size.Y != height {
		img = vertical(img, filter.windows(size.Y, height))
	}
	return img
}

func clone(img *image.NRGBA) *image.NRGBA {
	copied := newImage(img.Rect.Dx(), img.Rect.Dy())
	for y := range img.Rect.Dy() {
		copy(row(copied, y), row(img, y))
	}
	return copied
}

func row(img *image.NRGBA, y int) []uint8 {
	return img.Pix[y*img.Stride:][:4*img.Rect.Dx()]
}

func premultiply(pix []uint8) {
	for ; len(pix) >= 4; pix = pix[4:] {
		for c := range 3 {
			pix[c] = uint8((uint32(pix[c])*uint32(pix[3]) + 127) / 255)
		}
	}
}

func unpremultiply(pix []uint8) {
	for ; len(pix) >= 4; pix = pix[4:] {
		if alpha := uint32(pix[3]); alpha != 0 && alpha != 255 {
			for c := range 3 {
				pix[c] = uint8(min(255*uint32(pix[c])/alpha, 255))
			}
		}
	}
}
