package cpu

import "frost/engine/cpu/kernel"

// periodOf returns how many elements of a run of pixels make one row for a
// kernel: whole pixels, whole vectors, and enough to be worth a loop. Values
// that differ by channel are repeated to this length.
func periodOf(channels int) int {
	const shortest = 128
	period := channels
	for period%lineFloats != 0 {
		period += channels
	}
	return roundUp(shortest, period)
}

// repeat fills row with copies of its first n elements.
func repeat(row []float32, n int) {
	for ; n < len(row); n *= 2 {
		copy(row[n:], row[:n])
	}
}

// mapPixels applies fn to a run of length elements. An operand's stride is the
// period, or 0 if it differs only by channel.
func (w *worker) mapPixels(fn kernel.Func, k kernel.Constants, length, period int, operands ...kernel.Strided) {
	rows := length / period
	w.Map(fn, k, rows, period, operands...)
	if rest := length - rows*period; rest > 0 {
		for i, operand := range operands {
			operands[i].Data = operand.Data[rows*operand.Stride:]
		}
		w.Map(fn, k, 1, rest, operands...)
	}
}

func strided(data []float32, stride int) kernel.Strided {
	return kernel.Strided{Data: data, Stride: stride}
}

// flat is an operand that has one row.
func flat(data []float32) kernel.Strided { return kernel.Strided{Data: data} }

// pixelRun is a job's part of a batch of images: elements first to first+length.
type pixelRun struct{ image, index, first, length int }

// batch is the shape of a pass that treats each channel alike.
type batch struct{ images, pixels, channels int }

func batchOf(shape []int) batch { return batch{shape[0], shape[1] * shape[2], shape[3]} }

func (b batch) runsPerImage() int {
	size := b.pixels * b.channels
	return min(jobsFor(size), ceilDiv(size, periodOf(b.channels)))
}

// overPixels adds a pass over runs of whole periods.
func (c *compiler) overPixels(b batch, visit func(w *worker, run pixelRun)) {
	period, size, runs := periodOf(b.channels), b.pixels*b.channels, b.runsPerImage()
	c.parallel(b.images*runs, func(w *worker, job int) {
		first, end := part(ceilDiv(size, period), runs, job%runs)
		visit(w, pixelRun{job / runs, job, job/runs*size + first*period, min(end*period, size) - first*period})
	})
}

// channelSums adds passes that take two sums over each image's pixels, for each
// channel. add accumulates a run into two zeroed rows of a period; the runs'
// sums are then joined in float64 and handed to finish.
func (c *compiler) channelSums(b batch, add func(w *worker, run pixelRun, first, second kernel.Strided), finish func(image, channel int, first, second float64)) {
	period, runs := periodOf(b.channels), b.runsPerImage()
	// Rounding errors add up in a long float32 sum of equal terms, as on a flat background.
	const longestSum = 32
	partials, rows := c.scratch(b.images*runs*2*b.channels), c.locals().take(4*period)
	c.overPixels(b, func(w *worker, run pixelRun) {
		sums, recent := rows.of(w)[:2*period], rows.of(w)[2*period:]
		clear(sums)
		for end := run.first + run.length; run.first < end; run.first += run.length {
			run.length = min(longestSum*period, end-run.first)
			clear(recent)
			add(w, run, flat(recent), flat(recent[period:]))
			w.Map(kernel.Accumulate, kernel.Constants{1}, 1, len(sums), flat(sums), flat(recent))
		}
		partial := partials.data()[run.index*2*b.channels:][:2*b.channels]
		clear(partial)
		for half := range 2 {
			w.Map(kernel.Sum, kernel.Constants{}, period/b.channels, b.channels,
				flat(partial[half*b.channels:]), strided(sums[half*period:], b.channels))
		}
	})
	c.spans(b.images*b.channels, 8*runs, func(_ *worker, first, end int) {
		for i := first; i < end; i++ {
			image, channel := i/b.channels, i%b.channels
			partial := partials.data()[image*runs*2*b.channels+channel:]
			var a, z float64
			for run := range runs {
				a += float64(partial[2*run*b.channels])
				z += float64(partial[(2*run+1)*b.channels])
			}
			finish(image, channel, a, z)
		}
	})
}

// channelTable holds a few values for each image and channel, as kernel operands.
type channelTable struct {
	tensor
	entries, period int
}

// channelTable adds a pass that builds a table. fill sets every entry for the
// channels of one image.
func (c *compiler) channelTable(b batch, entries int, fill func(t channelTable, image int)) channelTable {
	period := periodOf(b.channels)
	table := channelTable{c.scratch(b.images * entries * period), entries, period}
	c.parallel(1, func(*worker, int) {
		for image := range b.images {
			fill(table, image)
			for entry := range entries {
				repeat(table.row(image, entry), b.channels)
			}
		}
	})
	return table
}

func (t channelTable) row(image, entry int) []float32 {
	return t.data()[(image*t.entries+entry)*t.period:][:t.period]
}

func (t channelTable) operand(image, entry int) kernel.Strided { return flat(t.row(image, entry)) }

// pixels is the operand for a run's part of a tensor.
func (t channelTable) pixels(of tensor, run pixelRun) kernel.Strided {
	return strided(of.data()[run.first:], t.period)
}
