package weights

import (
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/nlpodyssey/safetensors"

	"frost/internal/atomicfile"
)

// isSafetensors looks for the JSON header that follows the 8-byte header length.
func isSafetensors(data []byte) bool {
	return len(data) > 8 && data[8] == '{'
}

func decodeSafetensors(data []byte) (File, error) {
	headerSize, header, err := safetensors.ReadMetadata(data)
	if err != nil {
		return File{}, damaged(err)
	}
	body := data[8+headerSize:]
	file := File{Tensors: map[string]Tensor{}, Metadata: header.Metadata()}
	for name, info := range header.Tensors() {
		i := slices.IndexFunc(elementTypes, func(e elementType) bool { return e.dtype == info.DType })
		if i < 0 {
			return File{}, fmt.Errorf("holds %s tensors; save the weights as F32, F16 or BF16", info.DType)
		}
		file.Tensors[name] = Tensor{
			Shape: convertShape[int](info.Shape),
			Data:  elementTypes[i].decodeAll(body[info.DataOffsets[0]:info.DataOffsets[1]]),
		}
	}
	return file, nil
}

// Save writes the file as fp32 safetensors, one tensor at a time. Equal
// content gives equal bytes.
func (f File) Save(path string) error {
	views := make(map[string]view, len(f.Tensors))
	for name, tensor := range f.Tensors {
		views[name] = view{tensor}
	}
	return atomicfile.Write(path, func(w io.Writer) error {
		return safetensors.SerializeToWriter(views, f.Metadata, w)
	})
}

// view encodes a tensor only when its turn to be written comes.
type view struct{ tensor Tensor }

func (view) DType() safetensors.DType { return safetensors.F32 }
func (v view) Shape() []uint64        { return convertShape[uint64](v.tensor.Shape) }
func (v view) DataLen() uint64        { return 4 * uint64(len(v.tensor.Data)) }

func (v view) Data() []byte {
	raw := make([]byte, 0, v.DataLen())
	for _, value := range v.tensor.Data {
		raw = binary.LittleEndian.AppendUint32(raw, math.Float32bits(value))
	}
	return raw
}

func convertShape[To, From int | uint64](shape []From) []To {
	converted := make([]To, len(shape))
	for i, n := range shape {
		converted[i] = To(n)
	}
	return converted
}
