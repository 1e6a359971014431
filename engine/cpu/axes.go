package cpu

import (
	"frost/engine"
	"frost/engine/cpu/kernel"
)

func (c *compiler) reduce(v *engine.Value, op engine.Reduce) {
	const fewTerms, longRow = 64, 1024
	x, out := c.tensor(v.Inputs[0]), c.tensor(v)
	outer, terms, inner := v.Inputs[0].Shape.Around(op.From, op.To)
	if outer > 1 && inner == 1 && terms >= lineFloats && terms <= longRow {
		c.spans(outer, terms, func(w *worker, first, end int) {
			for row := first; row < end; row++ {
				values := x.data()[row*terms:][:terms]
				out.data()[row], _ = w.Dot(values, values, 0)
			}
		})
		return
	}
	if terms > fewTerms || inner >= longRow {
		period := periodOf(inner)
		c.channelSums(batch{outer, terms, inner}, func(w *worker, run pixelRun, sum, _ kernel.Strided) {
			w.mapPixels(kernel.Sum, kernel.Constants{}, run.length, period, sum, strided(x.data()[run.first:], period))
		}, func(image, channel int, sum, _ float64) { out.data()[image*inner+channel] = float32(sum) })
		return
	}
	c.spans(outer, terms*inner, func(w *worker, first, end int) {
		for term := range terms {
			w.Scale(strided(out.data()[first*inner:], inner), strided(x.data()[(first*terms+term)*inner:], terms*inner), end-first, inner, 1, term > 0)
		}
	})
}

func (c *compiler) broadcast(v *engine.Value, op engine.Broadcast) {
	x, out := c.tensor(v.Inputs[0]), c.tensor(v)
	outer, copies, inner := v.Shape.Around(op.From, op.To)
	c.spans(outer, copies*inner, func(w *worker, first, end int) {
		x, out := x.data(), out.data()
		if inner == 1 && copies == 3 { // a gate or a mask over a picture's colours
			for i, value := range x[first:end] {
				*(*[3]float32)(out[3*(first+i):]) = [3]float32{value, value, value}
			}
			return
		}
		if copies < lineFloats {
			for i := range copies {
				w.Copy(strided(out[(first*copies+i)*inner:], copies*inner), strided(x[first*inner:], inner), end-first, inner)
			}
			return
		}
		for row := first; row < end; row++ {
			filled := out[row*copies*inner:][:copies*inner]
			copy(filled[:inner], x[row*inner:])
			repeat(filled, inner)
		}
	})
}

func (c *compiler) concat(v *engine.Value, op engine.Concat) {
	c.join(rowsOf{c.tensor(v), 0, v.Shape[op.Axis:].Len()}, v, op.Axis)
}

// join copies the parts of v, a Concat, and of those that it has absorbed.
func (c *compiler) join(dst rowsOf, v *engine.Value, axis int) {
	for _, input := range v.Inputs {
		width := input.Shape[axis:].Len()
		if c.plan.Absorbed(input) {
			c.join(dst, input, axis)
		} else {
			c.moveRows(dst, rowsOf{c.tensor(input), 0, width}, v.Shape[:axis].Len(), width)
		}
		dst.offset += width
	}
}

func (c *compiler) slice(v *engine.Value, op engine.Slice) {
	rows, extent, inner := v.Inputs[0].Shape.Around(op.Axis, op.Axis+1)
	width := v.Shape[op.Axis:].Len()
	c.moveRows(rowsOf{c.tensor(v), 0, width}, rowsOf{c.tensor(v.Inputs[0]), op.From * inner, extent * inner}, rows, width)
}

// rowsOf is evenly spaced rows within a tensor.
type rowsOf struct {
	tensor
	offset, stride int
}

func (c *compiler) moveRows(dst, src rowsOf, rows, width int) {
	c.spans(rows, width, func(w *worker, first, end int) { w.Copy(dst.at(first, 0), src.at(first, 0), end-first, width) })
}

func (r rowsOf) at(row, column int) kernel.Strided {
	return strided(r.data()[r.offset+row*r.stride+column:], r.stride)
}
