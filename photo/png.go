package photo

import (
	"bufio"
	"encoding/binary"
	"hash/crc32"
	"image"
	"io"
	"slices"

	"github.com/klauspost/compress/zlib"
)

const (
	pngSignature = "\x89PNG\r\n\x1a\n"
	pngRGB       = 2
	pngRGBA      = 6
	paethFilter  = 4
	pngChunkSize = 256 << 10
)

// encodePNG always uses the Paeth filter and Huffman codes alone. That suits
// photographs, where a search for repeats takes longer and gives larger files.
// image/png tries all five filters on every row, and cannot do without the search.
func encodePNG(w io.Writer, img *image.NRGBA) error {
	channels, colorType := 4, byte(pngRGBA)
	if img.Opaque() {
		channels, colorType = 3, pngRGB
	}
	header := binary.BigEndian.AppendUint32(nil, uint32(img.Rect.Dx()))
	header = binary.BigEndian.AppendUint32(header, uint32(img.Rect.Dy()))
	if _, err := io.WriteString(w, pngSignature); err != nil {
		return err
	}
	if _, err := (chunkWriter{w, "IHDR"}).Write(append(header, 8, colorType, 0, 0, 0)); err != nil {
		return err
	}
	if err := writePixels(bufio.NewWriterSize(chunkWriter{w, "IDAT"}, pngChunkSize), img, channels); err != nil {
		return err
	}
	_, err := chunkWriter{w, "IEND"}.Write(nil)
	return err
}

func writePixels(chunks *bufio.Writer, img *image.NRGBA, channels int) error {
	compressor, err := zlib.NewWriterLevel(chunks, zlib.HuffmanOnly)
	if err != nil {
		return err
	}
	width := img.Rect.Dx()
	above, line := make([]uint8, 4*width), make([]uint8, 1+channels*width)
	line[0] = paethFilter
	for y := range img.Rect.Dy() {
		row := img.Pix[y*img.Stride:][:4*width]
		for c := range channels {
			line[1+c] = row[c] - above[c] // the first pixel's only neighbour
		}
		filterRow(line[1+channels:], row, above, channels)
		if _, err := compressor.Write(line); err != nil {
			return err
		}
		above = row
	}
	if err := compressor.Close(); err != nil {
		return err
	}
	return chunks.Flush()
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

// chunkWriter frames each write as one PNG chunk.
type chunkWriter struct {
	w    io.Writer
	kind string
}

func (c chunkWriter) Write(data []byte) (int, error) {
	chunk := slices.Concat(binary.BigEndian.AppendUint32(nil, uint32(len(data))), []byte(c.kind), data)
	if _, err := c.w.Write(binary.BigEndian.AppendUint32(chunk, crc32.ChecksumIEEE(chunk[4:]))); err != nil {
		return 0, err
	}
	return len(data), nil
}
