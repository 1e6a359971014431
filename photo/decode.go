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
func Read(path string) (*image.NRGBA, error) { return read(path, true) }

// ReadWithoutProfile is Read with the colour values as they are stored, which is how Pillow gives them.
func ReadWithoutProfile(path string) (*image.NRGBA, error) { return read(path, false) }

func read(path string, applyProfile bool) (*image.NRGBA, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	img, err := decode(data, applyProfile)
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", path, err)
	}
	return img, nil
}

// Decode recognises a picture by its content, and applies its colour profile and
// EXIF orientation. Of a GIF, PNG or TIFF with several frames it takes the first.
func Decode(data []byte) (*image.NRGBA, error) { return decode(data, true) }

func decode(data []byte, applyProfile bool) (img *image.NRGBA, err error) {
	codec, err := recognize(data)
	if err != nil {
		return nil, err
	}
	defer func() {
		if cause := recover(); cause != nil { // one odd file must not end a whole folder's run
			img, err = nil, codec.failure(fmt.Errorf("%v", cause))
		}
	}()
	if err := checkSize(codec, data); err != nil {
		return nil, err
	}
	stored, err := codec.decode(data)
	if err != nil {
		return nil, codec.failure(err)
	}
	meta := codec.metadata(data)
	if !applyProfile {
		meta.profile = nil
	}
	return upright(toSRGB(stored, meta.profile), meta.exif), nil
}

// Size returns a picture's size as it is stored, from its header alone.
func Size(data []byte) (image.Point, error) {
	codec, err := recognize(data)
	if err != nil {
		return image.Point{}, err
	}
	config, err := codec.decodeConfig(bytes.NewReader(data))
	return image.Pt(config.Width, config.Height), err
}

// checkSize reads only the header, so a refusal costs neither time nor memory.
func checkSize(codec *codec, data []byte) error {
	config, err := codec.decodeConfig(bytes.NewReader(data))
	switch {
	case err != nil:
		return codec.failure(err)
	case config.Width < 1 || config.Height < 1:
		return codec.failure(errors.New("it has no pixels"))
	case config.Width > MaxPixels/config.Height:
		return fmt.Errorf("%w: %dx%d is over %d megapixels; shrink it first", ErrTooLarge, config.Width, config.Height, MaxPixels/1_000_000)
	default:
		return nil
	}
}

func toNRGBA(img image.Image) *image.NRGBA {
	if ready, ok := img.(*image.NRGBA); ok && ready.Rect.Min == (image.Point{}) && ready.Stride == 4*ready.Rect.Dx() {
		return ready
	}
	return imaging.Clone(img)
}
