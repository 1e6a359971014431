package cpu

import (
	"math"

	"frost/engine"
	"frost/engine/cpu/kernel"
)

var minusInfinity = float32(math.Inf(-1))

func fill(data []float32, value float32) {
	data[0] = value
	repeat(data, 1)
}

// pooling is the geometry of a MaxPool from x to y.
type pooling struct {
	engine.Window
	size int
	x, y engine.Shape
}

// eachTap visits, in order, the taps of a row of results: the results that a tap
// reaches, and where the first one's pixel is in x.
func (p pooling) eachTap(row int, visit func(results span, pixel int)) {
	image, top := row/p.y[1], row%p.y[1]*p.Stride-p.Pad
	for r := max(top, 0); r < min(top+p.size, p.x[1]); r++ {
		for offset := -p.Pad; offset < p.size-p.Pad; offset++ {
			first, end := ceilDiv(max(-offset, 0), p.Stride), min(p.y[2], ceilDiv(p.x[2]-offset, p.Stride))
			if first < end {
				visit(span{first, end - first}, (image*p.x[1]+r)*p.x[2]+first*p.Stride+offset)
			}
		}
	}
}

func (p pooling) largest(w *worker, line, x []float32, row int) {
	channels := p.x[3]
	fill(line, minusInfinity)
	p.eachTap(row, func(results span, pixel int) {
		peaks := strided(line[results.first*channels:], channels)
		w.Map(kernel.Max, kernel.Constants{}, results.count, channels, peaks, peaks, strided(x[pixel*channels:], p.Stride*channels))
	})
}

func (c *compiler) maxPool(v *engine.Value, op engine.MaxPool) {
	p, x, out, length := pooling{op.Window, op.Size, v.Inputs[0].Shape, v.Shape}, c.tensor(v.Inputs[0]), c.tensor(v), v.Shape[2:].Len()
	c.spans(v.Shape[:2].Len(), length, func(w *worker, first, end int) {
		for row := first; row < end; row++ {
			p.largest(w, out.data()[row*length:][:length], x.data(), row)
		}
	})
}

// maxPoolGrad takes an image at a time if windows overlap, and else a few rows.
func (c *compiler) maxPoolGrad(v *engine.Value, op engine.MaxPoolGrad) {
	p, dy, x, out := pooling{op.Window, op.Size, v.Shape, v.Inputs[0].Shape}, c.tensor(v.Inputs[0]), c.tensor(v.Inputs[1]), c.tensor(v)
	channels, length, together := p.y[3], p.y[2:].Len(), 1
	if op.Size > op.Stride {
		together = p.y[1]
	}
	c.spans(v.Shape.Len(), 1, func(_ *worker, first, end int) { clear(out.data()[first:end]) })
	locals := c.locals()
	peaks, unclaimed := locals.take(length), locals.take(length)
	c.spans(p.y[:2].Len()/together, together*length, func(w *worker, first, end int) {
		for row := first * together; row < end*together; row++ {
			p.largest(w, peaks.of(w), x.data(), row)
			copy(unclaimed.of(w), dy.data()[row*length:])
			p.eachTap(row, func(results span, pixel int) {
				at, from := results.first*channels, pixel*channels
				w.Map(kernel.Claim, kernel.Constants{}, results.count, channels, strided(out.data()[from:], p.Stride*channels),
					strided(unclaimed.of(w)[at:], channels), strided(x.data()[from:], p.Stride*channels), strided(peaks.of(w)[at:], channels))
			})
		}
	})
}
