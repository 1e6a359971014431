package cpu

import (
	"frost/engine/cpu/kernel"
	"frost/engine/cpu/winograd"
)

// tiledGrad is the weight gradient of a Winograd convolution: at each position,
// dyᵀ·x summed over the transformed tiles, then transformed back. A first pass
// transforms both operands a chunk of tiles and a panel of channels at a time.
// In the second, a job takes a panel of each, so that its sums stay in L2 while
// the operands stream past. With one panel of each there is nothing to share, and
// that job transforms each chunk itself.
type tiledGrad struct {
	weightGrad
	scheme         winograd.Scheme
	int16          bool
	alone          bool
	set            *kernel.Set
	rowGroups      int
	sumPlanes      planes
	grid           tileGrid
	splits, chunks int // chunks in each split
	chunkTiles     int
	xTiles         transformed
	dyTiles        transformed
	partials       tensor

	patch, squares, sums local
}

// transformed is an operand as [chunk][panel][position][panelRows][panel width].
type transformed struct {
	shared  tensor
	own     local
	panels  panels
	readers []tileReader // of each panel
	planes  planes
}

func newTransformed(whole tileReader) transformed {
	t := transformed{panels: newPanels(widestPanel, lineFloats, whole.src.channels)}
	for panel := range t.panels.count {
		t.readers = append(t.readers, tileReader{whole.grid, whole.src.narrowed(t.panels.at(panel)), whole.transform, whole.pad})
	}
	return t
}

func (t *transformed) block(w *worker, chunk, panel int) []float32 {
	if t.own.length > 0 {
		return t.own.of(w)
	}
	return t.shared.data()[(chunk*t.panels.count+panel)*t.planes.length():]
}

func (c *compiler) winogradWeightGrad(grad weightGrad, scheme winograd.Scheme) {
	const splitTiles = 128
	g := &tiledGrad{weightGrad: grad, set: c.set, scheme: scheme, int16: c.int16 && min(grad.x.channels, grad.dy.channels) >= fewestRounded}
	g.grid = newTileGrid(grad.dy.images, grad.dy.height, grad.dy.width, min(max(grad.x.channels, grad.dy.channels), widestPanel), scheme)
	g.xTiles = newTransformed(tileReader{&g.grid, grad.x, winograd.Input, grad.Pad})
	g.dyTiles = newTransformed(tileReader{&g.grid, grad.dy, scheme.OutputGrad, 0})
	x, dy := g.xTiles.panels, g.dyTiles.panels
	c.sumSplits(grad, ceilDiv(g.grid.count(), splitTiles), func(splits int, partials tensor) {
		g.splits, g.partials = splits, partials
		g.rowGroups = c.groupsFor(splits*x.count*dy.count, min(8, dy.last()), 0.1)
		g.alone = x.count*dy.count*g.rowGroups == 1
		g.allocate(c)
		if !g.alone {
			c.parallel(splits*g.chunks*(x.count+dy.count), g.share)
		}
		c.products(splits*dy.count*x.count*g.rowGroups, g.sum)
	})
}

func (g *tiledGrad) allocate(c *compiler) {
	longestChunk := 64 // tiles, so that a position's operands stay in L1
	if g.int16 {
		longestChunk *= 2
	}
	g.chunks = ceilDiv(g.grid.count(), g.splits*longestChunk)
	g.chunkTiles = roundUp(ceilDiv(g.grid.count(), g.splits*g.chunks), 2)
	x, dy, locals := &g.xTiles, &g.dyTiles, c.locals()
	room := max(x.readers[0].src.room(), dy.readers[0].src.room())
	patch := g.grid.patchLength(room)
	if g.int16 { // a whole chunk is read before any of it is rounded
		g.grid.longestRun, patch = g.chunkTiles, (g.chunkTiles+1)*positions*room
	}
	g.patch = locals.take(patch)
	g.squares = locals.take(max(periodOf(x.panels.width), periodOf(x.panels.last()), periodOf(dy.panels.width), periodOf(dy.panels.last())))
	rows := panelRows(g.chunkTiles, g.int16)
	x.planes, dy.planes = newPlanes(rows, x.panels.width, true), newPlanes(rows, dy.panels.width, true)
	g.sumPlanes = newPlanes(dy.panels.width, x.panels.width, true)
	switch {
	case g.alone && g.chunks == 1:
		// Sums replace both operands of the position before, which keeps all three in L2.
		offset := x.planes.planeStride
		stride := oddLines(max(offset+dy.planes.planeStride, g.sumPlanes.planeStride))
		x.planes.planeStride, dy.planes.planeStride, g.sumPlanes.planeStride = stride, stride, stride
		g.sums = locals.take(g.sumPlanes.length() + 2*stride)
		x.own, dy.own = local{g.sums.offset + stride, x.planes.length()}, local{g.sums.offset + stride + offset, dy.planes.length()}
	case g.alone:
		g.sums, x.own, dy.own = locals.take(g.sumPlanes.length()), locals.take(x.planes.length()), locals.take(dy.planes.length())
	default:
		chunks := g.splits * g.chunks
		g.sums = locals.take(g.sumPlanes.length())
		x.shared, dy.shared = c.scratch(chunks*x.panels.count*x.planes.length()), c.scratch(chunks*dy.panels.count*dy.planes.length())
	}
}

func (g *tiledGrad) share(w *worker, job int) {
	panels := g.xTiles.panels.count + g.dyTiles.panels.count
	operand, chunk, panel := &g.xTiles, job/panels, job%panels
	if panel >= operand.panels.count {
		operand, panel = &g.dyTiles, panel-operand.panels.count
	}
	g.transform(w, operand, chunk, panel)
}

func (g *tiledGrad) transform(w *worker, operand *transformed, chunk, panel int) {
	reader, block, layout := &operand.readers[panel], operand.block(w, chunk, panel), operand.planes
	first, end := part(g.grid.count(), g.splits*g.chunks, chunk)
	rows, used := g.chunkTiles, end-first
	if g.int16 {
		rows, used = rows/2, ceilDiv(used, 2)
		g.transformPairs(w, reader, block, layout, first, end)
	} else {
		reader.transformAll(w, g.patch.of(w), block, layout, first, end)
	}
	for position := 0; position < positions && used < rows; position++ {
		clear(layout.plane(block, position)[used*layout.rowStride : rows*layout.rowStride])
	}
}

func (g *tiledGrad) sum(w *worker, job int) {
	x, dy, pair := &g.xTiles, &g.dyTiles, job/g.rowGroups
	split, dyPanel, xPanel := pair/x.panels.count/dy.panels.count, pair/x.panels.count%dy.panels.count, pair%x.panels.count
	outs, ins := dy.panels.at(dyPanel), x.panels.at(xPanel)
	first, end := part(outs.count, g.rowGroups, job%g.rowGroups)
	for chunk := split * g.chunks; chunk < (split+1)*g.chunks; chunk++ {
		if g.alone {
			g.transform(w, dy, chunk, dyPanel)
			g.transform(w, x, chunk, xPanel)
		}
		a, b := dy.block(w, chunk, dyPanel)[first:], x.block(w, chunk, xPanel)
		for position := range positions {
			g.multiply(w, kernel.Product{
				A: dy.planes.plane(a, position), B: x.planes.plane(b, position), C: g.sumPlanes.plane(g.sums.of(w), position),
				Rows: end - first, Columns: ins.count, Segments: 1, Depth: g.chunkTiles,
				ARow: 1, AStep: dy.planes.rowStride, BStep: x.planes.rowStride, CRow: g.sumPlanes.rowStride, Accumulate: chunk > split*g.chunks,
			})
		}
	}
	side, depth := g.scheme.Kernel, g.x.channels
	dst := g.partials.data()[split*g.shape.Len()+(outs.first+first)*side*side*depth+ins.first:]
	w.Transform(g.scheme.WeightGrad, kernel.Tiles{Data: dst, Step: side * side * depth, Row: side * depth, Column: depth},
		g.sumPlanes.tiles(g.sums.of(w), 0), end-first, ins.count)
}

// multiply computes p in two halves, each fetching one operand's next position.
func (g *tiledGrad) multiply(w *worker, p kernel.Product) {
	if g.int16 {
		p.Depth /= 2
		p.RowUnits, p.Units = strided(p.A[p.Depth*p.AStep:], 1), p.B[p.Depth*p.BStep:]
	}
	panels, rows := newPanels(g.set.Widest(), g.set.Lanes, p.Columns), p.Rows
	next := [2][]float32{following(p.A, g.dyTiles.planes.planeStride), following(p.B, g.xTiles.planes.planeStride)}
	for half := range min(2, rows) {
		first, end := part(rows, min(2, rows), half)
		for panel := range panels.count {
			from, to := part(len(next[half]), panels.count, panel)
			p.Next = next[half][from:to]
			w.multiplyPart(p, span{first, end - first}, panels.at(panel))
		}
	}
}
