package photo

import (
	"image"
	"io"

	"github.com/klauspost/compress/zlib"

	"frost/internal/pngfile"
)

const paethFilter = 4

// encodePNG always uses the Paeth filter and Huffman codes alone. That suits
// photographs, where a search for repeats takes longer and gives larger files.
// image/png tries all five filters on every row, and cannot do without the search.
func encodePNG(w io.Writer, img *image.NRGBA) error {
	channels, colorType := 4, byte(pngfile.RGBA)
	if img.Opaque() {
		channels, colorType = 3, pngfile.RGB
	}
	width := img.Rect.Dx()
	above, line := make([]uint8, 4*width), make([]uint8, 1+channels*width)
	line[0] = paethFilter
	encoder := pngfile.Encoder{Level: zlib.HuffmanOnly}
	return encoder.Write(w, img.Rect.Size(), colorType, func(y int) []byte {
		row := img.Pix[y*img.Stride:][:4*width]
		for c := range channels {
			line[1+c] = row[c] - above[c] // the first pixel's only neighbour
		}
		filterRow(line[1+channels:], row, above, channels)
		above = row
		return line
	})
}

func encodeDeepPNG(w io.Writer, img *image.NRGBA64) error {
	const stored = 8 // bytes of a pixel in img
	written, colorType := stored, byte(pngfile.RGBA)
	if img.Opaque() {
		written, colorType = 6, pngfile.RGB
	}
	width := img.Rect.Dx()
	// Both rows start with a black pixel, as the filter has it.
	above, row, line := make([]uint8, stored*(1+width)), make([]uint8, stored*(1+width)), make([]uint8, 1+written*width)
	line[0] = paethFilter
	encoder := pngfile.Encoder{Level: zlib.HuffmanOnly, Deep: true}
	return encoder.Write(w, img.Rect.Size(), colorType, func(y int) []byte {
		above, row = row, above
		copy(row[stored:], img.Pix[y*img.Stride:])
		for x := range width {
			out, here, up := line[1+written*x:][:written], row[stored*x:][:2*stored], above[stored*x:][:2*stored]
			for i := range out {
				out[i] = here[stored+i] - uint8(paeth(int32(here[i]), int32(up[stored+i]), int32(up[i])))
			}
		}
		return line
	})
}

// filterRowGo writes how each pixel after the first differs from its prediction,
// in three or four channels.
func filterRowGo(out, row, above []uint8, channels int) {
	above = above[:len(row)]
	for c := range channels {
		left, corner := int32(row[c]), int32(above[c])
		for in, at := 4+c, c; in < len(row); in, at = in+4, at+channels {
			current, up := int32(row[in]), int32(above[in])
			out[at] = uint8(current - paeth(left, up, corner))
			left, corner = current, up
		}
	}
}

// paeth picks the neighbour nearest to left+up-corner. Of a neighbour's packed
// distance, rank and value the least wins, so no branch is mispredicted.
func paeth(left, up, corner int32) int32 {
	toLeft, toUp := up-corner, left-corner
	toCorner := toLeft + toUp
	return min(toLeft*toLeft<<10|left, toUp*toUp<<10|1<<8|up, toCorner*toCorner<<10|2<<8|corner) & 0xff
}
