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

// normKernels are the maps for one kind of activation.
type normKernels struct{ normalize, sums, grad kernel.Func }

func kernelsOf(op engine.Normalize) normKernels {
	if op.SiLU {
		return normKernels{kernel.NormalizeSiLU, kernel.NormSumsSiLU, kernel.NormGradSiLU}
	}
	return normKernels{kernel.Normalize, kernel.NormSums, kernel.NormGrad}
}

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
		mean, variance := b.pair(out, image)
		mean[channel] = float32(float64(pivots.row(image, 0)[channel]) + deviation)
		variance[channel] = float32(max(0, squares/float64(b.pixels)-deviation*deviation))
	})
	c.parallel(1, func(*worker, int) {
		for image := range b.images {
			means, variances := b.pair(out, image)
			for first := 0; first < b.channels; first += op.Group {
				joinGroup(means[first:][:op.Group], variances[first:][:op.Group], op.Epsilon)
			}
		}
	})
}

// joinGroup replaces its channels' means and variances by the group's mean and rstd.
func joinGroup(means, variances []float32, epsilon float32) {
	count := float64(len(means))
	mean, spread := total(means)/count, total(variances)
	for _, own := range means {
		spread += (float64(own) - mean) * (float64(own) - mean)
	}
	rstd := float32(1 / math.Sqrt(spread/count+float64(epsilon)))
	for i := range means {
		means[i], variances[i] = float32(mean), rstd
	}
}

// pair returns an image's two rows of an [n, 2, c] tensor.
func (b batch) pair(t tensor, image int) (first, second []float32) {
	both := t.data()[image*2*b.channels:][:2*b.channels]
	return both[:b.channels], both[b.channels:]
}

// normTable builds the table for Normalize's inputs. The gradient's entries are
// filled only if its NormSums are given.
func (c *compiler) normTable(op engine.Normalize, inputs []*engine.Value, sums *engine.Value) channelTable {
	b := batchOf(inputs[0].Shape)
	var operands [4]tensor // moments, scale, shift and sums
	for i, input := range inputs[1:] {
		operands[i] = c.tensor(input)
	}
	if sums != nil {
		operands[3] = c.tensor(sums)
	}
	return c.channelTable(b, normEntries, func(t channelTable, image int) {
		mean, rstd := b.pair(operands[0], image)
		gain, offset := t.row(image, gainEntry), t.row(image, offsetEntry)
		copy(t.row(image, meanEntry), mean)
		for i := range mean {
			gain[i], offset[i] = rstd[i], -mean[i]*rstd[i]
		}
		if len(inputs) == 4 {
			shift := operands[2].data()
			for i, scale := range operands[1].data() {
				gain[i], offset[i] = gain[i]*scale, offset[i]*scale+shift[i]
			}
		}
		if sums == nil {
			return
		}
		sum, dot := b.pair(operands[3], image)
		tilt, lift, share := t.row(image, tiltEntry), t.row(image, liftEntry), -1/float32(b.pixels*op.Group)
		for first := 0; first < b.channels; first += op.Group {
			var groupSum, groupDot float32
			for i := first; i < first+op.Group; i++ {
				groupSum, groupDot = groupSum+share*gain[i]*sum[i], groupDot+share*gain[i]*dot[i]
			}
			for i := first; i < first+op.Group; i++ {
				tilt[i] = groupDot * rstd[i]
				lift[i] = groupSum - tilt[i]*mean[i]
			}
		}
	})
}

// normalize writes the value of norm to v, plus residual if there is one.
func (c *compiler) normalize(v, norm, residual *engine.Value) {
	op := norm.Op.(engine.Normalize)
	t, x, out := c.normTable(op, norm.Inputs, nil), c.tensor(norm.Inputs[0]), c.tensor(v)
	fn, slope, addend := kernelsOf(op).normalize, kernel.Constants{op.Slope}, x
	if residual != nil {
		fn, addend = kernel.NormalizeAdd, c.tensor(residual)
	}
	c.overPixels(batchOf(v.Shape), func(w *worker, run pixelRun) {
		w.mapPixels(fn, slope, run.length, t.period, t.pixels(out, run), t.pixels(x, run),
			t.operand(run.image, gainEntry), t.operand(run.image, offsetEntry), t.pixels(addend, run))
	})
}

func (c *compiler) normSums(v *engine.Value, op engine.Normalize) {
	dy, x, moments, out := c.tensor(v.Inputs[0]), c.tensor(v.Inputs[1]), c.tensor(v.Inputs[2]), c.tensor(v)
	b, t := batchOf(v.Inputs[0].Shape), c.normTable(op, v.Inputs[1:], nil)
	c.channelSums(b, func(w *worker, run pixelRun, sum, dot kernel.Strided) {
		w.mapPixels(kernelsOf(op).sums, kernel.Constants{op.Slope}, run.length, t.period, sum, dot, t.pixels(dy, run), t.pixels(x, run),
			t.operand(run.image, gainEntry), t.operand(run.image, offsetEntry), t.operand(run.image, meanEntry))
	}, func(image, channel int, sum, dot float64) {
		_, rstd := b.pair(moments, image)
		sums, dots := b.pair(out, image)
		sums[channel], dots[channel] = float32(sum), float32(dot*float64(rstd[channel]))
	})
}

func (c *compiler) normGrad(v *engine.Value, op engine.Normalize) {
	dy, x, out := c.tensor(v.Inputs[1]), c.tensor(v.Inputs[2]), c.tensor(v)
	t := c.normTable(op, v.Inputs[2:], v.Inputs[0])
	c.overPixels(batchOf(v.Shape), func(w *worker, run pixelRun) {
		w.mapPixels(kernelsOf(op).grad, kernel.Constants{op.Slope}, run.length, t.period, t.pixels(out, run), t.pixels(dy, run), t.pixels(x, run),
			t.operand(run.image, gainEntry), t.operand(run.image, offsetEntry), t.operand(run.image, tiltEntry), t.operand(run.image, liftEntry))
	})
}
