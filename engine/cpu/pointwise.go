package cpu

import (
	"frost/engine"
	"frost/engine/cpu/kernel"
)

var pointwiseKernels = [engine.FuncCount]kernel.Func{
	engine.Affine: kernel.Affine, engine.Leaky: kernel.Leaky, engine.Tanh: kernel.Tanh,
	engine.Abs: kernel.Abs, engine.Sqrt: kernel.Sqrt, engine.Exp: kernel.Exp,
	engine.Sigmoid: kernel.Sigmoid, engine.Softplus: kernel.Softplus,
	engine.SiLU: kernel.SiLU, engine.GELU: kernel.GELU, engine.Clamp: kernel.Clamp,
	engine.Add: kernel.Add, engine.Sub: kernel.Sub, engine.Mul: kernel.Mul, engine.Div: kernel.Div,
	engine.LeakyGrad: kernel.LeakyGrad, engine.TanhGrad: kernel.TanhGrad, engine.AbsGrad: kernel.AbsGrad,
	engine.SiLUGrad: kernel.SiLUGrad, engine.GELUGrad: kernel.GELUGrad, engine.ClampGrad: kernel.ClampGrad,
}

// function is a Pointwise with its operands' memory.
type function struct {
	fn        kernel.Func
	constants kernel.Constants
	out, x, y rowsOf
}

// function reads an absorbed convolution from v's own memory, where it is computed.
func (c *compiler) function(v *engine.Value) *function {
	op, width := v.Op.(engine.Pointwise), v.Shape[len(v.Shape)-1]
	out := rowsOf{c.tensor(v), 0, width}
	operand := func(input *engine.Value) rowsOf {
		if !c.plan.Absorbed(input) {
			return rowsOf{c.tensor(input), 0, width}
		}
		switch view := input.Op.(type) {
		case engine.Slice:
			return rowsOf{c.tensor(input.Inputs[0]), view.From, input.Inputs[0].Shape[view.Axis]}
		case engine.Broadcast:
			return rowsOf{c.tensor(input.Inputs[0]), 0, 0}
		default:
			return out
		}
	}
	return &function{pointwiseKernels[op.Func], kernel.Constants{op.A, op.B}, out, operand(v.Inputs[0]), operand(v.Inputs[len(v.Inputs)-1])}
}

// dense reports whether the function's rows follow each other in all operands.
func (f *function) dense() bool { return f.x.stride == f.out.stride && f.y.stride == f.out.stride }

// applyFlat covers a range of elements of a dense function.
func (f *function) applyFlat(w *worker, first, length int) {
	w.Map(f.fn, f.constants, 1, length, flat(f.out.data()[first:]), flat(f.x.data()[first:]), flat(f.y.data()[first:]))
}

func (f *function) apply(w *worker, rows, columns span) {
	w.Map(f.fn, f.constants, rows.count, columns.count,
		f.out.at(rows.first, columns.first), f.x.at(rows.first, columns.first), f.y.at(rows.first, columns.first))
}

func (c *compiler) pointwise(v *engine.Value) {
	for _, input := range v.Inputs {
		if _, normalized := input.Op.(engine.Normalize); normalized && c.plan.Absorbed(input) {
			c.normalize(v, input, v.Inputs[0])
			return
		}
		if isConvolution(input) && c.plan.Absorbed(input) {
			c.convolve(v, input)
			return
		}
	}
	f, length := c.function(v), v.Shape.Len()
	if width := f.out.stride; !f.dense() {
		c.spans(length/width, width, func(w *worker, first, end int) { f.apply(w, span{first, end - first}, span{0, width}) })
		return
	}
	c.spans(ceilDiv(length, lineFloats), lineFloats, func(w *worker, first, end int) {
		f.applyFlat(w, first*lineFloats, min(end*lineFloats, length)-first*lineFloats)
	})
}
