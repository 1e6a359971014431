package photo

import (
	"cmp"
	"fmt"
	"image"
	"image/draw"
	"image/jpeg"
	"io"
	"strings"

	"frost/internal/atomicfile"
)

// Format is a file format that pictures are written in.
type Format string

// The output formats. Each is also the subtype of its media type.
const (
	PNG  Format = "png"
	JPEG Format = "jpeg"
)

// DefaultQuality is the JPEG quality of an Encoding that sets none.
const DefaultQuality = 95

// ParseFormat reads a format's name or extension, in any letter case.
func ParseFormat(name string) (Format, error) {
	switch strings.ToLower(strings.TrimPrefix(name, ".")) {
	case "png":
		return PNG, nil
	case "jpeg", "jpg":
		return JPEG, nil
	default:
		return "", fmt.Errorf("cannot write the format %q; use png or jpeg", name)
	}
}

// Extension is the format's usual file extension, with its dot.
func (f Format) Extension() string {
	if f == JPEG {
		return ".jpg"
	}
	return ".png"
}

// Encoding says how to write a picture. The zero value writes PNG.
type Encoding struct {
	Format  Format
	Quality int // of JPEG, from 1 to 100; 0 means DefaultQuality
}

// Validate reports a setting that Encode would refuse.
func (e Encoding) Validate() error {
	if e.Format != "" && e.Format != PNG && e.Format != JPEG {
		return fmt.Errorf("cannot write the format %q; use png or jpeg", e.Format)
	}
	if e.Quality < 0 || e.Quality > 100 {
		return fmt.Errorf("quality is %d; it must be from 1 to 100", e.Quality)
	}
	return nil
}

// Encode writes img without metadata. JPEG has no alpha, so there the picture
// is laid over white.
func Encode(w io.Writer, img *image.NRGBA, encoding Encoding) error {
	if err := encoding.Validate(); err != nil {
		return err
	}
	if encoding.Format == JPEG {
		return jpeg.Encode(w, overWhite(img), &jpeg.Options{Quality: cmp.Or(encoding.Quality, DefaultQuality)})
	}
	return encodePNG(w, img)
}

// Write encodes img into the file at path, atomically.
func Write(path string, img *image.NRGBA, encoding Encoding) error {
	return atomicfile.Write(path, func(w io.Writer) error { return Encode(w, img, encoding) })
}

// overWhite returns an *image.RGBA because image/jpeg has a fast path for it.
func overWhite(img *image.NRGBA) *image.RGBA {
	if img.Opaque() {
		return (*image.RGBA)(img)
	}
	flat := image.NewRGBA(img.Rect)
	draw.Draw(flat, flat.Rect, image.White, image.Point{}, draw.Src)
	draw.Draw(flat, flat.Rect, img, img.Rect.Min, draw.Over)
	return flat
}
