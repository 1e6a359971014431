package cpu

import (
	"frost/engine/cpu/kernel"
	"frost/engine/cpu/winograd"
)

// packRows is how much of the depth one job transforms the weights for.
const packRows = 32

// tiled is a Winograd convolution. A job transforms a block of tiles, multiplies
// them at each position and transforms them back, all in its own scratch.
type tiled struct {
	*convolution
	scheme winograd.Scheme
	pad    int
	grid   tileGrid
	blocks int
	panels panels
	// weights are [position][panel][depth][panel width].
	weights                 tensor
	weightPlane             int
	inputs, products        planes
	taps, patch, in, result local
}

func (c *compiler) winogradConv(conv *convolution, scheme winograd.Scheme) {
	depth, widest := conv.src.channels, max(conv.src.channels, conv.channels)
	t := &tiled{convolution: conv, scheme: scheme, pad: conv.Pad, panels: c.panels(conv.channels)}
	if conv.transposed {
		t.pad = scheme.Kernel - 1 - conv.Pad
	}
	t.weightPlane = newPlanes(1, t.panels.count*depth*t.panels.width).planeStride
	t.taps = c.locals().take(scheme.Kernel * scheme.Kernel * packRows * t.panels.width)
	t.weights = c.packed(conv, true, positions*t.weightPlane, t.panels.count*ceilDiv(depth, packRows), t.pack)

	t.grid = newTileGrid(conv.src.images, conv.height, conv.width, widest, scheme)
	t.blocks = c.tileBlocks(t.grid.count(), depth, conv.channels)
	tiles := ceilDiv(t.grid.count(), t.blocks)
	t.inputs, t.products = newPlanes(tiles, depth), newPlanes(tiles, conv.channels)
	locals := c.locals()
	t.patch, t.in, t.result = locals.take(t.grid.patchLength(widest)), locals.take(t.inputs.length()), locals.take(t.products.length())
	c.parallel(t.blocks, t.run)
}

// tileBlocks says how many jobs to make. While the weights fit L2, a block
// should fit beside them. Larger weights come from further away, and need more
// tiles to repay the trip.
func (c *compiler) tileBlocks(tiles, depth, columns int) int {
	const cachedWeights, cachedTiles, fewest, many = 160 << 10, 96 << 10, 12, 72
	perBlock := many
	if positions*depth*columns <= cachedWeights {
		perBlock = max(fewest, cachedTiles/(positions*(depth+columns)))
	}
	return max(1, min(roundUp(ceilDiv(tiles, perBlock), c.threads()), tiles/(fewest/2)))
}

func (t *tiled) pack(w *worker, job int, packed, weights []float32) {
	side, width, blocks := t.scheme.Kernel, t.panels.width, ceilDiv(t.src.channels, packRows)
	panel, first := job/blocks, job%blocks*packRows
	depth, columns := block{first, min(packRows, t.src.channels-first)}, t.panels.at(panel)
	taps, tapLength := t.taps.of(w), packRows*width
	if columns.count < width {
		clear(taps)
	}
	for tap := range side * side {
		from := tap
		if t.transposed {
			from = side*side - 1 - tap
		}
		t.copyTap(w, strided(taps[tap*tapLength:], width), weights, from/side, from%side, depth, columns)
	}
	w.Transform(t.scheme.Weight, planes{width, t.weightPlane}.tiles(packed, panel*t.src.channels+first),
		kernel.Tiles{Data: taps, Row: side * tapLength, Column: tapLength}, 1, depth.count*width)
}

func (t *tiled) run(w *worker, job int) {
	first, end := part(t.grid.count(), t.blocks, job)
	for run := range t.grid.runs(first, end) {
		t.grid.transformRun(w, winograd.Input, t.inputs.tiles(t.in.of(w), run.first-first), t.src, t.patch.of(w), run, t.pad)
	}
	t.multiply(w, end-first)
	for run := range t.grid.runs(first, end) {
		t.store(w, run, t.products.tiles(t.result.of(w), run.first-first))
	}
}

func (t *tiled) multiply(w *worker, tiles int) {
	panelLength := t.src.channels * t.panels.width
	p := kernel.Product{
		Rows: tiles, Segments: 1, Depth: t.src.channels,
		ARow: t.inputs.rowStride, AStep: 1, BStep: t.panels.width, CRow: t.products.rowStride,
	}
	for position := range positions {
		p.A = t.inputs.plane(t.in.of(w), position)
		for panel := range t.panels.count {
			columns := t.panels.at(panel)
			p.B = t.weights.data()[position*t.weightPlane+panel*panelLength:]
			p.C, p.Columns = t.products.plane(t.result.of(w), position)[columns.first:], columns.count
			p.Next = p.B[panelLength:min(len(p.B), 2*panelLength)]
			w.Multiply(&p)
		}
	}
}

// store transforms a run's products into results. Tiles that the image's edge
// cuts go through the patch.
func (t *tiled) store(w *worker, run tileRun, products kernel.Tiles) {
	side, channels := t.grid.side, t.channels
	out := t.out.data()[((run.image*t.height+run.top)*t.width+run.left)*channels:]
	height, whole := min(side, t.height-run.top), min(run.count, (t.width-run.left)/side)
	if height < side {
		whole = 0
	}
	if whole > 0 {
		w.Transform(t.scheme.Output, t.grid.pixels(out, t.width, channels), products, whole, channels)
	}
	if cut := run.count - whole; cut > 0 {
		patch := t.grid.pixels(t.patch.of(w), cut*side, channels)
		products.Data = products.Data[whole*products.Step:]
		w.Transform(t.scheme.Output, patch, products, cut, channels)
		length := min(cut*side, t.width-run.left-whole*side) * channels
		for row := range height {
			copy(out[(row*t.width+whole*side)*channels:][:length], patch.Data[row*patch.Row:])
		}
	}
}
