package weights

import (
	"encoding/binary"
	"math"
	"sync"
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

func (e elementType) isNative() bool { return e.dtype == safetensors.F32 && !cpu.IsBigEndian }

// asFloats returns native elements where they lie, which may be at any address.
func asFloats(raw []byte) []float32 {
	return unsafe.Slice((*float32)(unsafe.Pointer(unsafe.SliceData(raw))), len(raw)/4)
}

// halves holds the value of every float16.
var halves = sync.OnceValue(func() *[1 << 16]float32 {
	var table [1 << 16]float32
	for bits := range table {
		table[bits] = float16.Frombits(uint16(bits)).Float32()
	}
	return &table
})

// decodeInto has short cuts for the two formats that come in gigabytes.
func (e elementType) decodeInto(dst []float32, raw []byte) {
	switch {
	case e.isNative():
		copy(dst, asFloats(raw))
	case e.dtype == safetensors.F16:
		table := halves()
		for i := range dst {
			dst[i] = table[binary.LittleEndian.Uint16(raw[2*i:2*i+2])]
		}
	default:
		size := e.size()
		for i := range dst {
			dst[i] = e.decode(raw[i*size:])
		}
	}
}
