package weights

import (
	"encoding/binary"
	"fmt"
	"io"
	"slices"

	"github.com/nlpodyssey/safetensors"
	"github.com/x448/float16"

	"frost/internal/atomicfile"
)

// isSafetensors looks for the JSON header that follows the 8-byte header length.
func isSafetensors(data []byte) bool {
	return len(data) > 8 && data[8] == '{'
}

func decodeSafetensors(data []byte) (Index, error) {
	headerSize, header, err := safetensors.ReadMetadata(data)
	if err != nil {
		return Index{}, damaged(err)
	}
	body := data[8+headerSize:]
	file := Index{Tensors: map[string]Stored{}, Metadata: header.Metadata()}
	for name, info := range header.Tensors() {
		i := slices.IndexFunc(elementTypes, func(e elementType) bool { return e.dtype == info.DType })
		if i < 0 {
			return Index{}, fmt.Errorf("holds %s tensors; save the weights as F32, F16 or BF16", info.DType)
		}
		file.Tensors[name] = Stored{
			Shape:   convertShape[int](info.Shape),
			element: elementTypes[i],
			raw:     body[info.DataOffsets[0]:info.DataOffsets[1]],
		}
	}
	return file, nil
}

// Save writes the file as safetensors. Equal content gives equal bytes.
func (f File) Save(path string) error {
	tensors := make(map[string]Lazy, len(f.Tensors))
	for name, tensor := range f.Tensors {
		tensors[name] = Lazy{tensor.Shape, f.Half, func() []float32 { return tensor.Data }}
	}
	return Save(path, tensors, f.Metadata)
}

// Lazy is a tensor whose values are made only when its turn to be written comes.
type Lazy struct {
	Shape  []int
	Half   bool
	Values func() []float32
}

// Save is File.Save with one tensor in memory at a time.
func Save(path string, tensors map[string]Lazy, metadata map[string]string) error {
	views := make(map[string]view, len(tensors))
	for name, tensor := range tensors {
		views[name] = view{tensor}
	}
	return atomicfile.Write(path, func(w io.Writer) error {
		return safetensors.SerializeToWriter(views, metadata, w)
	})
}

type view struct{ tensor Lazy }

func (v view) Shape() []uint64 { return convertShape[uint64](v.tensor.Shape) }

func (v view) DType() safetensors.DType {
	if v.tensor.Half {
		return safetensors.F16
	}
	return safetensors.F32
}

func (v view) Data() []byte {
	if !v.tensor.Half {
		return littleEndian(v.tensor.Values())
	}
	raw := make([]byte, 0, v.DataLen())
	for _, value := range v.tensor.Values() {
		raw = binary.LittleEndian.AppendUint16(raw, float16.Fromfloat32(value).Bits())
	}
	return raw
}

func (v view) DataLen() uint64 {
	bytes := v.DType().Size()
	for _, n := range v.Shape() {
		bytes *= n
	}
	return bytes
}

func convertShape[To, From int | uint64](shape []From) []To {
	converted := make([]To, len(shape))
	for i, n := range shape {
		converted[i] = To(n)
	}
	return converted
}
