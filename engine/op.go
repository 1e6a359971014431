package engine

// Op is one kind of computation, with its settings. Back ends switch on the
// concrete type. Input, Read, Detach and Reshape compute nothing. The others are
// Conv, ConvTranspose, ConvWeightGrad, Moments, Normalize, NormSums, NormGrad,
// LayerNorm, LayerNormGrad, Attention, AttentionGrad, Pointwise, Reduce,
// Broadcast, Concat, Slice, Resample, Shift, MaxPool, MaxPoolGrad, Exchange,
// Assign and Adam.
type Op interface {
	// shape returns the result's shape, or nil if the inputs do not fit.
	shape(inputs []Shape) Shape
}

// differentiable is an op that passes gradients to its inputs.
type differentiable interface {
	// flows reports whether a gradient reaches the given input.
	flows(input int) bool
	// gradients returns a value for each input that flows, and nil for the rest.
	gradients(y, dy *Value) []*Value
}

// allInputs is embedded by ops whose every input takes a gradient.
type allInputs struct{}

func (allInputs) flows(int) bool { return true }

// updater is an op that writes variables, and so runs even if nothing reads it.
type updater interface {
	updates(inputs []*Value) []*Value
}

type leaf struct{ extent Shape }

func (l leaf) shape([]Shape) Shape { return l.extent }

// shapeIf returns shape when the inputs fit.
func shapeIf(fits bool, shape Shape) Shape {
	if !fits {
		return nil
	}
	return shape
}
