package winograd

import "slices"

// StripLength is the number of inputs in a strip.
const StripLength = 12

// stripPoints keep a 7-tap kernel's relative error near 5e-6 in float32.
var stripPoints = points{0, 1, -1, 1.5, -1.5, 1 / 1.5, -1 / 1.5, 2.6, -2.6, 1 / 2.6, -1 / 2.6}

// Strip is the same convolution along one axis: y = Output·((Weight·g) ⊙ (Input·d)).
// A kernel of 7 gives 6 results, for 12 products in place of 42. The matrices
// are stored row by row.
type Strip struct {
	Kernel, Results       int
	Input, Weight, Output []float32
}

// NewStrip derives the transforms for a kernel of at most StripLength taps.
func NewStrip(kernel int) Strip {
	return Strip{
		Kernel: kernel, Results: StripLength + 1 - kernel,
		Input:  slices.Concat(stripPoints.input()...),
		Weight: slices.Concat(stripPoints.weight(kernel)...),
		Output: slices.Concat(stripPoints.outputGrad(kernel).transposed()...),
	}
}
