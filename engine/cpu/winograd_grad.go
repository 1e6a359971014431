package cpu

import (
	"frost/engine/cpu/kernel"
	"frost/engine/cpu/winograd"
)

// tiledGrad is the weight gradient of a Winograd convolution: at each position,
// dyᵀ·x summed over the transformed tiles, then transformed back. A first pass
// transforms both operands a chunk of tiles and a panel of channels at a time.
// In the second, a job takes a panel of each, so that its sums stay in L2 while
// the operands stream past.
type tiledGrad struct {
	weightGrad
	scheme         winograd.Scheme
	int16          bool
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
	tensor
	transform winograd.Transform
	pad       int
	limit     limit
	panels    panels
	sources   []*source // of each panel
	planes    planes
}

func (t *transformed) block(chunk, panel int) []float32 {
	return t.data()[(chunk*t.panels.count+panel)*t.planes.length():]
}

func (c *compiler) winogradWeightGrad(grad weightGrad, scheme winograd.Scheme) {
	g := &tiledGrad{weightGrad: grad, scheme: scheme, int16: c.int16 && min(grad.x.channels, grad.dy.channels) > widestPanel}
	longestChunk := 64 // tiles, so that a position's operands stay in L1
	if g.int16 {
		longestChunk *= 2
	}
	xPanels, dyPanels := newPanels(widestPanel, lineFloats, grad.x.channels), newPanels(widestPanel, lineFloats, grad.dy.channels)
	widest := max(xPanels.width, dyPanels.width)
	g.grid = newTileGrid(grad.dy.images, grad.dy.height, grad.dy.width, widest, scheme)
	c.sumSplits(grad, ceilDiv(g.grid.count(), longestChunk), func(splits int, partials tensor) {
		g.splits, g.partials, g.chunks = splits, partials, ceilDiv(g.grid.count(), splits*longestChunk)
		g.chunkTiles = roundUp(ceilDiv(g.grid.count(), splits*g.chunks), 2)
		budget := budgetFor(g.chunkTiles)
		g.xTiles = g.lay(c, grad.x, transformed{transform: winograd.Input, pad: grad.Pad, limit: budget.bySum, panels: xPanels})
		g.dyTiles = g.lay(c, grad.dy, transformed{transform: scheme.OutputGrad, limit: budget.byPeak, panels: dyPanels})

		locals := c.locals()
		g.patch, g.rounder = locals.take(g.grid.patchLength(widest)), locals.rounder(xPanels.width, xPanels.last(), dyPanels.width, dyPanels.last())
		g.unrounded = locals.take(newPlanes(g.chunkTiles, widest, true).length())
		c.parallel(splits*g.chunks*(xPanels.count+dyPanels.count), g.transform)
		g.sums = c.locals().take(newPlanes(dyPanels.width, xPanels.width, true).length())
		c.parallel(splits*dyPanels.count*xPanels.count, g.sum(c.set))
	})
}

// lay gives an operand its memory and its sources.
func (g *tiledGrad) lay(c *compiler, src *source, t transformed) transformed {
	t.planes = newPlanes(panelRows(g.chunkTiles, g.int16), t.panels.width, true)
	t.tensor = c.scratch(g.splits * g.chunks * t.panels.count * t.planes.length())
	for panel := range t.panels.count {
		t.sources = append(t.sources, src.narrowed(t.panels.at(panel)))
	}
	return t
}

func (g *tiledGrad) transform(w *worker, job int) {
	panels := g.xTiles.panels.count + g.dyTiles.panels.count
	operand, chunk, panel := &g.xTiles, job/panels, job%panels
	if panel >= operand.panels.count {
		operand, panel = &g.dyTiles, panel-operand.panels.count
	}
	src, block := operand.sources[panel], operand.block(chunk, panel)
	dst, layout := block, operand.planes
	if g.int16 {
		dst, layout = g.unrounded.of(w), newPlanes(g.chunkTiles, src.channels, true)
	}
	first, end := part(g.grid.count(), g.splits*g.chunks, chunk)
	for run := range g.grid.runs(first, end) {
		g.grid.transformRun(w, operand.transform, layout.tiles(dst, run.first-first), src, g.patch.of(w), run, operand.pad)
	}
	for position := range positions {
		plane := layout.plane(dst, position)
		clear(plane[(end-first)*layout.rowStride : g.chunkTiles*layout.rowStride])
		if g.int16 {
			g.rounder.round(w, strided(operand.planes.plane(block, position), operand.planes.rowStride), plane, g.chunkTiles, src.channels, operand.limit)
		}
	}
}

func (g *tiledGrad) sum(set *kernel.Set) func(w *worker, job int) {
	x, dy := &g.xTiles, &g.dyTiles
	layout, side, depth := newPlanes(dy.panels.width, x.panels.width, true), g.scheme.Kernel, g.x.channels
	return func(w *worker, job int) {
		split, dyPanel, xPanel := job/x.panels.count/dy.panels.count, job/x.panels.count%dy.panels.count, job%x.panels.count
		outs, ins := dy.panels.at(dyPanel), x.panels.at(xPanel)
		for chunk := range g.chunks {
			a, b := dy.block(split*g.chunks+chunk, dyPanel), x.block(split*g.chunks+chunk, xPanel)
			for position := range positions {
				g.multiply(w, set, kernel.Product{
					A: dy.planes.plane(a, position), B: x.planes.plane(b, position), C: layout.plane(g.sums.of(w), position),
					Rows: outs.count, Columns: ins.count, Segments: 1, Depth: g.chunkTiles,
					ARow: 1, AStep: dy.planes.rowStride, BStep: x.planes.rowStride, CRow: layout.rowStride, Accumulate: chunk > 0,
				})
			}
		}
		dst := g.partials.data()[split*g.shape.Len()+outs.first*side*side*depth+ins.first:]
		w.Transform(g.scheme.WeightGrad, kernel.Tiles{Data: dst, Step: side * side * depth, Row: side * depth, Column: depth},
			layout.tiles(g.sums.of(w), 0), outs.count, ins.count)
	}
}

// multiply computes p in two halves, each fetching one operand's next position.
func (g *tiledGrad) multiply(w *worker, set *kernel.Set, p kernel.Product) {
	if g.int16 {
		p.Depth /= 2
		p.RowUnits, p.Units = strided(p.A[p.Depth*p.AStep:], 1), p.B[p.Depth*p.BStep:]
	}
	panels, rows := newPanels(set.Lanes*set.Vectors, set.Lanes, p.Columns), p.Rows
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
