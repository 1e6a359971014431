package nn

import (
	"slices"

	"frost/engine"
	"frost/model/weights"
)

// PyTorch and the engine differ only in four-axis tensors: images and kernels
// are [n, c, h, w] there and [n, h, w, c] here.

// ToTorch copies values in the engine's layout into PyTorch's.
func ToTorch(shape engine.Shape, data []float32) weights.Tensor {
	if len(shape) != 4 {
		return weights.Tensor{Shape: TorchShape(shape), Data: slices.Clone(data)}
	}
	_, h, w, c := shape.NHWC()
	return weights.Tensor{Shape: TorchShape(shape), Data: transposeEach(data, h*w, c)}
}

// FromTorch copies a tensor's values into the engine's layout.
func FromTorch(tensor weights.Tensor) []float32 {
	if len(tensor.Shape) != 4 {
		return slices.Clone(tensor.Data)
	}
	return transposeEach(tensor.Data, tensor.Shape[1], tensor.Shape[2]*tensor.Shape[3])
}

// TorchShape is the shape that ToTorch gives.
func TorchShape(shape engine.Shape) []int {
	if len(shape) != 4 {
		return slices.Clone(shape)
	}
	n, h, w, c := shape.NHWC()
	return []int{n, c, h, w}
}

// transposeEach transposes each rows × columns matrix in data.
func transposeEach(data []float32, rows, columns int) []float32 {
	transposed := make([]float32, len(data))
	for start := 0; start < len(data); start += rows * columns {
		matrix := transposed[start:]
		for r := range rows {
			for c, value := range data[start+r*columns:][:columns] {
				matrix[c*rows+r] = value
			}
		}
	}
	return transposed
}
