package weights

import (
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"runtime"

	"github.com/edsrzf/mmap-go"
)

// Index lists the tensors of a weights file, which stay as the file has them.
type Index struct {
	Tensors map[string]Stored
	// Metadata is nil for PyTorch files, which have none.
	Metadata map[string]string
	mapping  *mapping
}

// Stored is a dense tensor in its file's number format. It keeps its file mapped.
type Stored struct {
	Shape   []int
	element elementType
	raw     []byte
	mapping *mapping
}

type mapping struct {
	data    mmap.MMap
	cleanup runtime.Cleanup
}

// Map indexes the weights file at path without loading it. The file stays
// mapped until Close, or until nothing refers to its tensors.
func Map(path string) (Index, error) {
	f, err := os.Open(path)
	if err != nil {
		return Index{}, err
	}
	defer func() { _ = f.Close() }() // it is only read
	data, mapped, err := contents(f)
	if err != nil {
		return Index{}, err
	}
	index, err := Parse(data)
	index.mapping = mapped
	if err != nil {
		index.Close()
		return Index{}, fmt.Errorf("%s: %w", path, err)
	}
	for name, tensor := range index.Tensors {
		tensor.mapping = mapped
		index.Tensors[name] = tensor
	}
	mapped.release(data) // an archive's checksums read all of it
	return index, nil
}

// contents reads what cannot be mapped: a pipe, or an empty file.
func contents(f *os.File) ([]byte, *mapping, error) {
	if info, err := f.Stat(); err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		data, err := io.ReadAll(f)
		return data, nil, err
	}
	data, err := mmap.Map(f, mmap.RDONLY, 0)
	if err != nil {
		return nil, nil, fmt.Errorf("map %s: %w", f.Name(), err)
	}
	mapped := &mapping{data: data}
	mapped.cleanup = runtime.AddCleanup(mapped, unmap, data)
	return data, mapped, nil
}

// unmap fails only for memory that is not mapped.
func unmap(data mmap.MMap) { _ = data.Unmap() }

// Close unmaps the file now. Its tensors must not be used afterwards.
func (x Index) Close() {
	if x.mapping != nil {
		x.mapping.cleanup.Stop()
		unmap(x.mapping.data)
	}
}

// File converts every tensor to float32. It stays valid after Close.
func (x Index) File() File {
	file := File{Tensors: make(map[string]Tensor, len(x.Tensors)), Metadata: x.Metadata}
	for name, tensor := range x.Tensors {
		file.Tensors[name] = tensor.Tensor()
	}
	return file
}

// Store copies a tensor.
func Store(t Tensor) Stored {
	return Stored{Shape: t.Shape, element: elementTypes[0], raw: littleEndian(t.Data)}
}

func littleEndian(values []float32) []byte {
	raw, _ := binary.Append(nil, binary.LittleEndian, values) // fails only for types of no fixed size
	return raw
}

// Len is the number of elements.
func (s Stored) Len() int { return len(s.raw) / s.element.size() }

// Tensor converts to float32. It shares the memory given to Parse where it can, but never a mapping.
func (s Stored) Tensor() Tensor {
	if s.mapping == nil && s.element.isNative() && len(s.raw) > 0 {
		return Tensor{s.Shape, asFloats(s.raw)}
	}
	data := make([]float32, s.Len())
	s.Read(data, 0)
	s.Release()
	return Tensor{s.Shape, data}
}

// Read fills dst with the elements from first on.
func (s Stored) Read(dst []float32, first int) {
	size := s.element.size()
	s.element.decodeInto(dst, s.raw[first*size:][:len(dst)*size])
	runtime.KeepAlive(s.mapping)
}

// Release takes the tensor's pages out of the process's memory. It can still be read.
func (s Stored) Release() { s.mapping.release(s.raw) }
