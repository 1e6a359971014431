package cpu

import (
	"iter"

	"frost/engine/cpu/kernel"
	"frost/engine/cpu/winograd"
)

// tileBand is a run and, if that is a whole row of tiles, some rows below it.
type tileBand struct {
	tileRun
	rows int
}

func (b tileBand) end() int { return b.first + b.rows*b.count }

// bands cuts a range of tiles into the largest bands.
func (g tileGrid) bands(first, end int) iter.Seq[tileBand] {
	return func(yield func(tileBand) bool) {
		for first < end {
			band := tileBand{g.runAt(first, end-first), 1}
			if band.count == g.across {
				band.rows = min(min(end-first, g.longestRun)/g.across, g.down-band.top/g.side)
			}
			if !yield(band) {
				return
			}
			first = band.end()
		}
	}
}

// tileReader reads the tiles that a transform takes, which start pad pixels before their results.
type tileReader struct {
	grid      *tileGrid
	src       *source
	transform winograd.Transform
	pad       int
}

func (t *tileReader) region(b tileBand) region {
	extent := len(winograd.Matrices[t.transform][0])
	return region{b.image, b.top - t.pad, b.left - t.pad, (b.rows-1)*t.grid.side + extent, (b.count-1)*t.grid.side + extent}
}

// place returns where a band's pixels are once read: in patch, unless they lie ready.
func (t *tileReader) place(patch []float32, b tileBand) (pixels []float32, ready bool) {
	r := t.region(b)
	length := r.area() * t.src.channels
	if stored := t.src.stretch(r); stored != nil && r.width*t.src.channels == t.src.storedWidth*t.src.storedChannels {
		return stored[:length], true
	}
	return patch[:length], false
}

func (t *tileReader) read(w *worker, patch []float32, b tileBand) []float32 {
	pixels, ready := t.place(patch, b)
	if !ready {
		t.src.read(w, patch, t.region(b))
	}
	return pixels
}

// from views a band's pixels as the tiles from one on, and says how many its row has.
func (t *tileReader) from(pixels []float32, b tileBand, tile int) (kernel.Tiles, int) {
	row, column, width := (tile-b.first)/b.count, (tile-b.first)%b.count, t.region(b).width
	return t.grid.pixels(pixels[(row*width+column)*t.grid.side*t.src.channels:], width, t.src.channels), b.count - column
}

// transformAll writes the transforms of a range of tiles to the rows of dst. A long
// run of few channels is read where it is stored, but for its ends, which may take in padding.
func (t *tileReader) transformAll(w *worker, patch, dst []float32, layout planes, first, end int) {
	const long = 12
	copied := func(band tileBand) {
		pixels := t.read(w, patch, band)
		for tile := band.first; tile < band.end(); tile += band.count {
			src, _ := t.from(pixels, band, tile)
			w.Transform(t.transform, layout.tiles(dst, tile-first), src, band.count, t.src.channels)
		}
	}
	for band := range t.grid.bands(first, end) {
		if band.count < long || t.src.activated || t.src.channels > widestPanel {
			copied(band)
			continue
		}
		for run := range t.grid.runs(band.first, band.end()) {
			inner := tileBand{t.grid.runAt(run.first+1, run.count-2), 1}
			pixels := t.src.stretch(t.region(inner))
			if pixels == nil {
				copied(tileBand{run, 1})
				continue
			}
			copied(tileBand{t.grid.runAt(run.first, 1), 1})
			w.Transform(t.transform, layout.tiles(dst, inner.first-first), t.grid.pixels(pixels, t.src.storedWidth, t.src.storedChannels), inner.count, t.src.channels)
			copied(tileBand{t.grid.runAt(inner.end(), 1), 1})
		}
	}
}
