package engine

// MaxPool takes each channel's largest value in windows of Size × Size pixels.
// Padding, which is less than Size, takes no part.
type MaxPool struct {
	allInputs
	Window
	Size int
}

// MaxPoolGrad is MaxPool's gradient. Inputs: dy and x. A window's share goes to
// the first of its largest values, row by row.
type MaxPoolGrad struct {
	Window
	Size int
}

// MaxPool takes the largest value of each size × size window.
func (v *Value) MaxPool(size int, window Window) *Value {
	return v.graph.apply(MaxPool{Window: window, Size: size}, v)
}

func (op MaxPool) shape(in []Shape) Shape {
	x := in[0]
	if len(x) != 4 || op.Pad >= op.Size {
		return nil
	}
	return Shape{x[0], op.positions(x[1], op.Size), op.positions(x[2], op.Size), x[3]}
}

func (MaxPoolGrad) shape(in []Shape) Shape { return in[1] }

func (op MaxPool) gradients(y, dy *Value) []*Value {
	return []*Value{y.graph.apply(MaxPoolGrad{op.Window, op.Size}, dy, y.Inputs[0])}
}
