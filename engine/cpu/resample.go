package cpu

import (
	"slices"

	"frost/engine"
)

// resampling returns v's op, joined with any that it has absorbed, and their input.
func (c *compiler) resampling(v *engine.Value) (engine.Resample, *engine.Value) {
	op, input := v.Op.(engine.Resample), v.Inputs[0]
	if _, ok := input.Op.(engine.Resample); !ok || !c.plan.Absorbed(input) {
		return op, input
	}
	first, input := c.resampling(input)
	return engine.Resample{Rows: chained(first.Rows, op.Rows), Columns: chained(first.Columns, op.Columns)}, input
}

func (c *compiler) resample(v *engine.Value) {
	switch op, input := c.resampling(v); {
	case isGather(v):
		images, height, width, channels := v.Shape.NHWC()
		src, out := c.gathered(op, input), c.tensor(v)
		c.spans(images*height, width*channels, func(w *worker, first, end int) {
			for row := first; row < end; row++ {
				src.read(w, out.data()[row*width*channels:], region{row / height, row % height, 0, 1, width})
			}
		})
	case c.plan.Absorbed(input):
		c.scatterConv(v, input, op)
	default:
		c.mixBoth(c.tensor(v), c.tensor(input), input.Shape, op)
	}
}

// mixBoth mixes the columns, which cost more, where the rows are fewer.
func (c *compiler) mixBoth(out, x tensor, shape engine.Shape, op engine.Resample) {
	if len(op.Rows) > shape[1] {
		widened := engine.Shape{shape[0], shape[1], len(op.Columns), shape[3]}
		wide := c.scratch(widened.Len())
		c.mix(wide, x, shape, sameTaps(shape[1]), op.Columns)
		x, shape, op.Columns = wide, widened, sameTaps(widened[2])
	}
	c.mix(out, x, shape, op.Rows, op.Columns)
}

// mix makes each row of out from x's rows, and then mixes its columns.
func (c *compiler) mix(out, x tensor, shape engine.Shape, rows, columns engine.Taps) {
	images, height, width, channels := shape.NHWC()
	runs, rowLength, mixed := tapRuns(columns), len(columns)*channels, c.locals().take(width*channels)
	keepsColumns := slices.EqualFunc(columns, sameTaps(width), slices.Equal)
	c.spans(images*len(rows), max(rowLength, mixed.length*height/len(rows)), func(w *worker, first, end int) {
		for row := first; row < end; row++ {
			image, taps := x.data()[row/len(rows)*height*mixed.length:], rows[row%len(rows)]
			dst, line := out.data()[row*rowLength:][:rowLength], mixed.of(w)
			switch {
			case keepsColumns || len(taps) == 0:
				w.mixRows(dst, image, taps)
				continue
			case len(taps) == 1 && taps[0].Weight == 1:
				line = image[taps[0].Source*mixed.length:]
			default:
				w.mixRows(line, image, taps)
			}
			for i := range runs {
				runs[i].apply(w, dst, line, channels)
			}
		}
	})
}

func (w *worker) mixRows(dst, image []float32, taps []engine.Tap) {
	if len(taps) == 0 {
		clear(dst)
	}
	for i, tap := range taps {
		w.Scale(flat(dst), flat(image[tap.Source*len(dst):]), 1, len(dst), tap.Weight, i > 0)
	}
}

func (r *tapRun) apply(w *worker, dst, src []float32, channels int) {
	if r.source == noTap {
		clear(dst[r.at*channels:][:channels])
		return
	}
	rows, width := r.count, channels
	if r.step == 1 && r.sourceStep == 1 {
		rows, width = 1, r.count*channels
	}
	w.Scale(strided(dst[r.at*channels:], r.step*channels), strided(src[r.source*channels:], r.sourceStep*channels), rows, width, r.weight, r.place > 0)
}

func (c *compiler) shift(v *engine.Value) {
	images, height, width, channels := v.Shape.NHWC()
	src, offsets, out := c.source(v.Inputs[0]), c.tensor(v.Inputs[1]), c.tensor(v)
	c.spans(images*height, width*channels, func(w *worker, first, end int) {
		for row := first; row < end; row++ {
			offset := offsets.data()[row/height*2:]
			src.read(w, out.data()[row*width*channels:], region{row / height, row%height + int(offset[0]), int(offset[1]), 1, width})
		}
	})
}
