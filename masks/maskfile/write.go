package maskfile

import (
	"archive/zip"
	"encoding/binary"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"codeberg.org/sbinet/npyio/npy"
	"github.com/klauspost/compress/flate"
	"github.com/x448/float16"

	"frost/internal/atomicfile"
)

// array is a row-major NumPy array that is stored as float16.
type array struct {
	name   string
	shape  []int
	values []float32
}

// compressors are reused because making one costs more than deflating a mask.
var compressors = sync.Pool{New: func() any {
	compressor, _ := flate.NewWriter(nil, flate.BestSpeed) // only a wrong level fails
	return compressor
}}

func writeArchive(path string, arrays ...array) error {
	compressor := compressors.Get().(*flate.Writer)
	defer compressors.Put(compressor)
	return atomicfile.Write(path, func(w io.Writer) error {
		archive := zip.NewWriter(w)
		archive.RegisterCompressor(zip.Deflate, func(entry io.Writer) (io.WriteCloser, error) {
			compressor.Reset(entry)
			return compressor, nil
		})
		for _, a := range arrays {
			entry, err := archive.Create(a.name + ".npy")
			if err != nil {
				return err
			}
			if _, err := entry.Write(a.encode()); err != nil {
				return err
			}
		}
		return archive.Close()
	})
}

// encode returns the array as a .npy file. npyio cannot write a float16 matrix.
func (a array) encode() []byte {
	const preamble, alignment = 10, 64
	var shape strings.Builder
	for _, length := range a.shape {
		fmt.Fprintf(&shape, "%d,", length)
	}
	header := fmt.Sprintf("{'descr': '<f2', 'fortran_order': False, 'shape': (%s), }", shape.String())
	header += strings.Repeat(" ", alignment-1-(preamble+len(header))%alignment) + "\n"

	data := slices.Concat(npy.Magic[:], []byte{1, 0})
	data = append(binary.LittleEndian.AppendUint16(data, uint16(len(header))), header...)
	data = slices.Grow(data, 2*len(a.values))
	var previous float32
	var half float16.Float16
	for _, v := range a.values {
		if v != previous { // masks are mostly runs of one value
			previous, half = v, float16.Fromfloat32(v)
		}
		data = binary.LittleEndian.AppendUint16(data, half.Bits())
	}
	return data
}
