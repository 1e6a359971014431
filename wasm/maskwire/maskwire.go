// Package maskwire is the form in which masks travel between the browser's
// worker and the server: little-endian float32 values, row by row.
package maskwire

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"image"
	"io"
	"math"
	"sync"

	"github.com/klauspost/compress/flate"

	"frost/internal/pngfile"
	"frost/masks"
)

const valueBytes = 4

// Raw returns the mask's values as bytes.
func Raw(mask *masks.Mask) []byte {
	raw := make([]byte, valueBytes*len(mask.Values))
	for i, value := range mask.Values {
		binary.LittleEndian.PutUint32(raw[valueBytes*i:], math.Float32bits(value))
	}
	return raw
}

// Pack compresses the bytes of Raw as a bare DEFLATE stream.
func Pack(raw []byte) ([]byte, error) {
	var packed bytes.Buffer
	writer, err := flate.NewWriter(&packed, flate.BestSpeed)
	if err != nil {
		return nil, err
	}
	if _, err := writer.Write(raw); err != nil {
		return nil, err
	}
	err = writer.Close()
	return packed.Bytes(), err
}

// Unpack reads a packed mask that must be width x height. It inflates no more
// than that, whatever the stream holds.
func Unpack(packed []byte, width, height int) (*masks.Mask, error) {
	count := width * height
	raw, err := io.ReadAll(io.LimitReader(flate.NewReader(bytes.NewReader(packed)), int64(valueBytes*count)+1))
	if err != nil {
		return nil, fmt.Errorf("the mask is not a DEFLATE stream: %w", err)
	}
	if len(raw) != valueBytes*count {
		return nil, fmt.Errorf("the mask must hold %dx%d float32 values, one per pixel at the working size", width, height)
	}
	mask := &masks.Mask{Width: width, Height: height, Values: make([]float32, count)}
	for i := range mask.Values {
		mask.Values[i] = math.Float32frombits(binary.LittleEndian.Uint32(raw[valueBytes*i:]))
	}
	return mask, mask.Validate()
}

var encoders = sync.Pool{New: func() any { return &pngfile.Encoder{Level: flate.BestSpeed} }}

// PNG returns a layer of strokes as a file, in which form it travels and is saved.
func PNG(layer *image.Gray) ([]byte, error) {
	var file bytes.Buffer
	line := make([]byte, 1+layer.Rect.Dx()) // after the byte for no filter
	encoder := encoders.Get().(*pngfile.Encoder)
	defer encoders.Put(encoder)
	err := encoder.Write(&file, layer.Rect.Size(), pngfile.Gray, func(y int) []byte {
		copy(line[1:], layer.Pix[y*layer.Stride:])
		return line
	})
	return file.Bytes(), err
}
