package cpu

import (
	"frost/engine/cpu/kernel"
	"frost/engine/cpu/winograd"
)

// tiled is a Winograd convolution. A job transforms a batch of tiles, multiplies
// them at each position and transforms them back, all in its own scratch: data
// that passes between cores can be as slow as main memory.
type tiled struct {
	*convolution
	scheme       winograd.Scheme
	input        tileReader
	int16        bool
	budget       budget
	grid         tileGrid
	batches      int
	panels       panels
	panelGroups  int
	packed       tensor // [position][panel][panelRows][panel width]
	panelLength  int
	packedStride int

	inputPlanes, productPlanes     planes
	patch, inputs, pairs, products local
}

func (c *compiler) winogradConv(conv *convolution, scheme winograd.Scheme) {
	t := c.newTiled(conv, scheme, winograd.Input, conv.dst.height, conv.dst.width)
	if t.input.pad = conv.Pad; conv.transposed {
		t.input.pad = scheme.Kernel - 1 - conv.Pad
	}
	t.batches = t.countBatches()
	c.prepare(t, ceilDiv(t.grid.count(), t.batches), t.batches)
	c.products(t.batches*t.panelGroups, t.run)
}

// newTiled takes the size that the tiles must cover.
func (c *compiler) newTiled(conv *convolution, scheme winograd.Scheme, input winograd.Transform, height, width int) *tiled {
	depth, columns := conv.src.channels, conv.dst.channels
	t := &tiled{convolution: conv, scheme: scheme, panels: c.panels(columns), budget: budgetFor(depth)}
	t.int16 = c.int16 && depth%2 == 0 && min(depth, columns) >= fewestRounded
	t.panelLength = panelRows(depth, t.int16) * t.panels.width
	t.packedStride = oddLines(t.panels.count * t.panelLength)
	t.grid = newTileGrid(conv.src.images, height, width, max(depth, columns), scheme)
	t.input = tileReader{grid: &t.grid, src: conv.src, transform: input}
	return t
}

// prepare packs the weights, and makes room for some jobs at a time with batches of that many tiles.
func (c *compiler) prepare(t *tiled, tiles, jobs int) {
	c.packTiled(t)
	depth, columns := t.src.channels, t.dst.channels
	t.panelGroups = c.groupsFor(jobs, t.mostGroups(c.set.Lanes), 32/float64(columns))
	t.inputPlanes, t.productPlanes = newPlanes(tiles, depth, t.int16), newPlanes(tiles, columns, false)
	stride := max(t.inputPlanes.planeStride, t.productPlanes.planeStride)
	t.inputPlanes.planeStride, t.productPlanes.planeStride = stride, stride
	locals := c.locals()
	t.patch, t.pairs = locals.take(t.grid.patchLength(max(t.src.room(), columns))), locals.take(quantizeRoom(tiles*depth)/2)
	// Products replace inputs that have just been used, and so are in the cache: those
	// of their own position once it is rounded, and else those of the one before.
	t.products = locals.take(t.productPlanes.length() + stride)
	if t.inputs = t.products; !t.int16 {
		t.inputs = local{t.products.offset + stride, t.inputPlanes.length()}
	}
}

// mostGroups is how many jobs may share a batch's columns.
func (t *tiled) mostGroups(lanes int) int {
	switch {
	case t.dst.stored != nil:
		return 1
	case t.panels.last() < lanes:
		// Alone, that panel would go to the Go twin, which rounds differently.
		return t.panels.count / 2
	default:
		return t.panels.count
	}
}

// countBatches depends on shape alone, as a batch shares its 16-bit scales.
// While the weights fit L2, a batch should fit beside them. Larger weights come
// from further away, and need more tiles to repay the trip.
func (t *tiled) countBatches() int {
	const cachedWeights, cachedTiles, fewest, many = 160 << 10, 160 << 10, 8, 40
	perBatch := many
	if positions*t.packedStride <= cachedWeights {
		perBatch = max(fewest, cachedTiles/(positions*(t.src.channels+t.dst.channels)))
	}
	batches := roundUp(ceilDiv(t.grid.count(), perBatch), 2)
	if batches > 4 {
		batches = roundUp(batches, 4) // so that they divide evenly among most numbers of cores
	}
	return max(1, min(batches, t.grid.count()/fewest))
}

func (t *tiled) run(w *worker, job int) {
	first, end := part(t.grid.count(), t.batches, job/t.panelGroups)
	t.wish(&w.wishes, job)
	columns := t.multiplyTiles(w, first, end, job%t.panelGroups)
	for run := range t.grid.runs(first, end) {
		t.store(w, run, t.productPlanes.tiles(t.products.of(w), run.first-first), columns)
	}
}

// multiplyTiles leaves a batch's products in the scratch, for a group of panels whose columns it returns.
func (t *tiled) multiplyTiles(w *worker, first, end, group int) span {
	firstPanel, endPanel := part(t.panels.count, t.panelGroups, group)
	t.input.transformAll(w, t.patch.of(w), t.inputs.of(w), t.inputPlanes, first, end)
	for position := range positions {
		t.multiply(w, position, end-first, firstPanel, endPanel)
	}
	return t.panels.of(firstPanel, endPanel)
}

// wish asks for the job's results, and the inputs of the job that its worker likely takes next.
func (t *tiled) wish(q *wishes, job int) {
	if t.panelGroups > 1 || t.dst.stored != nil || t.dst.length < uncachedFloats {
		return
	}
	q.reset()
	side := t.grid.side
	for run := range t.grid.runs(part(t.grid.count(), t.batches, job)) {
		t.dst.wish(q, region{run.image, run.top, run.left, side, run.count * side})
	}
	for run := range t.grid.runs(part(t.grid.count(), t.batches, min(job+1, t.batches-1))) {
		t.src.wish(q, t.input.region(tileBand{run, 1}))
	}
}

func (t *tiled) multiply(w *worker, position, tiles, firstPanel, endPanel int) {
	p := kernel.Product{
		A: t.inputPlanes.plane(t.inputs.of(w), position), Rows: tiles, Segments: 1, Depth: t.src.channels,
		ARow: t.inputPlanes.rowStride, AStep: 1, BStep: t.panels.width, CRow: t.productPlanes.rowStride,
	}
	if t.int16 {
		// A photo's fine detail is faint, so a scale for all positions would lose over two bits.
		w.quantize(&p, t.pairs.of(w), p.A, tiles*p.Depth, t.inputPlanes.planeStride, t.budget)
		p.ARow, p.Depth = p.ARow/2, p.Depth/2
	}
	packed := t.packed.data()[position*t.packedStride:]
	for panel := firstPanel; panel < endPanel; panel++ {
		columns, next := t.panels.at(panel), panel*t.panelLength
		if panel+1 == endPanel {
			next = t.packedStride + (firstPanel-1)*t.panelLength
		}
		p.B, p.Next = packed[panel*t.panelLength:], following(packed[min(next, len(packed)):], t.panelLength)
		if !w.fresh { // a first job meets the weights cold
			p.Next = w.wishes.during(&p, p.Next)
		}
		p.C, p.Columns = t.productPlanes.plane(t.products.of(w), position)[columns.first:], columns.count
		if t.int16 {
			p.Units = p.B[p.Depth*p.BStep:]
		}
		w.Multiply(&p)
	}
}

// store transforms some columns of a run's products into results. Blocks, and
// tiles that the image's edge cuts, go through the patch.
func (t *tiled) store(w *worker, run tileRun, products kernel.Tiles, columns span) {
	side, channels := t.grid.side, t.dst.channels
	products.Data = products.Data[columns.first:]
	whole := min(run.count, (t.dst.width-run.left)/side)
	if run.top+side > t.dst.height || t.dst.stored != nil {
		whole = 0
	}
	if whole > 0 {
		out := t.dst.from(run.image, run.top, run.left)[columns.first:]
		w.Transform(t.scheme.Output, t.grid.pixels(out, t.dst.width, channels), products, whole, columns.count)
	}
	if cut := run.count - whole; cut > 0 {
		products.Data = products.Data[whole*products.Step:]
		w.Transform(t.scheme.Output, t.grid.pixels(t.patch.of(w), cut*side, columns.count), products, cut, columns.count)
		t.dst.write(w, t.patch.of(w), region{run.image, run.top, run.left + whole*side, side, cut * side}, columns)
	}
	t.dst.finishRegion(w, region{run.image, run.top, run.left, side, run.count * side}, columns)
}
