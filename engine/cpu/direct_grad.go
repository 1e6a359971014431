package cpu

import "frost/engine/cpu/kernel"

// directGrad sums dyᵀ·windows over tiles of dy. A job takes a split of the
// tiles and a group of strips, a strip being one panel of one kernel row.
type directGrad struct {
	weightGrad
	kernelHeight, kernelWidth int
	int16                     bool
	budget                    budget
	panels                    panels
	tiling                    tiling
	splits, stripGroups       int
	partials                  tensor

	xPatch, dyPatch, xUnits, dyUnits local
	rounder                          rounder
}

func (c *compiler) directWeightGrad(grad weightGrad) {
	x, dy := grad.x, grad.dy
	g := &directGrad{weightGrad: grad, kernelHeight: grad.shape[1], kernelWidth: grad.shape[2]}
	g.panels = c.panels(g.kernelWidth * x.channels)
	g.int16 = c.int16 && g.kernelHeight*g.kernelWidth*min(x.channels, dy.channels/(grad.Stride*grad.Stride)) >= 48
	g.tiling = newTiling(dy.images, dy.height, dy.width, func(height, width int) bool {
		tile := g.padded(region{height: height, width: width})
		return g.xRegion(tile).area()*x.channels+tile.area()*dy.channels <= 2*patchFloats
	})
	height, width := g.tiling.largest()
	tile, locals := g.padded(region{height: height, width: width}), c.locals()
	g.budget, g.rounder = budgetFor(tile.area()), locals.rounder(x.channels, dy.channels)
	g.xPatch, g.dyPatch = locals.take(g.xRegion(tile).area()*x.channels+kernel.Slack), locals.take(tile.area()*dy.channels)
	g.xUnits, g.dyUnits = locals.take(g.panels.columns+kernel.Slack), locals.take(dy.channels)
	c.sumSplits(grad, g.tiling.count(), func(splits int, partials tensor) {
		g.splits, g.partials = splits, partials
		g.stripGroups = c.groupsFor(splits, g.kernelHeight*g.panels.count, 8/float64(dy.channels))
		c.products(splits*g.stripGroups, g.run)
	})
}

// padded gives a tile an even height if its rows are to be paired.
func (g *directGrad) padded(tile region) region {
	if g.int16 {
		tile.height = roundUp(tile.height, 2)
	}
	return tile
}

// xRegion is the part of x that a tile of dy depends on.
func (g *directGrad) xRegion(tile region) region {
	return region{
		tile.image, tile.top*g.Stride - g.Pad, tile.left*g.Stride - g.Pad,
		(tile.height-1)*g.Stride + g.kernelHeight, (tile.width-1)*g.Stride + g.kernelWidth,
	}
}

func (g *directGrad) run(w *worker, job int) {
	split, ins, outs := job/g.stripGroups, g.x.channels, g.dy.channels
	firstTile, endTile := part(g.tiling.count(), g.splits, split)
	firstStrip, endStrip := part(g.kernelHeight*g.panels.count, g.stripGroups, job%g.stripGroups)
	for index := firstTile; index < endTile; index++ {
		tile := g.tiling.at(index)
		window := g.xRegion(g.padded(tile))
		g.x.read(w, g.xPatch.of(w), window)
		g.dy.read(w, g.dyPatch.of(w), tile)
		p := kernel.Product{
			A: g.dyPatch.of(w), Rows: outs, Segments: tile.height, Depth: tile.width,
			ARow: 1, ASegment: tile.width * outs, AStep: outs,
			BSegment: g.Stride * window.width * ins, BStep: g.Stride * ins,
			CRow: g.kernelHeight * g.panels.columns, Accumulate: index > firstTile,
		}
		if g.int16 {
			g.pairRows(w, &p, window)
		}
		for strip := firstStrip; strip < endStrip; strip++ {
			row := strip / g.panels.count
			p.B, p.C = g.xPatch.of(w)[row*window.width*ins:], g.partials.data()[split*g.shape.Len()+row*g.panels.columns:]
			w.multiplyPart(p, span{0, outs}, g.panels.at(strip%g.panels.count))
		}
	}
}

// pairRows rounds both patches in place, joining each even row of dy with the
// next, and each row of x with the one that the next row of dy reads instead.
func (g *directGrad) pairRows(w *worker, p *kernel.Product, window region) {
	x, dy, ins := g.xPatch.of(w), g.dyPatch.of(w), g.x.channels
	clear(dy[p.Segments*p.ASegment : roundUp(p.Segments, 2)*p.ASegment])
	scales := g.rounder.scales(w, g.dyUnits.of(w), dy, p.Segments*p.Depth, p.Rows, g.budget.bySum)
	for row := 0; row < p.Segments; row += 2 {
		w.pair(dy[row*p.ASegment:], p.ASegment, p.ASegment, scales)
	}
	scales = g.rounder.scales(w, g.xUnits.of(w), x, window.area(), ins, g.budget.byPeak)
	w.pair(x, (window.height-g.Stride)*window.width*ins, p.BSegment, scales)
	repeat(g.xUnits.of(w), ins)
	p.Units, p.RowUnits = g.xUnits.of(w), strided(g.dyUnits.of(w), 1)
	p.Segments, p.ASegment, p.BSegment = ceilDiv(p.Segments, 2), 2*p.ASegment, 2*p.BSegment
}
