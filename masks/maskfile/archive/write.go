// Package archive writes FROST's NumPy archives. It stands apart from their
// reader, whose libraries would add half again to the browser's module.
package archive

import (
	"archive/zip"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
	"slices"
	"strings"

	"github.com/x448/float16"

	"frost/masks"
)

// MaskKey names the array in a mask's archive.
const MaskKey = "mask"

const (
	halfBytes, wordBytes = 2, 8
	// zipVersion is the first that has deflate.
	zipVersion = 20
)

// WriteMask writes the archive of one mask.
func WriteMask(w io.Writer, mask *masks.Mosaic) error {
	return writeArchive(w, []array{newMatrix(MaskKey, mask)})
}

// WriteStatistics writes the archive of an image's balls.
func WriteStatistics(w io.Writer, analysis *masks.Analysis) error {
	return writeArchive(w, append(ballArrays("fine", analysis.Fine.Balls), ballArrays("coarse", analysis.Coarse.Balls)...))
}

func ballArrays(scale string, balls []masks.Ball) []array {
	var lower, upper, mean []float32
	for _, ball := range balls {
		lower = append(lower, float32(ball.Lower))
		upper = append(upper, float32(ball.Upper))
		mean = append(mean, float32(ball.Mean))
	}
	return []array{newVector(scale+"_L", lower), newVector(scale+"_U", upper), newVector(scale+"_mean_b", mean)}
}

// array is a row-major NumPy array that is stored as float16.
type array struct {
	name   string
	shape  []int
	values *masks.Mosaic
}

func newMatrix(name string, values *masks.Mosaic) array {
	width, height := values.Size()
	return array{name, []int{height, width}, values}
}

func newVector(name string, values []float32) array {
	tiles := &masks.Mask{Width: len(values), Height: 1, Values: values}
	return array{name, []int{len(values)}, &masks.Mosaic{Tiles: tiles, Widths: slices.Repeat([]int{1}, len(values)), Heights: []int{1}}}
}

func writeArchive(w io.Writer, arrays []array) error {
	archive := zip.NewWriter(w)
	for _, a := range arrays {
		header, deflated := a.compress()
		entry, err := archive.CreateRaw(header)
		if err != nil {
			return err
		}
		if _, err := entry.Write(deflated); err != nil {
			return err
		}
	}
	return archive.Close()
}

// compress deflates the array's .npy file without ever holding more than a row of it.
func (a array) compress() (*zip.FileHeader, []byte) {
	header := a.header()
	stream, checksum := newDeflater(make([]byte, len(header)+4*len(a.values.Tiles.Values))), crc32.ChecksumIEEE(header)
	stream.literals(header)
	width, height := a.values.Size()
	row := make([]byte, halfBytes*width, halfBytes*width+wordBytes)
	for y, copies := range a.values.Heights {
		writeRow(stream, row, a.values.Row(y), a.values.Widths)
		stream.repeat(row, copies-1)
		for range copies {
			checksum = crc32.Update(checksum, crc32.IEEETable, row)
		}
	}
	deflated := stream.finish()
	return &zip.FileHeader{
		Name: a.name + ".npy", Method: zip.Deflate, ReaderVersion: zipVersion, CRC32: checksum,
		CompressedSize64: uint64(len(deflated)), UncompressedSize64: uint64(len(header) + len(row)*height),
	}, deflated
}

// writeRow spreads the tiles over row, which needs a word of spare capacity, and
// adds that to the stream run by run.
func writeRow(stream *deflater, row []byte, tiles []float32, widths []int) {
	for x := 0; x < len(tiles); {
		value, run := tiles[x], widths[x]
		for x++; x < len(tiles) && tiles[x] == value; x++ {
			run += widths[x]
		}
		word := uint64(float16.Fromfloat32(value).Bits()) * 0x0001_0001_0001_0001
		for at := 0; at < halfBytes*run; at += wordBytes {
			binary.LittleEndian.PutUint64(row[at:at+wordBytes], word)
		}
		stream.put(literalCodes[row[0]].then(literalCodes[row[1]]))
		if run > 1 {
			stream.repeat(row[:halfBytes], run-1)
		}
		row = row[halfBytes*run:]
	}
}

// header starts the array's .npy file. npyio cannot write a float16 matrix.
func (a array) header() []byte {
	const preamble, alignment = 10, 64
	var shape strings.Builder
	for _, length := range a.shape {
		fmt.Fprintf(&shape, "%d,", length)
	}
	text := fmt.Sprintf("{'descr': '<f2', 'fortran_order': False, 'shape': (%s), }", shape.String())
	text += strings.Repeat(" ", alignment-1-(preamble+len(text))%alignment) + "\n"
	magic := []byte("\x93NUMPY\x01\x00")
	return append(binary.LittleEndian.AppendUint16(magic, uint16(len(text))), text...)
}
