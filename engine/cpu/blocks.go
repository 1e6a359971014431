package cpu

import (
	"slices"

	"frost/engine"
	"frost/engine/cpu/winograd"
)

// blocking restates a convolution from x to y as one that suits Winograd, by
// taking each square block of pixels as one pixel with all their channels.
type blocking struct {
	x, y   blockGrid
	weight engine.Shape // of the original
	stride int
	// repeat is how often the original's input has each pixel of x, along each axis.
	repeat int
	// window is that of the convolution over blocks.
	window engine.Window
}

// blockGrid cuts an image into blocks, after putting pad zeros above it and to its left.
type blockGrid struct{ side, pad int }

func (g blockGrid) extent(pixels int) int { return ceilDiv(pixels+g.pad, g.side) }

// channels is the length of a block, padded with zeros to whole vectors.
func (g blockGrid) channels(each int) int {
	if g.side == 1 {
		return each
	}
	return roundUp(g.side*g.side*each, lineFloats)
}

// blockingFor returns the blocks for v, a convolution or one of its gradients, or nil
// if it gains by none. If doubled, x is padded and has each pixel twice from the second on.
func blockingFor(v *engine.Value, doubled bool) *blocking {
	const fewestPixels, mostWeights = 24 * 24, 1 << 20
	window, weight, y := convolutionOf(v)
	_, transposed := v.Op.(engine.ConvTranspose)
	b := &blocking{x: blockGrid{side: 1}, y: blockGrid{side: 1}, weight: weight, stride: window.Stride, repeat: 1}
	narrow, wide := min(weight[0], weight[3]), max(weight[0], weight[3])
	switch side := weight[1]; {
	case side != weight[2] || wide < 8:
		return nil
	case side == 7 && b.stride == 1 && narrow <= 3 && isConvolution(v): // 3×3, with whole vectors
		b.x.side, b.y.side = 3, 3
	case side == 4 && b.stride == 2 && (transposed || weight[3] >= lineFloats): // 2×2
		b.x.side = 2
	case side == 3 && b.stride == 1 && doubled: // 2×2, for four results at once
		b.y, b.repeat, window.Pad = blockGrid{2, 1}, 2, 0
	default:
		return nil
	}
	b.x.pad, b.window = window.Pad%b.x.side, engine.Window{Stride: 1, Pad: window.Pad / b.x.side}
	shape := b.shape()
	if min(shape[0], shape[3]) < lineFloats || shape.Len() >= mostWeights || y[0]*b.y.extent(y[1])*b.y.extent(y[2]) < fewestPixels {
		return nil
	}
	return b
}

// halves reports whether there are blocks, and they take a doubled input at half its size.
func (b *blocking) halves() bool { return b != nil && b.repeat > 1 }

// reach is the pixel of x, from the corner of its block, that a tap reads for a result of the block.
func (b *blocking) reach(result, tap int) int { return (result*b.stride + tap) / b.repeat }

// shape is that of the weights over blocks.
func (b *blocking) shape() engine.Shape {
	side := b.reach(b.y.side-1, b.weight[1]-1)/b.x.side + 1
	return engine.Shape{b.y.channels(b.weight[0]), side, side, b.x.channels(b.weight[3])}
}

func (b *blocking) scheme() winograd.Scheme { return winograd.Schemes[b.shape()[1]] }

// blockTap links a position of the original kernel to one of its places in the
// weights over blocks. Each offset leads to a matrix of outputs by inputs.
type blockTap struct{ original, spread int }

func (b *blocking) taps() (taps []blockTap) {
	outs, side, _, ins := b.weight.NHWC()
	_, blocks, _, depth := b.shape().NHWC()
	for result := range b.y.side * b.y.side {
		for tap := range side * side {
			row, column := b.reach(result/b.y.side, tap/side), b.reach(result%b.y.side, tap%side)
			block := (result*outs*blocks+row/b.x.side)*blocks + column/b.x.side
			taps = append(taps, blockTap{tap * ins, block*depth + (row%b.x.side*b.x.side+column%b.x.side)*ins})
		}
	}
	return taps
}

// blockConv computes conv, whose x is already halved if it was doubled.
func (c *compiler) blockConv(conv *convolution, b *blocking) {
	shape, taps, original := b.shape(), b.taps(), conv.weights
	// Both directions share this copy.
	spread := c.packed(&convolution{weights: original}, blockLayout, shape.Len(), 1, func(w *worker, _ int, dst []float32) {
		clear(dst[:shape.Len()])
		for _, tap := range taps {
			w.Scale(strided(dst[tap.spread:], shape[1:].Len()), strided(original.data()[tap.original:], b.weight[1:].Len()), b.weight[0], b.weight[3], 1, true)
		}
	})
	from, to := b.x, b.y
	if conv.transposed {
		from, to = to, from
	}
	c.winogradConv(&convolution{
		Window: b.window, transposed: conv.transposed, src: conv.src.blocked(from), dst: conv.dst.blocked(to),
		weights: weights{spread, shape, original.variable, true},
	}, b.scheme())
}

func (c *compiler) blockWeightGrad(grad weightGrad, b *blocking) {
	shape, taps := b.shape(), b.taps()
	spread := c.scratch(shape.Len())
	c.winogradWeightGrad(weightGrad{b.window, grad.x.blocked(b.x), grad.dy.blocked(b.y), spread, shape}, b.scheme())
	c.parallel(1, func(w *worker, _ int) {
		clear(grad.out.data())
		for _, tap := range taps {
			w.Scale(strided(grad.out.data()[tap.original:], b.weight[1:].Len()), strided(spread.data()[tap.spread:], shape[1:].Len()), b.weight[0], b.weight[3], 1, true)
		}
	})
}

// halved returns the taps that pick one of each two positions of a gather, if with
// pad zeros around it the second and third are the same, the fourth and fifth, and so on.
func halved(op engine.Resample, pad int) (engine.Resample, bool) {
	doubled := gathers(op)
	halve := func(taps engine.Taps) (half engine.Taps) {
		taps = slices.Concat(make(engine.Taps, pad), taps, make(engine.Taps, pad))
		half = append(half, taps[0])
		for i := 1; i < len(taps); i += 2 {
			half = append(half, taps[i])
			doubled = doubled && (i+1 == len(taps) || slices.Equal(taps[i], taps[i+1]))
		}
		return half
	}
	half := engine.Resample{Rows: halve(op.Rows), Columns: halve(op.Columns)}
	return half, doubled
}
