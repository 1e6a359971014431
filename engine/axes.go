package engine

import "slices"

// Reduce sums the axes from From up to, but not including, To, and drops them.
type Reduce struct {
	allInputs
	From, To int
}

// Broadcast is Reduce's adjoint: it repeats its input along the axes From to To
// of Result.
type Broadcast struct {
	allInputs
	From, To int
	Result   Shape
}

// Concat joins its two inputs along Axis.
type Concat struct {
	allInputs
	Axis int
}

// Slice keeps the indices from From up to, but not including, To along Axis.
type Slice struct {
	allInputs
	Axis, From, To int
}

// Reshape is its input's elements under another shape. It shares their memory.
type Reshape struct {
	allInputs
	Result Shape
}

// Reshape gives v's elements, in their order, another shape. It costs nothing.
func (v *Value) Reshape(shape ...int) *Value {
	if slices.Equal(v.Shape, shape) {
		return v
	}
	return v.graph.apply(Reshape{Result: shape}, v)
}

// Sum adds up and drops the axes from up to, but not including, to.
func (v *Value) Sum(from, to int) *Value { return v.graph.apply(Reduce{From: from, To: to}, v) }

// MeanOver averages and drops the axes from up to, but not including, to.
func (v *Value) MeanOver(from, to int) *Value {
	return v.Sum(from, to).Scale(1 / float32(v.Shape[from:to].Len()))
}

// Mean averages all elements into a scalar.
func (v *Value) Mean() *Value { return v.MeanOver(0, len(v.Shape)) }

// Broadcast repeats v along the axes from..to of shape; v has the other axes.
func (v *Value) Broadcast(shape Shape, from, to int) *Value {
	return v.graph.apply(Broadcast{From: from, To: to, Result: shape}, v)
}

// Concat appends other to v along an axis.
func (v *Value) Concat(other *Value, axis int) *Value {
	return v.graph.apply(Concat{Axis: axis}, v, other)
}

// Slice keeps the indices from up to, but not including, to along an axis.
func (v *Value) Slice(axis, from, to int) *Value {
	return v.graph.apply(Slice{Axis: axis, From: from, To: to}, v)
}

// without drops the axes from..to.
func (s Shape) without(from, to int) Shape {
	if from < 0 || from >= to || to > len(s) {
		return nil
	}
	if to-from == len(s) {
		return Shape{1}
	}
	return slices.Concat(s[:from], s[to:])
}

// with changes the extent of one axis.
func (s Shape) with(axis, extent int) Shape {
	changed := slices.Clone(s)
	changed[axis] = extent
	return changed
}

func (op Reshape) shape(in []Shape) Shape { return shapeIf(op.Result.Len() == in[0].Len(), op.Result) }

func (Reshape) gradients(y, dy *Value) []*Value { return []*Value{dy.Reshape(y.Inputs[0].Shape...)} }

func (op Reduce) shape(in []Shape) Shape { return in[0].without(op.From, op.To) }

func (op Broadcast) shape(in []Shape) Shape {
	return shapeIf(slices.Equal(op.Result.without(op.From, op.To), in[0]), op.Result)
}

func (op Concat) shape(in []Shape) Shape {
	fits := slices.Equal(in[0].with(op.Axis, 0), in[1].with(op.Axis, 0))
	return shapeIf(fits, in[0].with(op.Axis, in[0][op.Axis]+in[1][op.Axis]))
}

func (op Slice) shape(in []Shape) Shape {
	return shapeIf(op.From >= 0 && op.To <= in[0][op.Axis], in[0].with(op.Axis, op.To-op.From))
}

func (op Reduce) gradients(y, dy *Value) []*Value {
	return []*Value{dy.Broadcast(y.Inputs[0].Shape, op.From, op.To)}
}

func (op Broadcast) gradients(_, dy *Value) []*Value {
	return []*Value{dy.Sum(op.From, op.To)}
}

func (op Concat) gradients(y, dy *Value) []*Value {
	split := y.Inputs[0].Shape[op.Axis]
	return []*Value{dy.Slice(op.Axis, 0, split), dy.Slice(op.Axis, split, y.Shape[op.Axis])}
}

func (op Slice) gradients(y, dy *Value) []*Value {
	zeros := func(extent int) *Value {
		return y.graph.Constant([]float32{0}, 1).Broadcast(y.Shape.with(op.Axis, extent), 0, len(y.Shape))
	}
	if op.From > 0 {
		dy = zeros(op.From).Concat(dy, op.Axis)
	}
	if rest := y.Inputs[0].Shape[op.Axis] - op.To; rest > 0 {
		dy = dy.Concat(zeros(rest), op.Axis)
	}
	return []*Value{dy}
}
