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

	patch, unrounded, sums local
	rounder                rounder
}

// transformed is an operand as [chunk][panel][position][panelRows][panel width].
type transformed struct {
	shared    tensor
	own       local
	transform winograd.Transform
	pad       int
	limit     limit
	panels    panels
	sources   []*source // of each panel
	planes    planes
}

func (t *transformed) block(w *worker, chunk, panel int) []float32 {
	if t.own.length > 0 {
		return t.own.of(w)
	}
	return t.shared.data()[(chunk*t.panels.count+panel)*t.planes.length():]
}

func (c *compiler) winogradWeightGrad(grad weightGrad, scheme winograd.Scheme) {
	const splitTiles = 128
	g := &tiledGrad{weightGrad: grad, set: c.set, scheme: scheme, int16: c.int16 && min(grad.x.channels, grad.dy.channels) >= widestPanel}
	g.xTiles = transformed{transform: winograd.Input, pad: grad.Pad, panels: newPanels(widestPanel, lineFloats, grad.x.channels)}
	g.dyTiles = transformed{transform: scheme.OutputGrad, panels: newPanels(widestPanel, lineFloats, grad.dy.channels)}
	x, dy := g.xTiles.panels, g.dyTiles.panels
	g.grid = newTileGrid(grad.dy.images, grad.dy.height, grad.dy.width, max(x.width, dy.width), scheme)
	c.sumSplits(grad, ceilDiv(g.grid.count(), splitTiles), func(splits int, partials tensor) {
		g.splits, g.partials = splits, partials
		g.rowGroups = c.groupsFor(splits*x.count*dy.count, min(8, dy.last()), 0.1)
		g.alone = x.count*dy.count*g.rowGroups == 1
		g.allocate(c)
		if !g.alone {
			c.parallel(splits*g.chunks*(x.count+dy.count), g.share)
		}
		c.parallel(splits*dy.count*x.count*g.rowGroups, g.sum)
	})
}

func (g *tiledGrad) allocate(c *compiler) {
	longestChunk := 64 // tiles, so that a position's operands stay in L1
	if g.int16 {
		longestChunk *= 2
	}
	g.chunks = ceilDiv(g.grid.count(), g.splits*longestChunk)
	g.chunkTiles = roundUp(ceilDiv(g.grid.count(), g.splits*g.chunks), 2)
	budget, locals := budgetFor(g.chunkTiles), c.locals()
	g.lay(c, locals, &g.xTiles, g.x, budget.bySum)
	g.lay(c, locals, &g.dyTiles, g.dy, budget.byPeak)
	x, dy := g.xTiles.panels, g.dyTiles.panels
	widest := max(x.width, dy.width)
	g.patch, g.rounder = locals.take(g.grid.patchLength(widest)), locals.rounder(positions*x.width, positions*x.last(), positions*dy.width, positions*dy.last())
	g.sumPlanes = newPlanes(dy.width, x.width, true)
	g.unrounded, g.sums = locals.take(sideBySideLength(g.chunkTiles, widest)), locals.take(g.sumPlanes.length())
}

// lay gives an operand its memory and its sources.
func (g *tiledGrad) lay(c *compiler, locals *locals, t *transformed, src *source, l limit) {
	t.limit, t.planes = l, newPlanes(panelRows(g.chunkTiles, g.int16), t.panels.width, true)
	if g.alone {
		t.own = locals.take(t.planes.length())
	} else {
		t.shared = c.scratch(g.splits * g.chunks * t.panels.count * t.planes.length())
	}
	for panel := range t.panels.count {
		t.sources = append(t.sources, src.narrowed(t.panels.at(panel)))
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
	src, block := operand.sources[panel], operand.block(w, chunk, panel)
	dst, layout := block, operand.planes
	if g.int16 {
		dst, layout = g.unrounded.of(w), sideBySide(src.channels)
	}
	first, end := part(g.grid.count(), g.splits*g.chunks, chunk)
	for run := range g.grid.runs(first, end) {
		g.grid.transformRun(w, operand.transform, layout.tiles(dst, run.first-first), src, g.patch.of(w), run, operand.pad)
	}
	used, all := (end-first)*layout.rowStride, g.chunkTiles*layout.rowStride
	if g.int16 {
		clear(dst[used:all])
		g.rounder.roundTiles(w, block, operand.planes, dst, g.chunkTiles, src.channels, operand.limit)
		return
	}
	for position := 0; position < positions && used < all; position++ {
		clear(layout.plane(dst, position)[used:all])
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
