package photo

import (
	"image"
	"image/png"
	"io"
)

func encodePNG(w io.Writer, img *image.NRGBA) error {
	return (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(w, img)
}
