package cpu

import (
	"math"

	"frost/engine"
	"frost/engine/cpu/kernel"
)

// The entries of a normalisation's table: its result is x·gain + offset, and
// its gradient g·gain + x·tilt + lift.
const (
	gainEntry = iota
	offsetEntry
	meanEntry
	tiltEntry
	liftEntry
	normEntries
)

// moments sums deviations from the middle pixel, since squares about zero lose
// the variance of a channel with a large mean.
func (c *compiler) moments(v *engine.Value, op engine.Moments) {
	shape, x, out := v.Inputs[0].Shape, c.tensor(v.Inputs[0]), c.tensor(v)
	b, middle := batchOf(shape), shape[1]/2*shape[2]+shape[2]/2
	pivots := c.channelTable(b, 1, func(t channelTable, image int) {
		copy(t.row(image, 0), x.data()[(image*b.pixels+middle)*b.channels:][:b.channels])
	})
	c.channelSums(b, func(w *worker, run pixelRun, sum, squares kernel.Strided) {
		w.mapPixels(kernel.Deviations, kernel.Constants{}, run.length, pivots.period,
			sum, squares, pivots.pixels(x, run), pivots.operand(run.image, 0))
	}, func(image, channel int, sum, squares float64) {
		deviation := sum / float64(b.pixels)
		variance := max(0, squares/float64(b.pixels)-deviation*deviation)
		mean, rstd := b.pair(out, image)
		mean[channel] = float32(float64(pivots.row(image, 0)[channel]) + deviation)
		rstd[channel] = float32(1 / math.Sqrt(variance+float64(op.Epsilon)))
	})
}

// pair returns an image's two rows of an [n, 2, c] tensor.
func (b batch) pair(t tensor, image int) (first, second []float32) {
	both := t.data()[image*2*b.channels:][:2*b.channels]
	return both[:b.channels], both[b.channels:]
}

// normTable builds the table for Normalize's inputs. The gradient's entries are
// filled only if its NormSums are given.
func (c *compiler) normTable(inputs []*engine.Value, sums *engine.Value) channelTable {
	b := batchOf(inputs[0].Shape)
	return c.channelTable(b, normEntries, func(t channelTable, image int) {
		mean, rstd := b.pair(c.tensor(inputs[1]), image)
		gain, offset := t.row(image, gainEntry), t.row(image, offsetEntry)
		copy(t.row(image, meanEntry), mean)
		for i := range mean {
			gain[i], offset[i] = rstd[i], -mean[i]*rstd[i]
		}
		if len(inputs) == 4 {
			shift := c.tensor(inputs[3]).data()
			for i, scale := range c.tensor(inputs[2]).data() {
				gain[i], offset[i] = gain[i]*scale, offset[i]*scale+shift[i]
			}
		}
		if sums != nil {
			sum, dot := b.pair(c.tensor(sums), image)
			tilt, lift := t.row(image, tiltEntry), t.row(image, liftEntry)
			for i := range mean {
				share := -gain[i] / float32(b.pixels)
				tilt[i] = share * dot[i] * rstd[i]
				lift[i] = share*sum[i] - tilt[i]*mean[i]
			}
		}
	})
}

// normalize writes the value of norm to v, plus residual if there is one.
func (c *compiler) normalize(v, norm, residual *engine.Value) {
	t, x, out := c.normTable(norm.Inputs, nil), c.tensor(norm.Inputs[0]), c.tensor(v)
	slope := kernel.Constants{norm.Op.(engine.Normalize).Slope}
	fn, addend := kernel.Normalize, x
	if residual != nil {
		fn, addend = kernel.NormalizeAdd, c.tensor(residual)
	}
	c.overPixels(batchOf(v.Shape), func(w *worker, run pixelRun) {
		w.mapPixels(fn, slope, run.length, t.period, t.pixels(out, run), t.pixels(x, run),
			t.operand(run.image, gainEntry), t.operand(run.image, offsetEntry), t.pixels(addend, run))
	})
}

func (c *compiler) normSums(v *engine.Value, op engine.NormSums) {
	dy, x, moments, out := c.tensor(v.Inputs[0]), c.tensor(v.Inputs[1]), c.tensor(v.Inputs[2]), c.tensor(v)
	b, t := batchOf(v.Inputs[0].Shape), c.normTable(v.Inputs[1:], nil)
	c.channelSums(b, func(w *worker, run pixelRun, sum, dot kernel.Strided) {
		w.mapPixels(kernel.NormSums, kernel.Constants{op.Slope}, run.length, t.period, sum, dot, t.pixels(dy, run), t.pixels(x, run),
			t.operand(run.image, gainEntry), t.operand(run.image, offsetEntry), t.operand(run.image, meanEntry))
	}, func(image, channel int, sum, dot float64) {
		_, rstd := b.pair(moments, image)
		sums, dots := b.pair(out, image)
		sums[channel], dots[channel] = float32(sum), float32(dot*float64(rstd[channel]))
	})
}

func (c *compiler) normGrad(v *engine.Value, op engine.NormGrad) {
	dy, x, out := c.tensor(v.Inputs[1]), c.tensor(v.Inputs[2]), c.tensor(v)
	t := c.normTable(v.Inputs[2:], v.Inputs[0])
	c.overPixels(batchOf(v.Shape), func(w *worker, run pixelRun) {
		w.mapPixels(kernel.NormGrad, kernel.Constants{op.Slope}, run.length, t.period, t.pixels(out, run), t.pixels(dy, run), t.pixels(x, run),
			t.operand(run.image, gainEntry), t.operand(run.image, offsetEntry), t.operand(run.image, tiltEntry), t.operand(run.image, liftEntry))
	})
}
