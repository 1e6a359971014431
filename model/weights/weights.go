// Package weights reads and writes files of named tensors: safetensors, and
// PyTorch's .pth in its zip and legacy formats. It runs no code from a file.
package weights

import (
	"bytes"
	"errors"
	"fmt"
	"os"

	"frost/internal/foreign"
)

// Tensor is a dense array in row-major order, with its axes as PyTorch has them.
type Tensor struct {
	Shape []int
	Data  []float32
}

// Finite reports whether the tensor is free of NaN and infinity.
func (t Tensor) Finite() bool {
	for _, v := range t.Data {
		if v-v != 0 {
			return false
		}
	}
	return true
}

// File is the content of a weights file.
type File struct {
	Tensors map[string]Tensor
	// Metadata is nil for PyTorch files, which have none.
	Metadata map[string]string
	// Half makes Save write float16.
	Half bool
}

// Read reads the weights file at path, whatever its format.
func Read(path string) (File, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return File{}, err
	}
	file, err := Decode(data)
	if err != nil {
		return File{}, fmt.Errorf("%s: %w", path, err)
	}
	return file, nil
}

// Decode parses a weights file, telling the format by its content. Every
// element type becomes float32, and tensors that already are may share data's memory.
func Decode(data []byte) (File, error) {
	index, err := Parse(data)
	return index.File(), err
}

// Parse is Decode without the conversion.
func Parse(data []byte) (Index, error) {
	switch known := foreign.Explain(data); {
	case len(data) == 0:
		return Index{}, damaged(errors.New("it is empty"))
	case bytes.HasPrefix(data, []byte(zipMagic)):
		return decodeZip(data)
	case bytes.HasPrefix(data, []byte(legacyMagic)):
		return decodeLegacy(data)
	case isSafetensors(data):
		index, err := decodeSafetensors(data)
		if err != nil && known != nil { // MindRecord starts in the same way
			err = known
		}
		return index, err
	case known != nil:
		return Index{}, known
	case data[0] == opProtocol:
		return Index{}, errors.New("is a Python pickle that torch.save did not write, and frost runs no code; " + saveStateDict)
	case bytes.HasPrefix(data, []byte("version https://git-lfs")):
		return Index{}, errors.New("is a Git LFS pointer, not the weights; fetch them with `git lfs pull`")
	}
	return Index{}, errors.New("is not a safetensors or PyTorch weights file; give a .safetensors, .pth or .pkl model")
}

func damaged(cause error) error {
	return fmt.Errorf("is truncated or damaged (%w); download or copy it again", cause)
}
