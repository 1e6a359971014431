package cpu

import (
	"frost/engine/cpu/kernel"
	"frost/engine/cpu/winograd"
)

// tiledPacker transforms weights in strips of columns, narrow enough to stay in
// L2 between their transform and their rounding.
type tiledPacker struct {
	*tiled
	width, strips int // of a strip, and in a panel
	tapPlanes     planes
	taps, strip   local
	rounder       rounder
}

func (c *compiler) packTiled(t *tiled) {
	const stripFloats = 4 << 10
	side, depth, width := t.scheme.Kernel, t.src.channels, t.panels.width
	if depth*width > stripFloats {
		width = gcd(width, lineFloats)
	}
	p, locals := &tiledPacker{tiled: t, width: width, strips: t.panels.width / width, tapPlanes: newPlanes(depth, width, true)}, c.locals()
	p.taps, p.strip = locals.take(side*side*p.tapPlanes.planeStride), locals.take((depth+1)*positions*width)
	p.rounder = locals.rounder(positions * width)
	layout := winogradLayout
	if t.input.transform != winograd.Input {
		layout = adjointLayout
	}
	t.packed = c.packed(t.convolution, layout, positions*t.packedStride, t.panels.count*p.strips, p.run)
}

func (p *tiledPacker) run(w *worker, job int, packed []float32) {
	dst, firstColumn := packed[job/p.strips*p.panelLength+job%p.strips*p.width:], job*p.width
	side, depth, taps := p.scheme.Kernel, p.src.channels, p.taps.of(w)
	columns := span{firstColumn, min(p.width, p.dst.channels-firstColumn)}
	if columns.count < p.width {
		clear(taps)
	}
	for tap := 0; tap < side*side && columns.count > 0; tap++ {
		from := tap
		if p.transposed && p.input.transform == winograd.Input {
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

// round writes each position of the strip as pairs of rows, with its units as one more.
func (p *tiledPacker) round(w *worker, dst []float32, to planes) {
	src, rows, row := p.strip.of(w), p.src.channels, positions*p.width
	units := src[rows*row:]
	scales := p.rounder.scales(w, units, src, rows, row, p.budget.bySum)
	for position := range positions {
		from := src[position*p.width:]
		w.Map(kernel.Pair, kernel.Constants{}, rows/2, p.width, strided(to.plane(dst, position), to.rowStride),
			strided(from, 2*row), strided(from[row:], 2*row), flat(scales[position*p.width:]))
	}
	w.Copy(strided(dst[rows/2*to.rowStride:], to.planeStride), strided(units, p.width), positions, p.width)
}
