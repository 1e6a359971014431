package cpu

import (
	"frost/engine"
	"frost/engine/cpu/kernel"
)

func (c *compiler) resample(v *engine.Value, op engine.Resample) {
	images, height, width, channels := v.Shape.NHWC()
	out, rowLength := c.tensor(v), width*channels
	if isGather(v) {
		src := c.gathered(v)
		c.spans(images*height, rowLength, func(w *worker, first, end int) {
			for row := first; row < end; row++ {
				src.read(w, out.data()[row*rowLength:], region{row / height, row % height, 0, 1, width})
			}
		})
		return
	}
	x, xShape, runs := c.tensor(v.Inputs[0]), v.Inputs[0].Shape, tapRuns(op.Columns)
	c.spans(images*height, rowLength, func(w *worker, first, end int) {
		for row := first; row < end; row++ {
			line := out.data()[row*rowLength:][:rowLength]
			clear(line)
			for _, tap := range op.Rows[row%height] {
				from := x.data()[(row/height*xShape[1]+tap.Source)*xShape[2]*channels:]
				for _, run := range runs {
					run.accumulate(w, line, from, tap.Weight, channels)
				}
			}
		}
	})
}

// tapRun is count taps of one weight, evenly spaced in the result and the source.
type tapRun struct {
	at, source       int
	step, sourceStep int
	count            int
	weight           float32
}

// tapRuns groups an axis's taps, so that one kernel call applies many.
func tapRuns(taps engine.Taps) []tapRun {
	const lookBack = 8
	var runs []tapRun
	for at, terms := range taps {
	nextTap:
		for _, tap := range terms {
			for i := max(0, len(runs)-lookBack); i < len(runs); i++ {
				if runs[i].extend(at, tap) {
					continue nextTap
				}
			}
			runs = append(runs, tapRun{at: at, source: tap.Source, count: 1, weight: tap.Weight})
		}
	}
	return runs
}

// extend adds a tap to the run if it continues the pattern.
func (r *tapRun) extend(at int, tap engine.Tap) bool {
	if tap.Weight != r.weight || at == r.at || tap.Source < r.source {
		return false
	}
	if r.count == 1 {
		r.step, r.sourceStep = at-r.at, tap.Source-r.source
	}
	if at != r.at+r.count*r.step || tap.Source != r.source+r.count*r.sourceStep {
		return false
	}
	r.count++
	return true
}

func (r tapRun) accumulate(w *worker, dst, src []float32, weight float32, channels int) {
	rows, width := r.count, channels
	if r.step == 1 && r.sourceStep == 1 {
		rows, width = 1, r.count*channels
	}
	w.Map(kernel.Accumulate, kernel.Constants{weight * r.weight}, rows, width,
		strided(dst[r.at*channels:], r.step*channels), strided(src[r.source*channels:], r.sourceStep*channels))
}
