package cpu

import (
	"math"

	"frost/engine/cpu/kernel"
)

// Products of 16-bit integers run twice as fast as those of float32s. Tensors
// stay float32; a job rounds its operands just before it multiplies them, with
// scales taken from the data. That keeps about 11 significant bits against
// bfloat16's 8, and Winograd's transforms need them. Layers too narrow to repay
// the rounding stay in float32.

// fewestRounded is the fewest channels of a Winograd convolution that repay it.
const fewestRounded = 32

// margin allows for float32's own rounding.
const (
	margin       = 0.999
	largestInt16 = margin * math.MaxInt16
)

// limit bounds a rounded column's largest magnitude, and their sum.
type limit struct{ peak, sum float32 }

// budget shares an int32 between the operands of a product: with one held to
// byPeak and the other to bySum, no total can overflow.
type budget struct{ byPeak, bySum limit }

// budgetFor evens out the two rounding errors over a number of terms, for
// values whose peak is about ten times their typical size.
func budgetFor(terms int) budget {
	peak := min(largestInt16, math.Floor(math.Sqrt(10*math.MaxInt32/float64(terms))))
	sum := margin*math.MaxInt32/peak - float64(terms)/2
	return budget{limit{float32(peak), float32(math.Inf(1))}, limit{math.MaxInt16, float32(sum)}}
}

// quantize makes p's A the first n elements of a, rounded into pairs of
// neighbours with one scale. a needs quantizeRoom, and pairs may be a itself.
// What is ahead elements after a is fetched meanwhile.
func (w *worker) quantize(p *kernel.Product, pairs, a []float32, n, ahead int, b budget) {
	a = a[:quantizeRoom(n)]
	clear(a[n:])
	w.unit[0] = w.Quantize(pairs, a, b.byPeak.peak, ahead)
	p.A, p.RowUnits = pairs, flat(w.unit[:])
}

func quantizeRoom(n int) int { return roundUp(n, kernel.QuantizeStep) }

// rounder rounds matrices that have no gaps, with a scale for each column.
type rounder struct{ scratch local }

func (l *locals) rounder(widths ...int) rounder {
	longest := 0
	for _, width := range widths {
		longest = max(longest, periodOf(width))
	}
	return rounder{l.take(2 * longest)}
}

// scales returns the scales that hold each column of src to a limit, repeated
// to its period, and writes their reciprocals to units.
func (r rounder) scales(w *worker, units, src []float32, rows, width int, l limit) []float32 {
	period := periodOf(width)
	both := r.scratch.of(w)[:2*period]
	clear(both)
	peaks, sums := both[:period], both[period:]
	w.mapPixels(kernel.Magnitudes, kernel.Constants{}, rows*width, period, flat(peaks), flat(sums), strided(src, period))
	if period > width {
		w.Map(kernel.Sum, kernel.Constants{}, period/width-1, width, flat(sums), strided(sums[width:], width))
		w.Map(kernel.Magnitudes, kernel.Constants{}, period/width-1, width, flat(peaks), flat(sums[width:]), strided(peaks[width:], width))
	}
	w.Map(kernel.Scales, kernel.Constants{1 / l.peak, 1 / l.sum, kernel.Tiny}, 1, width, flat(peaks), flat(units), flat(sums))
	repeat(peaks, width)
	return peaks
}

// round writes src to dst as pairs of rows, with the columns' units as one more
// row, and returns those. The number of rows is even.
func (r rounder) round(w *worker, dst kernel.Strided, src []float32, rows, width int, l limit) (units []float32) {
	units = dst.Data[rows/2*dst.Stride:]
	scales := r.scales(w, units, src, rows, width, l)
	w.Map(kernel.Pair, kernel.Constants{}, rows/2, width, dst, strided(src, 2*width), strided(src[width:], 2*width), flat(scales))
	return units
}

// pair joins each of length elements with the one gap elements later, in place.
// A period is whole vectors, so the map goes strictly forward.
func (w *worker) pair(data []float32, length, gap int, scales []float32) {
	period := len(scales)
	w.mapPixels(kernel.Pair, kernel.Constants{}, length, period, strided(data, period), strided(data, period), strided(data[gap:], period), flat(scales))
}
