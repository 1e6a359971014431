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

	patches, squares, sums local
}

// transformed is an operand as [chunk][panel][position][panelRows][panel width].
type transformed struct {
	shared    tensor
	own       local
	transform winograd.Transform
	pad       int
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
	g := &tiledGrad{weightGrad: grad, set: c.set, scheme: scheme, int16: c.int16 && min(grad.x.channels, grad.dy.channels) >= 32}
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
	locals := c.locals()
	g.lay(c, locals, &g.xTiles, g.x)
	g.lay(c, locals, &g.dyTiles, g.dy)
	x, dy := g.xTiles.panels, g.dyTiles.panels
	g.patches = locals.take(2 * roundUp(g.grid.patchLength(max(g.xTiles.sources[0].room(), g.dyTiles.sources[0].room())), lineFloats))
	g.squares = locals.take(max(periodOf(x.width), periodOf(x.last()), periodOf(dy.width), periodOf(dy.last())))
	g.sumPlanes = newPlanes(dy.width, x.width, true)
	g.sums = locals.take(g.sumPlanes.length())
}

// lay gives an operand its memory and its sources.
func (g *tiledGrad) lay(c *compiler, locals *locals, t *transformed, src *source) {
	t.planes = newPlanes(panelRows(g.chunkTiles, g.int16), t.panels.width, true)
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
	src, block, layout := operand.sources[panel], operand.block(w, chunk, panel), operand.planes
	first, end := part(g.grid.count(), g.splits*g.chunks, chunk)
	rows, used := g.chunkTiles, end-first
	if g.int16 {
		rows, used = rows/2, ceilDiv(used, 2)
		g.transformPairs(w, operand, src, block, first, end)
	} else {
		for run := range g.grid.runs(first, end) {
			tiles := g.grid.read(w, g.patches.of(w), src, operand.transform, run, operand.pad)
			w.Transform(operand.transform, layout.tiles(block, run.first-first), tiles, run.count, src.channels)
		}
	}
	for position := 0; position < positions && used < rows; position++ {
		clear(layout.plane(block, position)[used*layout.rowStride : rows*layout.rowStride])
	}
}

// transformPairs pairs a tile from each half of a chunk.
func (g *tiledGrad) transformPairs(w *worker, operand *transformed, src *source, block []float32, first, end int) {
	scales := g.units(w, operand, src, first, end)
	for position, gain := range winograd.Gains[operand.transform] {
		units := operand.planes.plane(block, position)[g.chunkTiles/2*operand.planes.rowStride:]
		w.Map(kernel.Affine, kernel.Constants{gain}, 1, src.channels, flat(units), flat(scales))
	}
	for i, unit := range scales {
		scales[i] = 1 / unit
	}
	half, patches := ceilDiv(end-first, 2), g.patches.of(w)
	for done := 0; done < half; {
		low, high, highs := g.grid.runAt(first+done, half-done), g.grid.runAt(first+half+done, end-first-half-done), patches[len(patches)/2:]
		if high.count > 0 {
			low.count = min(low.count, high.count)
			high.count = low.count
			highs = g.grid.read(w, highs, src, operand.transform, high, operand.pad).Data
		} else {
			clear(highs)
		}
		lows := g.grid.read(w, patches, src, operand.transform, low, operand.pad)
		w.TransformPairs(operand.transform, operand.planes.tiles(block, done), lows, highs, scales, low.count, src.channels)
		done += low.count
	}
}

// units returns each channel's unit, such that its L2 norm over a chunk's runs fits
// an int16. No result is larger. As a run's tiles overlap at most twice, the
// Cauchy–Schwarz inequality then keeps each sum of products within an int32.
func (g *tiledGrad) units(w *worker, operand *transformed, src *source, first, end int) []float32 {
	const least = 1e-20 // where squares underflow
	period := periodOf(src.channels)
	squares := g.squares.of(w)[:period]
	clear(squares)
	for run := range g.grid.runs(first, end) {
		patch := g.grid.read(w, g.patches.of(w), src, operand.transform, run, operand.pad).Data
		w.mapPixels(kernel.Squares, kernel.Constants{}, len(patch), period, flat(squares), strided(patch, period))
	}
	units := squares[:src.channels]
	w.Map(kernel.Sum, kernel.Constants{}, period/len(units)-1, len(units), flat(units), strided(squares[len(units):], len(units)))
	w.Map(kernel.Sqrt, kernel.Constants{}, 1, len(units), flat(units), flat(units))
	w.Map(kernel.Affine, kernel.Constants{1 / largestInt16, least}, 1, len(units), flat(units), flat(units))
	return units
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
