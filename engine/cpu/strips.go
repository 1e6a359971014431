package cpu

import (
	"frost/engine/cpu/kernel"
	"frost/engine/cpu/winograd"
)

// strips is a Winograd convolution along its kernel's longer side, and a direct
// one across it. A line is a row of the image, or a column if the kernel is upright.
// The transforms lose too many bits for 16-bit products, and save more than those would.
type strips struct {
	*convolution
	winograd.Strip
	upright     bool
	across      int    // the kernel's shorter side
	tiling      tiling // of lines by strips
	panels      panels
	panelGroups int
	panelLength int
	packed      tensor // [panel][position][across][depth][panel width]

	inputPlanes, productPlanes planes
	patch, inputs, products    local
}

func (conv *convolution) suitsStrips() bool {
	const shortest, longest, fewestChannels = 5, 7, 16
	side := max(conv.weights.shape[1], conv.weights.shape[2])
	return !conv.transposed && conv.Stride == 1 && side >= shortest && side <= longest &&
		min(conv.src.channels, conv.dst.channels) >= fewestChannels
}

// turned swaps a pair from (down, right) to (across, along), or back.
func (s *strips) turned(a, b int) (int, int) {
	if s.upright {
		return b, a
	}
	return a, b
}

func (c *compiler) stripConv(conv *convolution) {
	const cachedFloats = 96 << 10
	_, height, width, depth := conv.weights.shape.NHWC()
	s := &strips{convolution: conv, Strip: winograd.NewStrip(max(height, width)), upright: height > width, across: min(height, width)}
	s.panels = c.panels(conv.dst.channels)
	c.packStrips(s)

	lines, length := s.turned(conv.dst.height, conv.dst.width)
	s.tiling = newTiling(conv.src.images, lines, ceilDiv(length, s.Results), func(some, count int) bool {
		return some <= ceilDiv(lines, 2) && winograd.StripLength*(some+s.across-1)*count*depth <= cachedFloats
	})
	lines, count := s.tiling.largest()
	s.inputPlanes, s.productPlanes = newPlanes((lines+s.across-1)*count, depth, false), newPlanes(lines*count, s.panels.width, false)
	locals := c.locals()
	s.patch = locals.take((lines+s.across-1)*(count*s.Results+s.Kernel-1)*depth + kernel.Slack)
	s.inputs = locals.take(winograd.StripLength * s.inputPlanes.planeStride)
	s.products = locals.take(winograd.StripLength*s.productPlanes.planeStride + kernel.Slack)
	s.panelGroups = c.groupsFor(s.tiling.count(), s.panels.count, 16/float64(s.panels.columns))
	c.parallel(s.tiling.count()*s.panelGroups, s.run)
}

// transform sets rows of dst to combinations of the rows of src, by a matrix stored row by row.
func (w *worker) transform(matrix []float32, terms int, dst, src kernel.Strided, rows, columns int) {
	p := kernel.Product{A: matrix, Rows: rows, Segments: 1, Depth: terms, ARow: terms, AStep: 1, BStep: src.Stride, CRow: dst.Stride}
	for first := 0; first < columns; first += p.Columns {
		p.B, p.C, p.Columns = src.Data[first:], dst.Data[first:], min(w.Widest(), columns-first)
		w.Multiply(&p)
	}
}

func (c *compiler) packStrips(s *strips) {
	tapLength := s.src.channels * s.panels.width
	s.panelLength = winograd.StripLength * s.across * tapLength
	taps := c.locals().take(s.Kernel*tapLength + kernel.Slack)
	s.packed = c.packed(s.convolution, stripLayout, s.panels.count*s.panelLength, s.panels.count*s.across, func(w *worker, job int, packed []float32) {
		panel, offset := job/s.across, job%s.across
		clear(taps.of(w))
		for tap := range s.Kernel {
			row, column := s.turned(offset, tap)
			s.copyTap(w, strided(taps.of(w)[tap*tapLength:], s.panels.width), row, column, span{0, s.src.channels}, s.panels.at(panel))
		}
		dst := strided(packed[panel*s.panelLength+offset*tapLength:], s.across*tapLength)
		w.transform(s.Weight, s.Kernel, dst, strided(taps.of(w), tapLength), winograd.StripLength, tapLength)
	})
}

func (s *strips) run(w *worker, job int) {
	block := s.tiling.at(job / s.panelGroups)
	results := region{image: block.image}
	results.top, results.left = s.turned(block.top, block.left*s.Results)
	results.height, results.width = s.turned(block.height, block.width*s.Results)
	s.transformInputs(w, block, results)
	first, end := part(s.panels.count, s.panelGroups, job%s.panelGroups)
	for panel := first; panel < end; panel++ {
		s.multiply(w, block, panel)
		s.store(w, block, s.panels.at(panel))
	}
	s.dst.finishRegion(w, results, s.panels.of(first, end))
}

func (s *strips) transformInputs(w *worker, block, results region) {
	_, height, width, depth := s.weights.shape.NHWC()
	read := region{results.image, results.top - s.Pad, results.left - s.Pad, results.height + height - 1, results.width + width - 1}
	s.src.read(w, s.patch.of(w), read)
	lineStep, pixelStep := s.turned(read.width*depth, depth)
	for i := range (block.height + s.across - 1) * block.width {
		pixels := s.patch.of(w)[i/block.width*lineStep+i%block.width*s.Results*pixelStep:]
		dst := strided(s.inputs.of(w)[i*s.inputPlanes.rowStride:], s.inputPlanes.planeStride)
		w.transform(s.Input, winograd.StripLength, dst, strided(pixels, pixelStep), winograd.StripLength, depth)
	}
}

func (s *strips) multiply(w *worker, block region, panel int) {
	p := kernel.Product{
		Rows: block.area(), Columns: s.panels.at(panel).count, Segments: s.across, Depth: s.src.channels,
		ARow: s.inputPlanes.rowStride, ASegment: block.width * s.inputPlanes.rowStride, AStep: 1,
		BSegment: s.src.channels * s.panels.width, BStep: s.panels.width, CRow: s.productPlanes.rowStride,
	}
	for position := range winograd.StripLength {
		p.A, p.C = s.inputPlanes.plane(s.inputs.of(w), position), s.productPlanes.plane(s.products.of(w), position)
		p.B = s.packed.data()[panel*s.panelLength+position*s.across*p.BSegment:]
		p.Next = following(p.B, s.across*p.BSegment)
		w.Multiply(&p)
	}
}

// store transforms a panel's products into results, as far as the image reaches.
func (s *strips) store(w *worker, block region, columns span) {
	_, length := s.turned(s.dst.height, s.dst.width)
	_, pixelStep := s.turned(s.dst.width*s.dst.channels, s.dst.channels)
	for i := range block.area() {
		start := (block.left + i%block.width) * s.Results
		row, column := s.turned(block.top+i/block.width, start)
		products := strided(s.products.of(w)[i*s.productPlanes.rowStride:], s.productPlanes.planeStride)
		dst := strided(s.dst.from(block.image, row, column)[columns.first:], pixelStep)
		w.transform(s.Output, winograd.StripLength, dst, products, min(s.Results, length-start), columns.count)
	}
}
