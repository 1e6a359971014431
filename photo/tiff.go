package photo

import (
	"bytes"
	"image"

	"github.com/hhrutter/tiff" // x/image/tiff, with CMYK and JPEG
)

func decodeTIFF(data []byte) (image.Image, error) {
	const compressionTag, photometricTag = 0x0103, 0x0106
	const firstFax, lastFax, blackIsZero = 2, 4, 1
	img, err := tiff.Decode(bytes.NewReader(data))
	compression := findTag(data, compressionTag).number()
	// The library takes a fax's zeros for white whatever the file says, and Pillow's are black.
	if gray, ok := img.(*image.Gray); ok && compression >= firstFax && compression <= lastFax && findTag(data, photometricTag).number() == blackIsZero {
		for i := range gray.Pix {
			gray.Pix[i] = ^gray.Pix[i]
		}
	}
	return img, err
}
