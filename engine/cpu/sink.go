package cpu

import (
	"frost/engine"
	"frost/engine/cpu/kernel"
)

// sink is where a convolution's results go, and what is then done to them.
type sink struct {
	tensor
	height, width, channels int
	// stored, if set, is the image whose blocks this sink's pixels are.
	stored *sink
	grid   blockGrid

	bias  *channelTable
	slope kernel.Constants // of a leaky ReLU that is applied with the bias
	then  *function
}

func sinkOf(t tensor, shape engine.Shape) sink {
	return sink{tensor: t, height: shape[1], width: shape[2], channels: shape[3]}
}

// sink puts conv's results in v, which is conv itself or a function of it.
func (c *compiler) sink(v, conv *engine.Value) sink {
	s := sinkOf(c.tensor(v), v.Shape)
	if len(conv.Inputs) == 3 {
		bias := c.tensor(conv.Inputs[2])
		s.bias = new(c.channelTable(batch{1, 1, s.channels}, 1, func(t channelTable, _ int) { copy(t.row(0, 0), bias.data()) }))
	}
	if v != conv {
		s.then = c.function(v)
	}
	if s.slope[0] = 1; s.bias != nil && s.then != nil && s.then.fn == kernel.Leaky {
		s.slope, s.then = s.then.constants, nil
	}
	return s
}

func (s *sink) pixel(image, row, column int) int { return (image*s.height+row)*s.width + column }

func (s *sink) from(image, row, column int) []float32 {
	return s.data()[s.pixel(image, row, column)*s.channels:]
}

// write stores some channels of a region, held without gaps in src, less what is
// outside the image. Blocks are written with all their channels.
func (s *sink) write(w *worker, src []float32, r region, channels span) {
	if s.stored != nil {
		s.writeBlocks(w, src, r)
		return
	}
	for row := range min(r.height, s.height-r.top) {
		w.Copy(strided(s.from(r.image, r.top+row, r.left)[channels.first:], s.channels),
			strided(src[row*r.width*channels.count:], channels.count), min(r.width, s.width-r.left), channels.count)
	}
}

// add adds to some channels of a region. Those are all that src has, in rows of that many pixels.
func (s *sink) add(w *worker, src []float32, width int, r region, channels span) {
	dst, pixels := s.from(r.image, r.top, r.left)[channels.first:], 1
	if channels.count == s.channels {
		pixels = r.width
	}
	for left := 0; left < r.width; left += pixels {
		w.Map(kernel.Accumulate, kernel.Constants{1}, r.height, pixels*channels.count,
			strided(dst[left*s.channels:], s.width*s.channels), strided(src[left*channels.count:], width*channels.count))
	}
}

// finishRegion finishes what of a region is inside the image.
func (s *sink) finishRegion(w *worker, r region, channels span) {
	if s.stored != nil {
		s.stored.finishRegion(w, s.grid.pixels(r), span{0, s.stored.channels})
	}
	r = r.within(s.height, s.width)
	for row := r.top; row < r.top+r.height && (s.bias != nil || s.then != nil); row++ {
		s.finish(w, span{s.pixel(r.image, row, r.left), r.width}, channels)
	}
}

// finish adds the bias to some stored results, and applies the function.
func (s *sink) finish(w *worker, pixels, channels span) {
	first, length := pixels.first*s.channels, pixels.count*s.channels
	// An element must meet the same kernel however the threads cut the channels.
	whole := channels.count == s.channels && (s.channels%lineFloats == 0 || s.channels < lineFloats)
	switch {
	case s.bias == nil:
	case whole:
		w.mapPixels(kernel.Bias, s.slope, length, s.bias.period, strided(s.data()[first:], s.bias.period), s.bias.operand(0, 0))
	default:
		w.Map(kernel.Bias, s.slope, pixels.count, channels.count,
			strided(s.data()[first+channels.first:], s.channels), flat(s.bias.row(0, 0)[channels.first:]))
	}
	switch {
	case s.then == nil:
	case whole:
		s.then.applyFlat(w, first, length)
	default:
		s.then.apply(w, pixels, channels)
	}
}
