package cpu

import (
	"math"

	"frost/engine"
	"frost/engine/cpu/kernel"
)

// standardizer returns the constants that take a row to x̂: k0·x + k1.
func (w *worker) standardizer(row []float32, epsilon float32) kernel.Constants {
	count := float32(len(row))
	sum, _ := w.Dot(row, row, 0)
	mean := sum / count
	_, squares := w.Dot(row, row, mean)
	rstd := float32(1 / math.Sqrt(float64(squares/count+epsilon)))
	return kernel.Constants{rstd, -mean * rstd}
}

// eachPixel adds a pass over the rows of v's channels.
func (c *compiler) eachPixel(v *engine.Value, visit func(w *worker, first, end int)) {
	channels := v.Shape[3]
	c.spans(v.Shape[:3].Len(), channels, func(w *worker, first, end int) {
		for pixel := first; pixel < end; pixel++ {
			visit(w, pixel*channels, (pixel+1)*channels)
		}
	})
}

func (c *compiler) layerNorm(v *engine.Value, op engine.LayerNorm) {
	x, scale, shift, out := c.tensor(v.Inputs[0]), c.tensor(v.Inputs[1]), c.tensor(v.Inputs[2]), c.tensor(v)
	c.eachPixel(v, func(w *worker, first, end int) {
		row := x.data()[first:end]
		w.Map(kernel.ScaleRow, w.standardizer(row, op.Epsilon), 1, len(row), flat(out.data()[first:]), flat(row), flat(scale.data()), flat(shift.data()))
	})
}

func (c *compiler) layerNormGrad(v *engine.Value, op engine.LayerNormGrad) {
	dy, x, scale, out := c.tensor(v.Inputs[0]), c.tensor(v.Inputs[1]), c.tensor(v.Inputs[2]), c.tensor(v)
	standardized := c.locals().take(v.Shape[3])
	c.eachPixel(v, func(w *worker, first, end int) {
		row, standard, g := x.data()[first:end], standardized.of(w), out.data()[first:end]
		k := w.standardizer(row, op.Epsilon)
		w.Map(kernel.Affine, k, 1, len(row), flat(standard), flat(row))
		w.Map(kernel.Mul, k, 1, len(row), flat(g), flat(dy.data()[first:]), flat(scale.data()))
		sum, dot := w.Dot(g, standard, 0)
		share := -k[0] / float32(len(row))
		w.Map(kernel.Affine, kernel.Constants{k[0], share * sum}, 1, len(row), flat(g), flat(g))
		w.Map(kernel.Accumulate, kernel.Constants{share * dot}, 1, len(row), flat(g), flat(standard))
	})
}
