package cpu

import (
	"frost/engine/cpu/kernel"
	"frost/engine/cpu/winograd"
)

// tiledPacker transforms weights in strips of columns, narrow enough to stay in
// L2 between their transform and their rounding.
type tiledPacker struct {
	*tiled
	width          int // of a strip
	strips, groups int // in a panel
	tapPlanes      planes
	taps, strip    local
	rounder        rounder
}

func (c *compiler) packTiled(t *tiled) {
	side, depth, width := t.scheme.Kernel, t.src.channels, gcd(t.panels.width, lineFloats)
	t.panelLength = panelRows(depth, t.int16) * t.panels.width
	t.packedStride = oddLines(t.panels.count * t.panelLength)
	p, locals := &tiledPacker{tiled: t, width: width, strips: t.panels.width / width, tapPlanes: newPlanes(depth, width, true)}, c.locals()
	p.taps, p.strip = locals.take(side*side*p.tapPlanes.planeStride), locals.take((depth+1)*positions*width)
	p.rounder, p.groups = locals.rounder(positions*width), c.groupsFor(t.panels.count, p.strips, 0.3)
	t.packed = c.packed(t.convolution, winogradLayout, positions*t.packedStride, t.panels.count*p.groups, p.run)
}

func (p *tiledPacker) run(w *worker, job int, packed []float32) {
	panel := job / p.groups
	packed = packed[panel*p.panelLength:]
	// Clearing whole lines claims them without reading them from main memory.
	for position := 0; position < positions && p.groups == 1; position++ {
		clear(packed[position*p.packedStride:][:p.panelLength])
	}
	first, end := part(p.strips, p.groups, job%p.groups)
	for strip := first; strip < end; strip++ {
		p.pack(w, packed[strip*p.width:], (panel*p.strips+strip)*p.width)
	}
}

func (p *tiledPacker) pack(w *worker, dst []float32, firstColumn int) {
	side, depth, taps := p.scheme.Kernel, p.src.channels, p.taps.of(w)
	columns := span{firstColumn, min(p.width, p.dst.channels-firstColumn)}
	if columns.count < p.width {
		clear(taps)
	}
	for tap := 0; tap < side*side && columns.count > 0; tap++ {
		from := tap
		if p.transposed {
			from = side*side - 1 - tap
		}
		p.copyTap(w, strided(p.tapPlanes.plane(taps, tap), p.width), from/side, from%side, span{0, depth}, columns)
	}
	src := kernel.Tiles{Data: taps, Step: p.width, Row: side * p.tapPlanes.planeStride, Column: p.tapPlanes.planeStride}
	layout := planes{p.panels.width, p.packedStride}
	if !p.int16 {
		w.Transform(p.scheme.Weight, layout.tiles(dst, 0), src, depth, p.width)
		return
	}
	// A kernel's positions share a row, so that one pass finds all their scales.
	w.Transform(p.scheme.Weight, planes{positions * p.width, p.width}.tiles(p.strip.of(w), 0), src, depth, p.width)
	p.round(w, dst, layout)
}

// round pairs a row of the strip from each half. The units make up for the inputs' gains.
func (p *tiledPacker) round(w *worker, dst []float32, to planes) {
	src, half, row := p.strip.of(w), p.slots(), positions*p.width
	units := src[2*half*row:]
	scales := p.rounder.scales(w, units, src, 2*half, row, p.budget.bySum)
	for position, gain := range winograd.Gains[winograd.Input] {
		from, plane := src[position*p.width:], to.plane(dst, position)
		w.Map(kernel.Pair, kernel.Constants{}, half, p.width, strided(plane, to.rowStride),
			strided(from, row), strided(from[half*row:], row), flat(scales[position*p.width:]))
		w.Map(kernel.Affine, kernel.Constants{gain}, 1, p.width, flat(plane[half*to.rowStride:]), flat(units[position*p.width:]))
	}
}
