package cpu

import (
	"frost/engine"
	"frost/engine/cpu/kernel"
)

// directGrad sums dyᵀ·windows over tiles of dy. Each split of the tiles sums
// into its own copy of the gradient, and a strip is one panel of one kernel row.
type directGrad struct {
	engine.Window
	x, dy                     *source
	kernelHeight, kernelWidth int
	panels                    panels
	tiling                    tiling
	splits, stripGroups       int
	sums                      tensor
	xPatch, dyPatch           local
}

func (c *compiler) directWeightGrad(v *engine.Value, window engine.Window, x, dy *source) {
	const mostSplits, mostPartialFloats = 32, 1 << 20
	g := &directGrad{Window: window, x: x, dy: dy, kernelHeight: v.Shape[1], kernelWidth: v.Shape[2], sums: c.tensor(v)}
	g.panels = c.panels(g.kernelWidth * x.channels)
	g.tiling = newTiling(dy.images, dy.height, dy.width, func(height, width int) bool {
		return g.xPatchLength(height, width)+height*width*dy.channels <= 3*patchFloats/2
	})
	height, width := g.tiling.largest()
	locals := c.locals()
	g.xPatch, g.dyPatch = locals.take(g.xPatchLength(height, width)+kernel.Slack), locals.take(height*width*dy.channels)

	length := v.Shape.Len()
	g.splits = max(1, min(g.tiling.count(), mostSplits, mostPartialFloats/length))
	g.stripGroups = min(g.kernelHeight*g.panels.count, c.threads()/gcd(c.threads(), g.splits), ceilDiv(jobsPerThread*c.threads(), g.splits))
	if g.splits > 1 {
		g.sums = c.scratch(g.splits * length)
	}
	c.parallel(g.splits*g.stripGroups, g.run)
	if g.splits > 1 {
		c.joinSplits(c.tensor(v), g.sums, g.splits, length)
	}
}

func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

func (c *compiler) joinSplits(out, partials tensor, splits, length int) {
	c.spans(ceilDiv(length, lineFloats), splits*lineFloats, func(w *worker, first, end int) {
		first, end = first*lineFloats, min(end*lineFloats, length)
		sum := out.data()[first:end]
		clear(sum)
		w.Map(kernel.Accumulate, kernel.Constants{1}, splits, len(sum), flat(sum), strided(partials.data()[first:], length))
	})
}

// xRegion is the part of x that a tile of dy depends on.
func (g *directGrad) xRegion(tile region) region {
	return region{
		tile.image, tile.top*g.Stride - g.Pad, tile.left*g.Stride - g.Pad,
		(tile.height-1)*g.Stride + g.kernelHeight, (tile.width-1)*g.Stride + g.kernelWidth,
	}
}

func (g *directGrad) xPatchLength(height, width int) int {
	r := g.xRegion(region{height: height, width: width})
	return r.height * r.width * g.x.channels
}

func (g *directGrad) run(w *worker, job int) {
	split, outs, rowLength := job/g.stripGroups, g.dy.channels, g.panels.columns
	firstTile, endTile := part(g.tiling.count(), g.splits, split)
	firstStrip, endStrip := part(g.kernelHeight*g.panels.count, g.stripGroups, job%g.stripGroups)
	sums := g.sums.data()[split*outs*g.kernelHeight*rowLength:]
	for index := firstTile; index < endTile; index++ {
		tile := g.tiling.at(index)
		window := g.xRegion(tile)
		g.x.read(w, g.xPatch.of(w), window)
		g.dy.read(w, g.dyPatch.of(w), tile)
		p := kernel.Product{
			A: g.dyPatch.of(w), Rows: outs, Segments: tile.height, Depth: tile.width,
			ARow: 1, ASegment: tile.width * outs, AStep: outs,
			BSegment: g.Stride * window.width * g.x.channels, BStep: g.Stride * g.x.channels,
			CRow: g.kernelHeight * rowLength, Accumulate: index > firstTile,
		}
		for strip := firstStrip; strip < endStrip; strip++ {
			row, columns := strip/g.panels.count, g.panels.at(strip%g.panels.count)
			p.B, p.C, p.Columns = g.xPatch.of(w)[row*window.width*g.x.channels+columns.first:], sums[row*rowLength+columns.first:], columns.count
			w.Multiply(&p)
		}
	}
}
