package cpu

import "frost/engine/cpu/kernel"

// matrix is a convolution as one matrix product whose rows are all the batch's
// pixels. It suits linear layers, and wide layers on small maps, whose weights
// come from main memory and must each be used many times on arrival.
type matrix struct {
	*convolution
	int16       bool
	budget      budget
	slabs       []slab
	panels      panels
	panelGroups int
	rowBlocks   int
	panelLength int
	// streamed says that no packed copy is kept: each job lays out what it needs.
	streamed bool
	packed   tensor // [panel][slab][panelRows][panel width]

	inputs, units, unpacked local
}

// slab is a part of the product's depth: some channels at one kernel position.
type slab struct {
	row, column int
	src         *source
	offset      int // in a packed panel
}

func (conv *convolution) suitsMatrix() bool {
	const fewestChannels, wide, narrowMap = 16, 256, 16
	linear := conv.weights.shape.Tokens() == 1 && min(conv.src.channels, conv.dst.channels) >= fewestChannels
	isWide := conv.src.channels >= wide && conv.dst.channels >= widestPanel
	if conv.Stride > 1 {
		return isWide && !conv.transposed && conv.dst.width <= narrowMap
	}
	return linear || isWide
}

func (c *compiler) matrixConv(conv *convolution) {
	const mostRows, largestKeptTwice = 192, 1 << 18
	m := &matrix{convolution: conv, panels: c.panels(conv.dst.channels), int16: c.int16 && conv.src.channels%kernel.QuantizeStep == 0}
	depth := m.cutSlabs()
	m.budget = budgetFor(depth)
	// Training reads frozen weights both ways, and two float32 copies of a large model would not fit.
	m.streamed = c.trains.Load() && !m.int16 && conv.weights.shape.Len() > largestKeptTwice
	if m.streamed {
		c.resident(conv)
	} else {
		c.packMatrix(m, depth)
	}
	m.rowBlocks = ceilDiv(m.rows(), mostRows)
	m.panelGroups = c.groupsFor(m.rowBlocks, m.panels.count, 12/float64(m.panels.columns))
	rows, locals := ceilDiv(m.rows(), m.rowBlocks), c.locals()
	m.inputs, m.units, m.unpacked = locals.take(rows*depth), locals.take(rows), locals.take(depth*m.panels.width)
	c.parallel(m.rowBlocks*m.panelGroups, m.run)
}

func (m *matrix) rows() int { return m.src.images * m.dst.height * m.dst.width }

// cutSlabs returns the depth of the deepest slab.
func (m *matrix) cutSlabs() int {
	const deepest = 512
	chunks, kernelWidth := newPanels(deepest, kernel.QuantizeStep, m.src.channels), m.weights.shape[2]
	for tap := range m.weights.shape.Tokens() {
		for chunk := range chunks.count {
			channels := chunks.at(chunk)
			m.slabs = append(m.slabs, slab{tap / kernelWidth, tap % kernelWidth, m.src.narrowed(channels), m.panelLength})
			m.panelLength += panelRows(channels.count, m.int16) * m.panels.width
		}
	}
	return chunks.at(0).count
}

func (c *compiler) packMatrix(m *matrix, depth int) {
	locals, width := c.locals(), m.panels.width
	unrounded, rounder := locals.take(depth*width), locals.rounder(width)
	m.packed = c.packed(m.convolution, matrixLayout, m.panels.count*m.panelLength, m.panels.count*len(m.slabs), func(w *worker, job int, packed []float32) {
		panel, s := job/len(m.slabs), &m.slabs[job%len(m.slabs)]
		packed = packed[panel*m.panelLength+s.offset:]
		if !m.int16 {
			m.copySlab(w, packed, s, panel)
			return
		}
		m.copySlab(w, unrounded.of(w), s, panel)
		rounder.round(w, strided(packed, width), unrounded.of(w), s.src.channels, width, m.budget.bySum)
	})
}

func (m *matrix) copySlab(w *worker, dst []float32, s *slab, panel int) {
	columns := m.panels.at(panel)
	if columns.count < m.panels.width {
		clear(dst[:s.src.channels*m.panels.width])
	}
	m.copyTap(w, strided(dst, m.panels.width), s.row, s.column, span{s.src.firstChannel, s.src.channels}, columns)
}

func (m *matrix) run(w *worker, job int) {
	first, end := part(m.rows(), m.rowBlocks, job/m.panelGroups)
	firstPanel, endPanel := part(m.panels.count, m.panelGroups, job%m.panelGroups)
	for i := range m.slabs {
		s := &m.slabs[i]
		p := m.readSlab(w, s, first, end)
		p.Accumulate = i > 0
		for panel := firstPanel; panel < endPanel; panel++ {
			m.pointAtWeights(w, &p, i, panel, span{firstPanel, endPanel - firstPanel})
			columns := m.panels.at(panel)
			p.C, p.Columns = m.dst.data()[first*m.dst.channels+columns.first:], columns.count
			w.Multiply(&p)
			if i == len(m.slabs)-1 {
				m.dst.finish(w, span{first, end - first}, columns)
			}
		}
	}
}

// pointAtWeights sets B to a slab of a panel, and Next to the job's one after it.
func (m *matrix) pointAtWeights(w *worker, p *kernel.Product, index, panel int, panels span) {
	if m.streamed {
		p.B = m.unpacked.of(w)
		m.copySlab(w, p.B, &m.slabs[index], panel)
		return
	}
	packed := m.packed.data()
	p.B = packed[panel*m.panelLength+m.slabs[index].offset:]
	if m.int16 {
		p.Units = p.B[p.Depth*p.BStep:]
	}
	if panel++; panel == panels.first+panels.count {
		panel, index = panels.first, (index+1)%len(m.slabs)
	}
	next := &m.slabs[index]
	p.Next = packed[panel*m.panelLength+next.offset:][:panelRows(next.src.channels, m.int16)*m.panels.width]
}

// readSlab returns a product whose A is what some results read in a slab. Each
// row has its own 16-bit scale, since a transformer's tokens differ widely in size.
func (m *matrix) readSlab(w *worker, s *slab, first, end int) kernel.Product {
	inputs, depth := m.inputs.of(w), s.src.channels
	down, across := s.row-m.Pad, s.column-m.Pad
	if m.transposed {
		down, across = -down, -across
	}
	for pixel, count := first, 1; pixel < end; pixel += count {
		line, column := pixel/m.dst.width, pixel%m.dst.width
		if m.Stride == 1 {
			count = min(end-pixel, m.dst.width-column)
		}
		s.src.read(w, inputs[(pixel-first)*depth:], region{line / m.dst.height, line%m.dst.height*m.Stride + down, column*m.Stride + across, 1, count})
	}
	p := kernel.Product{A: inputs, Rows: end - first, Segments: 1, Depth: depth, ARow: depth, AStep: 1, BStep: m.panels.width, CRow: m.dst.channels}
	if m.int16 {
		units := m.units.of(w)
		for row := range p.Rows {
			units[row] = w.Quantize(inputs[row*depth/2:], inputs[row*depth:][:depth], m.budget.byPeak.peak, 0)
		}
		p.Depth, p.ARow, p.RowUnits = depth/2, depth/2, strided(units, 1)
	}
	return p
}
