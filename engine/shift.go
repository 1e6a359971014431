package engine

import "slices"

// Shift moves each image by its own whole number of pixels. Inputs: x
// [n, h, w, c] and offsets [n, 2]. Result (r, q) of image i is x at
// (r + offsets[i, 0], q + offsets[i, 1]), or zero if that is outside.
type Shift struct{}

// Shift reads each image of v at its offsets: rows, then columns.
func (v *Value) Shift(offsets *Value) *Value { return v.graph.apply(Shift{}, v, offsets) }

func (Shift) shape(in []Shape) Shape {
	return shapeIf(len(in[0]) == 4 && slices.Equal(in[1], Shape{in[0][0], 2}), in[0])
}

func (Shift) flows(input int) bool { return input == 0 }

func (Shift) gradients(y, dy *Value) []*Value {
	return []*Value{dy.Shift(y.Inputs[1].Scale(-1)), nil}
}
