package cpu

import (
	"frost/engine"
	"frost/engine/cpu/kernel"
	"frost/engine/cpu/winograd"
)

// tiledGrad is the weight gradient of a Winograd convolution. At each position
// it sums dyᵀ·x over the transformed tiles, a chunk of tiles at a time, and
// transforms the sums back once.
type tiledGrad struct {
	x, dy  *source
	scheme winograd.Scheme
	pad    int
	grid   tileGrid
	panels panels
	patch  local

	xPlanes, dyPlanes, sumPlanes planes
	xTiles, dyTiles, sums        tensor
}

func (c *compiler) winogradWeightGrad(v *engine.Value, window engine.Window, x, dy *source, scheme winograd.Scheme) {
	const chunkTiles = 256
	widest := max(x.channels, dy.channels)
	g := &tiledGrad{x: x, dy: dy, scheme: scheme, pad: window.Pad, panels: c.panels(x.channels)}
	g.grid = newTileGrid(dy.images, dy.height, dy.width, widest, scheme)
	g.patch = c.locals().take(g.grid.patchLength(widest))
	chunks := ceilDiv(g.grid.count(), chunkTiles)
	tiles := ceilDiv(g.grid.count(), chunks)
	g.xPlanes, g.dyPlanes, g.sumPlanes = newPlanes(tiles, x.channels), newPlanes(tiles, dy.channels), newPlanes(dy.channels, x.channels)
	g.xTiles, g.dyTiles, g.sums = c.scratch(g.xPlanes.length()), c.scratch(g.dyPlanes.length()), c.scratch(g.sumPlanes.length())

	for chunk := range chunks {
		start, end := part(g.grid.count(), chunks, chunk)
		c.spans(end-start, positions*widest, func(w *worker, first, last int) { g.transform(w, start, start+first, start+last) })
		c.parallel(positions, func(w *worker, position int) { g.multiply(w, position, end-start, chunk > 0) })
	}
	out, taps := c.tensor(v), scheme.Kernel*scheme.Kernel
	c.spans(dy.channels, positions*x.channels, func(w *worker, first, end int) {
		dst := kernel.Tiles{Data: out.data()[first*taps*x.channels:], Step: taps * x.channels, Row: scheme.Kernel * x.channels, Column: x.channels}
		w.Transform(scheme.WeightGrad, dst, g.sumPlanes.tiles(g.sums.data(), first), end-first, x.channels)
	})
}

// transform fills the rows for a range of tiles, in the chunk that begins at start.
func (g *tiledGrad) transform(w *worker, start, first, end int) {
	for run := range g.grid.runs(first, end) {
		g.grid.transformRun(w, winograd.Input, g.xPlanes.tiles(g.xTiles.data(), run.first-start), g.x, g.patch.of(w), run, g.pad)
		g.grid.transformRun(w, g.scheme.OutputGrad, g.dyPlanes.tiles(g.dyTiles.data(), run.first-start), g.dy, g.patch.of(w), run, 0)
	}
}

func (g *tiledGrad) multiply(w *worker, position, tiles int, accumulate bool) {
	p := kernel.Product{
		A: g.dyPlanes.plane(g.dyTiles.data(), position), Rows: g.dy.channels, Segments: 1, Depth: tiles,
		ARow: 1, AStep: g.dyPlanes.rowStride, BStep: g.xPlanes.rowStride, CRow: g.sumPlanes.rowStride, Accumulate: accumulate,
	}
	for panel := range g.panels.count {
		columns := g.panels.at(panel)
		p.B = g.xPlanes.plane(g.xTiles.data(), position)[columns.first:]
		p.C, p.Columns = g.sumPlanes.plane(g.sums.data(), position)[columns.first:], columns.count
		w.Multiply(&p)
	}
}
