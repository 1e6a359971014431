// Package photo reads and writes pictures. In memory a picture is an upright
// 8-bit sRGB *image.NRGBA with its origin at 0,0.
package photo

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"os"

	"github.com/kovidgoyal/imaging"
)

// MaxPixels is the size of the largest picture that is decoded.
const MaxPixels = 128_000_000

var (
	// ErrTooLarge marks a picture of more than MaxPixels pixels.
	ErrTooLarge = errors.New("image too large")
	// ErrFormat marks data that is not in a format this package reads.
	ErrFormat = errors.New("not a JPEG, PNG, WebP, GIF, BMP or TIFF image")
)

// Read decodes the file at path. Its errors name the file.
func Read(path string) (*image.NRGBA, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	img, err := Decode(data)
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", path, err)
	}
	return img, nil
}

// Decode recognises a picture by its content.
func Decode(data []byte) (*image.NRGBA, error) {
	config, _, err := image.DecodeConfig(bytes.NewReader(data))
	if err != nil {
		return nil, fmt.Errorf("%w; save it as one of these", ErrFormat)
	}
	if int64(config.Width)*int64(config.Height) > MaxPixels {
		return nil, fmt.Errorf("%w: %dx%d is over %d megapixels; shrink it first", ErrTooLarge, config.Width, config.Height, MaxPixels/1_000_000)
	}
	img, err := imaging.Decode(bytes.NewReader(data), imaging.Backends(imaging.GO_IMAGE))
	if err != nil {
		return nil, fmt.Errorf("damaged image (%w); save it again", err)
	}
	return imaging.Clone(img), nil
}
