package weights

import (
	"encoding/binary"
	"math"
	"unsafe"

	"github.com/nlpodyssey/safetensors"
	"github.com/x448/float16"
	"golang.org/x/sys/cpu"
)

// elementType is a little-endian number format that files may hold.
type elementType struct {
	dtype        safetensors.DType
	torchStorage string
	decode       func([]byte) float32
}

var elementTypes = []elementType{
	{safetensors.F32, "FloatStorage", func(b []byte) float32 {
		return math.Float32frombits(binary.LittleEndian.Uint32(b))
	}},
	{safetensors.F16, "HalfStorage", func(b []byte) float32 {
		return float16.Frombits(binary.LittleEndian.Uint16(b)).Float32()
	}},
	{safetensors.BF16, "BFloat16Storage", func(b []byte) float32 {
		return math.Float32frombits(uint32(binary.LittleEndian.Uint16(b)) << 16)
	}},
	{safetensors.F64, "DoubleStorage", func(b []byte) float32 {
		return float32(math.Float64frombits(binary.LittleEndian.Uint64(b)))
	}},
	// Norm layers count their batches in int64.
	{safetensors.I64, "LongStorage", func(b []byte) float32 {
		return float32(int64(binary.LittleEndian.Uint64(b)))
	}},
}

func (e elementType) size() int { return int(e.dtype.Size()) }

// decodeAll returns float32 elements where they lie, which may be at any
// address. A large file would otherwise spend most of its loading time here.
func (e elementType) decodeAll(raw []byte) []float32 {
	size := e.size()
	if e.dtype == safetensors.F32 && !cpu.IsBigEndian && len(raw) > 0 {
		return unsafe.Slice((*float32)(unsafe.Pointer(&raw[0])), len(raw)/size)
	}
	values := make([]float32, len(raw)/size)
	for i := range values {
		values[i] = e.decode(raw[i*size:])
	}
	return values
}
