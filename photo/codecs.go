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

	"github.com/hhrutter/tiff"
	"github.com/kovidgoyal/imaging"
	"github.com/kovidgoyal/imaging/jpeg" // reads more kinds of chroma subsampling than image/jpeg
	"golang.org/x/image/bmp"
	"golang.org/x/image/webp"
)

type configDecoder func(io.Reader) (image.Config, error)

// codec reads one file format. imaging.Decode is not used because it refuses a
// photo for one odd EXIF tag, and decodes every frame of an animation.
type codec struct {
	name         string
	signature    signature
	decodeConfig configDecoder
	decode       func(data []byte) (image.Image, error)
	metadata     func(data []byte) metadata
}

var codecs = []*codec{
	{"JPEG", startsWith(`ffd8ff`), jpeg.DecodeConfig, decodeJPEG, embeddedMetadata},
	{"PNG", startsWith(`89504e47`), png.DecodeConfig, fromBytes(png.Decode), pngMetadata},
	{"WebP", startsWith(`52494646.{8}57454250`), webp.DecodeConfig, decodeWebP, embeddedMetadata},
	{"GIF", startsWith(`47494638`), gif.DecodeConfig, decodeGIF, noMetadata},
	{"BMP", startsWith(`424d.{26}000000`), bmp.DecodeConfig, fromBytes(bmp.Decode), noMetadata},
	{"TIFF", tiffFile, tiff.DecodeConfig, decodeTIFF, tiffMetadata},
	// The brands avif and avis; then heic, heix, hevc and their like, and mif1.
	{"AVIF", startsWith(isoBrand + `617669(66|73)`), heifConfig, decodeAVIF, heifMetadata},
	{"HEIC", startsWith(isoBrand + `(6865(69|76)|6d696631)`), heifConfig, decodeHEIC, heifMetadata},
}

// failure passes on an error that already says what is wrong.
func (c *codec) failure(cause error) error {
	if errors.Is(cause, ErrTooLarge) || errors.Is(cause, ErrFormat) {
		return cause
	}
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

func decodeGIF(data []byte) (image.Image, error) {
	frame, err := gif.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	return onCanvas(gif.DecodeConfig, data, frame, frame.Bounds().Min)
}

// onCanvas places an animation's frame, which may be smaller, on the file's canvas.
func onCanvas(decodeConfig configDecoder, data []byte, frame image.Image, corner image.Point) (image.Image, error) {
	canvas, err := decodeConfig(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	return imaging.Paste(imaging.New(canvas.Width, canvas.Height, color.Transparent), frame, corner), nil
}
