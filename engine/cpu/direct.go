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
	panels        panels
	phases        []phasePair
	weights       tensor
	patch         local
	tiling        tiling
	panelGroups   int
}

// phasePair is a dense convolution whose weights, from offset on, are packed as
// [panel][window row][window column][depth][panel width].
type phasePair struct {
	row, column       phase
	offset, panelSize int
}

func (c *compiler) directConv(conv *convolution) {
	_, kernelHeight, kernelWidth, _ := conv.weight.Shape.NHWC()
	d := &direct{convolution: conv, rows: conv.axis(conv.height, kernelHeight, 1)}
	d.columns = conv.axis(conv.width, kernelWidth, c.groupOf(conv, kernelWidth))
	d.panels = c.panels(d.columns.group * conv.channels)
	length := 0
	for _, row := range d.rows.phases {
		for _, column := range d.columns.phases {
			size := len(row.taps) * len(column.taps) * conv.src.channels * d.panels.width
			d.phases = append(d.phases, phasePair{row, column, length, size})
			length += size * d.panels.count
		}
	}
	d.weights = c.packed(conv, false, length, len(d.phases)*d.panels.count, d.pack)

	d.tiling = newTiling(conv.src.images, d.rows.repeats(), d.columns.repeats(), func(height, width int) bool {
		return d.patchLength(height, width) <= patchFloats
	})
	d.tiling.refine(jobsPerThread * c.threads())
	d.patch = c.locals().take(d.patchLength(d.tiling.largest()))
	d.panelGroups = min(d.panels.count, ceilDiv(jobsPerThread*c.threads(), d.tiling.count()))
	c.parallel(d.tiling.count()*d.panelGroups, d.run)
}

// groupOf says how many results of a row share a vector. A wider group has a
// wider window, so past the kernel's width it mostly adds zeros.
func (c *compiler) groupOf(conv *convolution, kernelWidth int) int {
	group := min(c.set.Lanes/conv.channels, kernelWidth+1)
	if conv.transposed {
		group -= group % conv.Stride
	}
	return max(group, 1)
}

func (d *direct) patchLength(height, width int) int {
	return d.rows.span(height) * d.columns.span(width) * d.src.channels
}

func (d *direct) pack(w *worker, job int, packed, weights []float32) {
	pair, panel, depth := d.phases[job/d.panels.count], job%d.panels.count, d.src.channels
	dst := packed[pair.offset+panel*pair.panelSize:][:pair.panelSize]
	clear(dst)
	columns := d.panels.at(panel)
	columns.count /= d.columns.group // a group has one panel
	for _, row := range pair.row.taps {
		for _, group := range pair.column.taps {
			for i, column := range group {
				if row[0] != noTap && column != noTap {
					d.copyTap(w, strided(dst[i*d.channels:], d.panels.width), weights, row[0], column, block{0, depth}, columns)
				}
			}
			dst = dst[depth*d.panels.width:]
		}
	}
}

func (d *direct) run(w *worker, job int) {
	tile := d.tiling.at(job / d.panelGroups)
	d.src.read(w, d.patch.of(w), region{
		tile.image, tile.top*d.rows.inStep + d.rows.first, tile.left*d.columns.inStep + d.columns.first,
		d.rows.span(tile.height), d.columns.span(tile.width),
	})
	first, end := part(d.panels.count, d.panelGroups, job%d.panelGroups)
	for i := range d.phases {
		for panel := first; panel < end; panel++ {
			d.multiply(w, tile, &d.phases[i], panel)
		}
	}
}

// multiply computes one phase and panel of a tile, a few window rows at a time.
func (d *direct) multiply(w *worker, tile region, pair *phasePair, panel int) {
	depth, columns := len(pair.column.taps)*d.src.channels, d.panels.at(panel)
	p := kernel.Product{
		Depth: depth, ARow: d.columns.inStep * d.src.channels, ASegment: d.columns.span(tile.width) * d.src.channels, AStep: 1,
		BSegment: depth * d.panels.width, BStep: d.panels.width, CRow: d.columns.outStep * d.channels,
	}
	left := tile.left*d.columns.outStep + pair.column.out
	whole := min(tile.width, (d.width-left-d.columns.group+d.columns.outStep)/d.columns.outStep)
	// The image's edge may cut the last group short.
	cut := 0
	if whole < tile.width {
		cut = d.width - left - whole*d.columns.outStep
	}
	patch := d.patch.of(w)[(pair.row.in-d.rows.first)*p.ASegment+(pair.column.in-d.columns.first)*d.src.channels:]
	weights, out := d.weights.data()[pair.offset+panel*pair.panelSize:], d.out.data()
	for segment := 0; segment < len(pair.row.taps); segment += p.Segments {
		p.Segments = min(len(pair.row.taps)-segment, max(1, weightFloats/p.BSegment))
		p.B, p.Accumulate = weights[segment*p.BSegment:], segment > 0
		for row := range tile.height {
			top := (tile.top+row)*d.rows.outStep + pair.row.out
			if top >= d.height {
				break
			}
			a, c := patch[(row*d.rows.inStep+segment)*p.ASegment:], ((tile.image*d.height+top)*d.width+left)*d.channels+columns.first
			if whole > 0 {
				p.A, p.C, p.Rows, p.Columns = a, out[c:], whole, columns.count
				w.Multiply(&p)
			}
			if cut > 0 {
				p.A, p.C, p.Rows, p.Columns = a[whole*p.ARow:], out[c+whole*p.CRow:], 1, cut*d.channels
				w.Multiply(&p)
			}
		}
	}
}
