package photo

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/gif"
	"image/png"
	"io"
	"regexp"

	"github.com/kovidgoyal/imaging"
	"github.com/kovidgoyal/imaging/jpeg" // reads more kinds of chroma subsampling than image/jpeg
	"golang.org/x/image/bmp"
	"golang.org/x/image/tiff"
	"golang.org/x/image/webp"
)

// codec reads one file format. imaging.Decode is not used because it refuses a
// photo for one odd EXIF tag, and decodes every frame of an animation.
type codec struct {
	name         string
	signature    *regexp.Regexp
	decodeConfig func(io.Reader) (image.Config, error)
	decode       func(data []byte) (image.Image, error)
	metadata     func(data []byte) metadata
}

// Signatures match the hexadecimal of a file's first bytes.
var (
	codecs = []*codec{
		{"JPEG", regexp.MustCompile(`^ffd8ff`), jpeg.DecodeConfig, decodeJPEG, embeddedMetadata},
		{"PNG", regexp.MustCompile(`^89504e47`), png.DecodeConfig, fromBytes(png.Decode), embeddedMetadata},
		{"WebP", regexp.MustCompile(`^52494646.{8}57454250`), webp.DecodeConfig, decodeWebP, embeddedMetadata},
		{"GIF", regexp.MustCompile(`^47494638`), gif.DecodeConfig, decodeGIF, noMetadata},
		{"BMP", regexp.MustCompile(`^424d`), bmp.DecodeConfig, fromBytes(bmp.Decode), noMetadata},
		{"TIFF", regexp.MustCompile(`^(49492a00|4d4d002a)`), tiff.DecodeConfig, fromBytes(tiff.Decode), tiffMetadata},
	}
	isoMediaSignature = regexp.MustCompile(`^.{8}66747970`)
)

func recognize(data []byte) (*codec, error) {
	const signatureBytes = 12
	start := fmt.Sprintf("%x", data[:min(len(data), signatureBytes)])
	for _, c := range codecs {
		if c.signature.MatchString(start) {
			return c, nil
		}
	}
	switch {
	case len(data) == 0:
		return nil, fmt.Errorf("%w: it is empty; copy it again", ErrFormat)
	case isoMediaSignature.MatchString(start):
		return nil, fmt.Errorf("%w: it is HEIC, AVIF or a video; export it as JPEG or PNG", ErrFormat)
	default:
		return nil, fmt.Errorf("%w; save it as one of these", ErrFormat)
	}
}

func (c *codec) failure(cause error) error {
	return fmt.Errorf("this %s is damaged, cut short or of an unsupported kind (%w); save it again as JPEG or PNG", c.name, cause)
}

func fromBytes(decode func(io.Reader) (image.Image, error)) func([]byte) (image.Image, error) {
	return func(data []byte) (image.Image, error) { return decode(bytes.NewReader(data)) }
}

func decodeJPEG(data []byte) (image.Image, error) {
	img, err := jpeg.Decode(bytes.NewReader(data))
	if planes, ok := img.(*image.YCbCr); ok && hasCommonSubsampling(planes) {
		return fromYCbCr(planes, fullRange), err
	}
	return img, err
}

// decodeWebP converts lossy pictures itself, because image.YCbCr would take
// their video range for the full one and wash them out.
func decodeWebP(data []byte) (image.Image, error) {
	const flagsOffset, animated = 20, 0x02
	if len(data) > flagsOffset && string(data[12:16]) == "VP8X" && data[flagsOffset]&animated != 0 {
		return nil, errors.New("it is animated")
	}
	img, err := webp.Decode(bytes.NewReader(data))
	switch planes := img.(type) {
	case *image.YCbCr:
		return fromYCbCr(planes, videoRange), err
	case *image.NYCbCrA:
		return withAlpha(fromYCbCr(&planes.YCbCr, videoRange), planes), err
	default:
		return img, err
	}
}

// decodeGIF places the first frame, which may be smaller, on the file's canvas.
func decodeGIF(data []byte) (image.Image, error) {
	canvas, err := gif.DecodeConfig(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	frame, err := gif.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	return imaging.Paste(imaging.New(canvas.Width, canvas.Height, color.Transparent), frame, frame.Bounds().Min), nil
}
