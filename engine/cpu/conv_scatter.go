package cpu

import "frost/engine"

// scatterConv computes v, the gradient of a gather, from the ConvTranspose that it has absorbed.
func (c *compiler) scatterConv(v, transposed *engine.Value, scatter engine.Resample) {
	conv, shape := c.convolution(sinkOf(c.tensor(v), v.Shape), transposed), transposed.Shape
	conv.src = c.source(transposed.Inputs[0])
	gather := scatter.Adjoint(shape[1], shape[2])
	half, doubled := halved(gather, conv.Pad)
	blocks := blockingFor(transposed, doubled)
	if scheme, tiled := c.schemeOf(conv); blocks == nil && tiled && c.adjointConv(conv, scheme, gather) {
		return
	}
	if blocks.halves() {
		shape = engine.Shape{shape[0], len(half.Rows), len(half.Columns), shape[3]}
		scatter = half.Adjoint(v.Shape[1], v.Shape[2])
	}
	conv.dst = sinkOf(c.scratch(shape.Len()), shape)
	c.convolveWith(conv, blocks)
	c.mixBoth(c.tensor(v), conv.dst.tensor, shape, scatter)
}
