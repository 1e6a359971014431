package cpu

import (
	"frost/engine"
	"frost/engine/cpu/kernel"
)

var pointwiseKernels = [engine.FuncCount]kernel.Func{
	engine.Affine: kernel.Affine, engine.Leaky: kernel.Leaky, engine.Tanh: kernel.Tanh,
	engine.Abs: kernel.Abs, engine.Sqrt: kernel.Sqrt,
	engine.Add: kernel.Add, engine.Sub: kernel.Sub, engine.Mul: kernel.Mul, engine.Div: kernel.Div,
	engine.LeakyGrad: kernel.LeakyGrad, engine.TanhGrad: kernel.TanhGrad, engine.AbsGrad: kernel.AbsGrad,
}

func (c *compiler) pointwise(v *engine.Value, op engine.Pointwise) {
	first, last := v.Inputs[0], v.Inputs[len(v.Inputs)-1]
	if c.plan.Absorbed(last) {
		c.normalize(v, last, first)
		return
	}
	out, x, y, length := c.tensor(v), c.tensor(first), c.tensor(last), v.Shape.Len()
	c.spans(ceilDiv(length, lineFloats), lineFloats, func(w *worker, first, end int) {
		first, end = first*lineFloats, min(end*lineFloats, length)
		w.Map(pointwiseKernels[op.Func], kernel.Constants{op.A, op.B}, 1, end-first,
			flat(out.data()[first:]), flat(x.data()[first:]), flat(y.data()[first:]))
	})
}

// addBias adds a bias to each pixel of v, in place.
func (c *compiler) addBias(v, bias *engine.Value) {
	out, values := c.tensor(v), c.tensor(bias)
	b := batch{1, v.Shape[:3].Len(), v.Shape[3]}
	t := c.channelTable(b, 1, func(t channelTable, _ int) { copy(t.row(0, 0), values.data()) })
	c.overPixels(b, func(w *worker, run pixelRun) {
		w.mapPixels(kernel.Accumulate, kernel.Constants{1}, run.length, t.period, t.pixels(out, run), t.operand(0, 0))
	})
}
