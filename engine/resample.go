package engine

// Tap is one term of a resampled position.
type Tap struct {
	Source int
	Weight float32
}

// Taps lists, for each position along an axis of the result, its terms.
type Taps [][]Tap

// Resample is a fixed, separable linear map over the pixels of x [n, h, w, c],
// the same for every channel: padding, pooling, blurring or upsampling.
// Result (r, q) is Σ Σ a.Weight·b.Weight·x(a.Source, b.Source) over a in
// Rows[r] and b in Columns[q].
type Resample struct {
	allInputs
	Rows, Columns Taps
}

// Resample applies the taps that along returns for each axis's extent.
func (v *Value) Resample(along func(extent int) Taps) *Value {
	return v.ResampleBy(along(v.Shape[1]), along(v.Shape[2]))
}

// ResampleBy applies the given taps. A position without any is zero.
func (v *Value) ResampleBy(rows, columns Taps) *Value {
	return v.graph.apply(Resample{Rows: rows, Columns: columns}, v)
}

// ReflectPad mirrors pad pixels on every side, without repeating the edge. The
// image must be larger than pad.
func (v *Value) ReflectPad(pad int) *Value {
	return v.Resample(func(extent int) Taps {
		taps := make(Taps, extent+2*pad)
		for i := range taps {
			taps[i] = []Tap{{Reflect(i-pad, extent), 1}}
		}
		return taps
	})
}

// Reflect mirrors an index that lies less than extent outside 0..extent-1.
func Reflect(index, extent int) int {
	if index < 0 {
		return -index
	}
	return min(index, 2*(extent-1)-index)
}

// ZeroPad puts that many zero pixels on each side. A negative number crops.
func (v *Value) ZeroPad(top, bottom, left, right int) *Value {
	padded := func(extent, before, after int) Taps {
		taps := make(Taps, before+extent+after)
		for i := max(before, 0); i < min(before+extent, len(taps)); i++ {
			taps[i] = []Tap{{i - before, 1}}
		}
		return taps
	}
	return v.ResampleBy(padded(v.Shape[1], top, bottom), padded(v.Shape[2], left, right))
}

// Nearest resizes to height × width: position i takes floor(i·from/to).
func (v *Value) Nearest(height, width int) *Value {
	nearest := func(from, to int) Taps {
		taps := make(Taps, to)
		for i := range taps {
			taps[i] = []Tap{{i * from / to, 1}}
		}
		return taps
	}
	return v.ResampleBy(nearest(v.Shape[1], height), nearest(v.Shape[2], width))
}

// AvgPool averages size × size blocks, dropping leftover pixels.
func (v *Value) AvgPool(size int) *Value {
	return v.Resample(func(extent int) Taps {
		taps := make(Taps, extent/size)
		for source := range len(taps) * size {
			taps[source/size] = append(taps[source/size], Tap{source, 1 / float32(size)})
		}
		return taps
	})
}

func (t Taps) within(extent int) bool {
	for _, terms := range t {
		for _, tap := range terms {
			if tap.Source < 0 || tap.Source >= extent {
				return false
			}
		}
	}
	return true
}

func (t Taps) transposed(extent int) Taps {
	adjoint := make(Taps, extent)
	for position, terms := range t {
		for _, tap := range terms {
			adjoint[tap.Source] = append(adjoint[tap.Source], Tap{position, tap.Weight})
		}
	}
	return adjoint
}

// Adjoint returns the op that gives the gradient for an input of that size.
func (op Resample) Adjoint(height, width int) Resample {
	return Resample{Rows: op.Rows.transposed(height), Columns: op.Columns.transposed(width)}
}

func (op Resample) shape(in []Shape) Shape {
	x := in[0]
	if len(x) != 4 || !op.Rows.within(x[1]) || !op.Columns.within(x[2]) {
		return nil
	}
	return Shape{x[0], len(op.Rows), len(op.Columns), x[3]}
}

func (op Resample) gradients(y, dy *Value) []*Value {
	x := y.Inputs[0].Shape
	return []*Value{y.graph.apply(op.Adjoint(x[1], x[2]), dy)}
}
