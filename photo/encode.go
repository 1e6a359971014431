package photo

import (
	"bufio"
	"cmp"
	"fmt"
	"image"
	"image/draw"
	"image/jpeg"
	"io"
	"strings"

	"github.com/hhrutter/tiff"

	"frost/internal/atomicfile"
)

// Format is a file format that pictures are written in.
type Format string

// The output formats. Each is also the subtype of its media type.
const (
	PNG  Format = "png"
	JPEG Format = "jpeg"
	TIFF Format = "tiff"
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
	case "tiff", "tif":
		return TIFF, nil
	default:
		return "", fmt.Errorf("cannot write the format %q; use png, jpeg or tiff", name)
	}
}

// Extension is the format's usual file extension, with its dot.
func (f Format) Extension() string {
	if f == JPEG {
		return ".jpg"
	}
	return "." + string(cmp.Or(f, PNG))
}

// Encoding says how to write a picture. The zero value writes PNG.
type Encoding struct {
	Format  Format
	Quality int // of JPEG, from 1 to 100; 0 means DefaultQuality
}

// Validate reports a setting that Encode would refuse.
func (e Encoding) Validate() error {
	if e.Format != "" && e.Format != PNG && e.Format != JPEG && e.Format != TIFF {
		return fmt.Errorf("cannot write the format %q; use png, jpeg or tiff", e.Format)
	}
	if e.Quality < 0 || e.Quality > 100 {
		return fmt.Errorf("quality is %d; it must be from 1 to 100", e.Quality)
	}
	return nil
}

// Encode writes an 8-bit picture.
func Encode(w io.Writer, img *image.NRGBA, encoding Encoding) error {
	return Picture{NRGBA: img}.Encode(w, encoding)
}

// Encode writes the picture without metadata, in 16 bits if it has them. JPEG has
// neither those nor alpha, so there the picture is laid over white.
func (p Picture) Encode(w io.Writer, encoding Encoding) error {
	if err := encoding.Validate(); err != nil {
		return err
	}
	switch {
	case encoding.Format == JPEG:
		return jpeg.Encode(w, overWhite(p.NRGBA), &jpeg.Options{Quality: cmp.Or(encoding.Quality, DefaultQuality)})
	case encoding.Format == TIFF && p.Deep != nil:
		return encodeTIFF(w, p.Deep)
	case encoding.Format == TIFF:
		return encodeTIFF(w, p.NRGBA)
	case p.Deep != nil:
		return encodeDeepPNG(w, p.Deep)
	}
	return encodePNG(w, p.NRGBA)
}

// encodeTIFF does not compress: the library's Deflate has no predictor, and so gains little on a photo.
func encodeTIFF(w io.Writer, img image.Image) error {
	buffered := bufio.NewWriter(w)
	return cmp.Or(tiff.Encode(buffered, img, nil), buffered.Flush())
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
