//go:build gpu

package gpu

import (
	"math/bits"

	"frost/engine"
)

func (l *lowering) pointwise(v *engine.Value, op engine.Pointwise) {
	if len(v.Inputs) == 2 && l.plan.Absorbed(v.Inputs[1]) {
		l.resample(v, v.Inputs[1], l.tensor(v.Inputs[0]))
		return
	}
	if bias := l.owed[v]; bias != nil {
		l.finish(epilogue{v, 1, bias, v.Inputs[1]}, l.tensor(v.Inputs[0]))
		return
	}
	var second tensor
	if len(v.Inputs) == 2 {
		second = l.tensor(v.Inputs[1])
	}
	l.apply(op, l.tensor(v), l.tensor(v.Inputs[0]), second, v.Shape.Len())
}

func (l *lowering) apply(op engine.Pointwise, out, x, y tensor, count int) {
	l.launch(spread("pointwise", widthFor(count), count, out, x, y, count, int(op.Func), op.A, op.B))
}

// rows is a tensor seen as rows pitch apart, from start in each.
type rows struct {
	tensor       tensor
	pitch, start int
}

// copyRows writes count elements in rows of length, repeating period elements
// of each source row.
func (l *lowering) copyRows(to, from rows, count, length, period int) {
	width := widthFor(length, period, to.pitch, to.start, from.pitch, from.start)
	l.launch(spread("copy_rows", width, count, to.tensor, from.tensor, count, length, period, to.pitch, to.start, from.pitch, from.start))
}

func (l *lowering) broadcast(v *engine.Value, op engine.Broadcast) {
	_, repeats, inner := v.Shape.Around(op.From, op.To)
	l.copyRows(rows{l.tensor(v), repeats * inner, 0}, rows{l.tensor(v.Inputs[0]), inner, 0}, v.Shape.Len(), repeats*inner, inner)
}

func (l *lowering) concat(v *engine.Value, op engine.Concat) {
	to := rows{l.tensor(v), v.Shape[op.Axis:].Len(), 0}
	for _, part := range v.Inputs {
		length := part.Shape[op.Axis:].Len()
		l.copyRows(to, rows{l.tensor(part), length, 0}, part.Shape.Len(), length, length)
		to.start += length
	}
}

func (l *lowering) slice(v *engine.Value, op engine.Slice) {
	x, length := v.Inputs[0], v.Shape[op.Axis:].Len()
	from := rows{l.tensor(x), x.Shape[op.Axis:].Len(), op.From * v.Shape[op.Axis+1:].Len()}
	// One aligned run of a value, which unlike a variable cannot change, needs no copy.
	if view := from.tensor.from(from.start); length == v.Shape.Len() && x.Variable() == nil && view.start%engine.Alignment == 0 {
		l.stored[v] = view
		return
	}
	l.copyRows(rows{l.tensor(v), length, 0}, from, v.Shape.Len(), length, length)
}

const (
	sumThreads = 512   // SUM_THREADS in the kernels
	maxGrid    = 65535 // CUDA's limit on a grid's y and z
)

// sum adds up the middle axis of x [outer, length, inner].
func (l *lowering) sum(out, x tensor, outer, length, inner int) {
	const short, long = 32, 8192
	switch {
	case inner == 1 && length <= long:
		l.overRows("sum_rows", outer, length, out, x)
	case length <= short || outer > maxGrid:
		l.launch(spread("sum_short", widthFor(inner), outer*inner, out, x, outer*inner, length, inner))
	default:
		l.sumColumns("sum_long", outer, length, inner, out, x)
	}
}

// overRows launches a kernel that is built on Row, with up to a warp for each.
func (l *lowering) overRows(kernel string, count, length int, arguments ...any) {
	const threads, warp = 128, 32
	width := widthFor(length)
	lanes := min(1<<(bits.Len(uint(length/width))-1), warp)
	l.launch(launch{kernel, width, [3]int{ceilDiv(count*lanes, threads), 1, 1}, threads, append([]any{lanes, count, length}, arguments...)})
}

// sumColumns launches a kernel that is built on Column::sum. A block takes up
// to 64 channels, and a share of the rows that leaves each thread about two.
func (l *lowering) sumColumns(kernel string, outer, length, channels int, arguments ...any) {
	const tileChannels, maxSplits, rowsPerThread = 64, 256, 2
	width := widthFor(channels)
	lanes := min(1<<bits.Len(uint(channels/width-1)), tileChannels/width)
	tiles := ceilDiv(channels, lanes*width)
	splits := min(ceilDiv(length, rowsPerThread*sumThreads/lanes), maxSplits)
	var partials, counters tensor
	if splits > 1 {
		partials = l.scratch(outer*tiles*splits*2*lanes*width, false)
		counters = l.table(outer*tiles*4, nil)
	}
	arguments = append([]any{partials, counters, lanes, length, channels}, arguments...)
	l.launch(launch{kernel, width, [3]int{splits, tiles, outer}, sumThreads, arguments})
}

// poolArguments is what the pooling kernels end with.
func poolArguments(x, pooled *engine.Value, size int, window engine.Window) []any {
	return []any{x.Shape[1], x.Shape[2], pooled.Shape[1], pooled.Shape[2], size, window.Stride, window.Pad}
}
