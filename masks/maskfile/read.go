package maskfile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"codeberg.org/sbinet/npyio/npy"
	npyfloat16 "codeberg.org/sbinet/npyio/npy/float16"
	"codeberg.org/sbinet/npyio/npz"
	"github.com/x448/float16"

	"frost/masks"
	"frost/masks/maskfile/archive"
)

const (
	// white stands for 1 in a mask that holds nothing else but zeros.
	white = 255
	// maxArrayBytes admits an 8192 x 8192 mask in half precision, with room to spare.
	maxArrayBytes = 256 << 20
)

// elementBytes has NumPy's codes for what floats converts.
var elementBytes = map[string]int{"f2": 2, "f4": 4, "f8": 8, "u1": 1, "i4": 4, "i8": 8, "b1": 1}

var (
	errHeader   = errors.New("its array has a damaged header")
	errElements = errors.New("its array is not of floats, bool, uint8, int32 or int64")
)

// Read loads a mask of any size from an .npz file made by frost, FROST or NumPy.
func Read(path string) (*masks.Mask, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	mask, err := decode(data)
	if err != nil {
		return nil, fmt.Errorf("read %s: %w; make it again with frost masks", path, err)
	}
	return mask, nil
}

func decode(file []byte) (*masks.Mask, error) {
	data, err := extract(file, archive.MaskKey)
	if err != nil {
		return nil, err
	}
	matrix, err := parseMatrix(data)
	if err != nil {
		return nil, err
	}
	size := sides(matrix.Shape())
	mask := &masks.Mask{Height: size[0], Width: size[1]}
	if mask.Values, err = floats(matrix.Data()); err != nil {
		return nil, err
	}
	if matrix.Fortran() { // as FROST's own files are
		mask.Values = transpose(mask.Values, mask.Width, mask.Height)
	}
	if !slices.ContainsFunc(mask.Values, func(v float32) bool { return v != 0 && v != white }) {
		mask.Values = narrow(mask.Values, func(v float32) float32 { return v / white })
	}
	return mask, mask.Validate()
}

// sides drops a leading axis of one channel.
func sides(shape []int) []int {
	if len(shape) == 3 && shape[0] == 1 {
		return shape[1:]
	}
	return shape
}

// extract reads a whole entry, which verifies its checksum. The only entry will do for any key.
func extract(file []byte, key string) ([]byte, error) {
	reader, err := npz.NewReader(bytes.NewReader(file), int64(len(file)))
	if err != nil {
		return nil, errors.New("not a complete .npz file")
	}
	name := key + ".npy"
	if names := reader.Keys(); len(names) == 1 {
		name = names[0]
	}
	entry, err := reader.Open(name)
	if err != nil {
		return nil, fmt.Errorf("it has no array named %q", key)
	}
	defer func() { _ = entry.Close() }()
	data, err := io.ReadAll(io.LimitReader(entry, maxArrayBytes+1))
	if len(data) > maxArrayBytes {
		return nil, fmt.Errorf("its array is over %d MB", maxArrayBytes>>20)
	}
	return data, err
}

func parseMatrix(data []byte) (matrix npy.Array, err error) {
	defer func() {
		if recover() != nil { // npyio slices past the end of a malformed header
			err = errHeader
		}
	}()
	// npyio would allocate whatever is claimed for the header, an element or the array.
	if version := data[len(npy.Magic)]; version == 2 && int(binary.LittleEndian.Uint32(data[len(npy.Magic)+2:])) > len(data) {
		return matrix, errHeader
	}
	rest := bytes.NewReader(data)
	reader, err := npy.NewReader(rest)
	if err != nil {
		return matrix, err
	}
	size := elementBytes[strings.Trim(reader.Header.Descr.Type, "'<>|=")]
	if size == 0 {
		return matrix, errElements
	}
	shape := sides(reader.Header.Descr.Shape)
	if len(shape) != 2 || min(shape[0], shape[1]) < 1 {
		return matrix, fmt.Errorf("its array has the shape %v, not height by width", shape)
	}
	if shape[0] > rest.Len()/size/shape[1] {
		return matrix, errors.New("its array is cut short")
	}
	err = reader.Read(&matrix)
	return matrix, err
}

func floats(data any) ([]float32, error) {
	switch data := data.(type) {
	case []npyfloat16.Num: // npyio's own conversion gets subnormal numbers wrong
		return narrow(data, func(v npyfloat16.Num) float32 { return float16.Frombits(v.Uint16()).Float32() }), nil
	case []float32:
		return data, nil
	case []float64:
		return narrow(data, toFloat), nil
	case []uint8:
		return narrow(data, toFloat), nil
	case []int32:
		return narrow(data, toFloat), nil
	case []int64:
		return narrow(data, toFloat), nil
	case []bool:
		return narrow(data, func(v bool) float32 {
			if v {
				return 1
			}
			return 0
		}), nil
	default:
		return nil, errElements
	}
}

func toFloat[T float64 | uint8 | int32 | int64](v T) float32 { return float32(v) }

func narrow[T any](values []T, convert func(T) float32) []float32 {
	narrowed := make([]float32, len(values))
	for i, v := range values {
		narrowed[i] = convert(v)
	}
	return narrowed
}

func transpose(values []float32, rows, columns int) []float32 {
	transposed := make([]float32, len(values))
	for row := range rows {
		for column, v := range values[row*columns:][:columns] {
			transposed[column*rows+row] = v
		}
	}
	return transposed
}
