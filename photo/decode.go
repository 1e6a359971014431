// Package photo reads and writes pictures. In memory a picture is an upright
// 8-bit sRGB *image.NRGBA with its origin at 0,0. A Picture adds 16 bits to that.
package photo

import (
	"bytes"
	"errors"
	"fmt"
	"image"

	"github.com/kovidgoyal/imaging"
)

// The largest picture that is decoded. Resizing takes memory for each row and
// column, which is why a side has a limit of its own.
const (
	MaxPixels = 128_000_000
	maxSide   = 200_000
)

var (
	// ErrTooLarge marks a picture past the limits.
	ErrTooLarge = errors.New("image too large")
	// ErrFormat marks data that is not in a format this package reads.
	ErrFormat = errors.New("not a picture that frost reads")
)

// Read decodes the file at path. Its errors name the file.
func Read(path string) (*image.NRGBA, error) { return read(path, true) }

// ReadWithoutProfile is Read with the colour values as they are stored, which is how Pillow gives them.
func ReadWithoutProfile(path string) (*image.NRGBA, error) { return read(path, false) }

func read(path string, applyProfile bool) (*image.NRGBA, error) {
	data, err := ReadFile(path)
	if err != nil {
		return nil, err
	}
	picture, err := decode(data, applyProfile)
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", path, err)
	}
	return picture.NRGBA, nil
}

// Decode recognises a picture by its content, and applies its colour profile and
// orientation. Of a file with several frames it takes the first.
func Decode(data []byte) (*image.NRGBA, error) {
	picture, err := DecodePicture(data)
	return picture.NRGBA, err
}

// DecodePicture is Decode that also keeps what a file has beyond 8 bits.
func DecodePicture(data []byte) (Picture, error) { return decode(data, true) }

func decode(data []byte, applyProfile bool) (picture Picture, err error) {
	codec, err := recognize(data)
	if err != nil {
		return Picture{}, err
	}
	defer func() {
		if cause := recover(); cause != nil { // one odd file must not end a whole folder's run
			picture, err = Picture{}, codec.failure(fmt.Errorf("%v", cause))
		}
	}()
	if err := checkSize(codec.decodeConfig, data); err != nil {
		return Picture{}, codec.failure(err)
	}
	stored, err := codec.decode(data)
	if err != nil {
		return Picture{}, codec.failure(err)
	}
	meta := codec.metadata(data)
	if !applyProfile {
		meta = metadata{steps: meta.steps}
	}
	return meta.show(stored), nil
}

func (m metadata) show(stored image.Image) Picture {
	img := m.toSRGB(stored)
	for _, step := range m.steps {
		img = step(img)
	}
	if isDeep(stored) {
		return FromDeep(toNRGBA64(img))
	}
	return Picture{NRGBA: toNRGBA(img)}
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
func checkSize(decodeConfig configDecoder, data []byte) error {
	config, err := decodeConfig(bytes.NewReader(data))
	switch {
	case err != nil:
		return err
	case config.Width < 1 || config.Height < 1:
		return errors.New("it has no pixels")
	case config.Width > MaxPixels/config.Height:
		return fmt.Errorf("%w: %dx%d is over %d megapixels; shrink it first", ErrTooLarge, config.Width, config.Height, MaxPixels/1_000_000)
	case max(config.Width, config.Height) > maxSide:
		return fmt.Errorf("%w: %dx%d has a side over %d pixels; shrink or cut it first", ErrTooLarge, config.Width, config.Height, maxSide)
	default:
		return nil
	}
}

func toNRGBA(img image.Image) *image.NRGBA {
	if ready, ok := img.(*image.NRGBA); ok && ready.Rect.Min == (image.Point{}) && ready.Stride == 4*ready.Rect.Dx() {
		ready.Pix = ready.Pix[:ready.Stride*ready.Rect.Dy()] // a crop keeps the rows below it
		return ready
	}
	return imaging.Clone(img)
}
