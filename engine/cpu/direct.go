package cpu

import "frost/engine/cpu/kernel"

// patchFloats is the most of a source that a job copies at once, and
// weightFloats the most weights that it reuses at once. Both stay in L2.
const (
	patchFloats  = 64 << 10
	weightFloats = 64 << 10
)

// direct convolves a patch at a time. With channels last, a window's row is
// contiguous, so the patch is a product's A as it stands.
type direct struct {
	*convolution
	rows, columns axis
	int16         bool
	budget        budget
	panels        panels
	phases        []phasePair
	packed        tensor
	patch         local
	tiling        tiling
	panelGroups   int
}

// phasePair is a dense convolution whose weights, from offset on, are packed as
// [panel][window row][window column][depth][panel width].
type phasePair struct {
	row, column         phase
	offset, panelLength int
}

func (p phasePair) taps() int { return len(p.row.taps) * len(p.column.taps) }

func (c *compiler) directConv(conv *convolution) {
	const plentyOfTiles = 16
	_, kernelHeight, kernelWidth, _ := conv.weights.shape.NHWC()
	d := &direct{convolution: conv, rows: conv.axis(conv.dst.height, kernelHeight, 1)}
	d.columns = conv.axis(conv.dst.width, kernelWidth, c.groupOf(conv, kernelWidth))
	d.panels = c.panels(d.columns.group * conv.dst.channels)
	d.int16 = c.int16 && d.suitsPairs()
	c.packDirect(d)

	// The tiling depends on shape alone, as a patch shares its 16-bit scale.
	d.tiling = newTiling(conv.src.images, d.rows.repeats(), d.columns.repeats(), func(height, width int) bool {
		return d.patchLength(height, width) <= patchFloats
	})
	d.tiling.refine(plentyOfTiles)
	d.patch = c.locals().take(quantizeRoom(d.patchLength(d.tiling.largest())))
	d.panelGroups = c.groupsFor(d.tiling.count(), d.panels.count, 8/float64(d.panels.columns))
	c.products(d.tiling.count()*d.panelGroups, d.run)
}

// suitsPairs reports whether each window's rows are whole pairs, and enough to repay them.
func (d *direct) suitsPairs() bool {
	const fewest = 8
	odd, shortest := d.columns.inStep, d.columns.span(1)
	for _, p := range d.columns.phases {
		odd, shortest = odd|(p.in-d.columns.first)|len(p.taps), min(shortest, len(p.taps))
	}
	return odd*d.src.channels%2 == 0 && shortest*d.src.channels >= fewest
}

// slots is the room that some pixels of the patch take.
func (d *direct) slots(pixels int) int {
	if d.int16 {
		return pixels * d.src.channels / 2
	}
	return pixels * d.src.channels
}

// groupOf says how many results of a row share a vector. A wider group has a
// wider window, so past the kernel's width it mostly adds zeros.
func (c *compiler) groupOf(conv *convolution, kernelWidth int) int {
	group := 1
	for conv.dst.channels < c.set.Lanes && 2*group*conv.dst.channels <= lineFloats && group < kernelWidth {
		group *= 2
	}
	if conv.transposed && group%conv.Stride != 0 {
		return 1
	}
	return group
}

func (d *direct) patchLength(height, width int) int {
	return d.rows.span(height) * d.columns.span(width) * d.src.channels
}

func (c *compiler) packDirect(d *direct) {
	length, mostTerms, width := 0, 0, d.panels.width
	for _, row := range d.rows.phases {
		for _, column := range d.columns.phases {
			pair := phasePair{row: row, column: column, offset: length}
			pair.panelLength = panelRows(pair.taps()*d.src.channels, d.int16) * width
			d.phases = append(d.phases, pair)
			length, mostTerms = length+pair.panelLength*d.panels.count, max(mostTerms, pair.taps()*d.src.channels)
		}
	}
	d.budget = budgetFor(mostTerms)
	locals := c.locals()
	unrounded, rounder := locals.take(mostTerms*width), locals.rounder(width)
	d.packed = c.packed(d.convolution, directLayout, length, len(d.phases)*d.panels.count, func(w *worker, job int, packed []float32) {
		pair, panel := &d.phases[job/d.panels.count], job%d.panels.count
		packed = packed[pair.offset+panel*pair.panelLength:]
		if !d.int16 {
			d.copyPanel(w, packed, pair, panel)
			return
		}
		d.copyPanel(w, unrounded.of(w), pair, panel)
		rounder.round(w, strided(packed, width), unrounded.of(w), pair.taps()*d.src.channels, width, d.budget.bySum)
	})
}

func (d *direct) copyPanel(w *worker, dst []float32, pair *phasePair, panel int) {
	tapLength, columns := d.src.channels*d.panels.width, d.panels.at(panel)
	clear(dst[:pair.taps()*tapLength])
	columns.count /= d.columns.group // a group has one panel
	for _, row := range pair.row.taps {
		for _, group := range pair.column.taps {
			for i, column := range group {
				if row[0] != noTap && column != noTap {
					d.copyTap(w, strided(dst[i*d.dst.channels:], d.panels.width), row[0], column, span{0, d.src.channels}, columns)
				}
			}
			dst = dst[tapLength:]
		}
	}
}

func (d *direct) run(w *worker, job int) {
	tile, patch := d.tiling.at(job/d.panelGroups), d.patch.of(w)
	d.src.read(w, patch, region{
		tile.image, tile.top*d.rows.inStep + d.rows.first, tile.left*d.columns.inStep + d.columns.first,
		d.rows.span(tile.height), d.columns.span(tile.width),
	})
	p := kernel.Product{
		A: patch, ARow: d.slots(d.columns.inStep), ASegment: d.slots(d.columns.span(tile.width)), AStep: 1,
		BStep: d.panels.width, CRow: d.columns.outStep * d.dst.channels,
	}
	if d.int16 {
		w.quantize(&p, patch, patch, d.patchLength(tile.height, tile.width), 0, d.budget)
	}
	first, end := part(d.panels.count, d.panelGroups, job%d.panelGroups)
	for i := range d.phases {
		for panel := first; panel < end; panel++ {
			d.multiply(w, p, tile, &d.phases[i], panel)
		}
	}
	down, across, channels := d.rows.outStep, d.columns.outStep, d.panels.of(first, end)
	channels.count /= d.columns.group
	d.dst.finishRegion(w, region{tile.image, tile.top * down, tile.left * across, tile.height * down, tile.width * across}, channels)
}

// multiply computes one phase and panel of a tile, a few window rows at a time.
func (d *direct) multiply(w *worker, p kernel.Product, tile region, pair *phasePair, panel int) {
	patch := p.A[(pair.row.in-d.rows.first)*p.ASegment+d.slots(pair.column.in-d.columns.first):]
	weights, segments := d.packed.data()[pair.offset+panel*pair.panelLength:], len(pair.row.taps)
	p.Depth = d.slots(len(pair.column.taps))
	p.BSegment = p.Depth * p.BStep
	if d.int16 {
		p.Units = weights[segments*p.BSegment:]
	}
	for segment := 0; segment < segments; segment += p.Segments {
		p.Segments = min(segments-segment, max(1, weightFloats/p.BSegment))
		p.B, p.Accumulate = weights[segment*p.BSegment:], segment > 0
		for row := range tile.height {
			if top := (tile.top+row)*d.rows.outStep + pair.row.out; top < d.dst.height {
				p.A = patch[(row*d.rows.inStep+segment)*p.ASegment:]
				d.multiplyRow(w, &p, region{tile.image, top, tile.left*d.columns.outStep + pair.column.out, 1, tile.width}, d.panels.at(panel))
			}
		}
	}
}

// multiplyRow computes a row's groups, of which the image's edge may cut the
// last one short.
func (d *direct) multiplyRow(w *worker, p *kernel.Product, row region, columns span) {
	room, step := d.dst.width-row.left, d.columns.outStep
	whole := min(row.width, (room-d.columns.group+step)/step)
	if whole > 0 {
		p.C, p.Rows, p.Columns = d.dst.from(row.image, row.top, row.left)[columns.first:], whole, columns.count
		p.Next = w.wishes.during(p, nil)
		w.Multiply(p)
	}
	if cut := room - whole*step; whole < row.width && cut > 0 {
		p.A, p.C, p.Rows, p.Columns = p.A[whole*p.ARow:], d.dst.from(row.image, row.top, row.left+whole*step), 1, cut*d.dst.channels
		w.Multiply(p)
	}
}
