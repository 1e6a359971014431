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

// tapRuns groups an axis's taps, so that one kernel call applies many. The taps
// of an enlargement repeat only every few positions, so it tries each step.
func tapRuns(taps engine.Taps) (fewest []tapRun) {
	const longestStep = 4
	for step := 1; step <= longestStep; step++ {
		var runs []tapRun
		for phase := range step {
			runs = append(runs, runsFrom(taps, phase, step)...)
		}
		if step == 1 || len(runs) < len(fewest) {
			fewest = runs
		}
	}
	return fewest
}

// runsFrom joins the first taps of every step-th position, the second, and so on.
func runsFrom(taps engine.Taps, first, step int) (runs []tapRun) {
	var open []int // the latest run of each place in a position's list
	for at := first; at < len(taps); at += step {
		for place, tap := range taps[at] {
			if place == len(open) {
				open = append(open, noTap)
			}
			if open[place] == noTap || !runs[open[place]].extend(at, tap) {
				open[place] = len(runs)
				runs = append(runs, tapRun{at: at, source: tap.Source, step: step, sourceStep: 1, count: 1, weight: tap.Weight})
			}
		}
	}
	return runs
}

// extend adds a tap to the run if it continues the pattern.
func (r *tapRun) extend(at int, tap engine.Tap) bool {
	if tap.Weight != r.weight || at != r.at+r.count*r.step || tap.Source <= r.source {
		return false
	}
	if r.count == 1 {
		r.sourceStep = tap.Source - r.source
	}
	if tap.Source != r.source+r.count*r.sourceStep {
		return false
	}
	r.count++
	return true
}

// within returns the part of the run at positions from first up to end.
func (r tapRun) within(first, end int) tapRun {
	before, upTo := max(0, first-r.at), max(0, end-r.at)
	if r.step > 1 {
		before, upTo = ceilDiv(before, r.step), ceilDiv(upTo, r.step)
	}
	r.at, r.source, r.count = r.at+before*r.step, r.source+before*r.sourceStep, min(r.count, upTo)-before
	return r
}

func (r tapRun) accumulate(w *worker, dst, src []float32, weight float32, channels int) {
	rows, width := r.count, channels
	if r.step == 1 && r.sourceStep == 1 {
		rows, width = 1, r.count*channels
	}
	w.Map(kernel.Accumulate, kernel.Constants{weight * r.weight}, rows, width,
		strided(dst[r.at*channels:], r.step*channels), strided(src[r.source*channels:], r.sourceStep*channels))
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
