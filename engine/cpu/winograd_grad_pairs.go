package cpu

import (
	"frost/engine/cpu/kernel"
	"frost/engine/cpu/winograd"
)

// transformPairs rounds a chunk's transforms, with a tile from each half in a pair.
func (g *tiledGrad) transformPairs(w *worker, reader *tileReader, dst []float32, layout planes, first, end int) {
	channels, scales := reader.src.channels, g.readUnits(w, reader, first, end)
	for position, gain := range winograd.Gains[reader.transform] {
		units := layout.plane(dst, position)[g.chunkTiles/2*layout.rowStride:]
		w.Map(kernel.Affine, kernel.Constants{gain}, 1, channels, flat(units), flat(scales))
	}
	for i, unit := range scales {
		scales[i] = 1 / unit
	}
	half := ceilDiv(end-first, 2)
	for done := 0; done < half; {
		low, lows := g.find(w, reader, first, end, first+done)
		high, highs := g.find(w, reader, first, end, first+half+done)
		count := min(lows, highs, half-done)
		w.TransformPairs(reader.transform, layout.tiles(dst, done), low, strided(high.Data, high.Row), scales, count, channels)
		done += count
	}
}

// readUnits reads a chunk's bands one after another into the patch. It returns each
// channel's unit, such that its L2 norm over them fits an int16; no result is larger.
// A pixel is in at most four tiles of x and one of dy, so by the Cauchy–Schwarz
// inequality each sum of products fits an int32.
func (g *tiledGrad) readUnits(w *worker, reader *tileReader, first, end int) []float32 {
	const least = 1e-20 // where squares underflow
	period, patch := periodOf(reader.src.channels), g.patch.of(w)
	squares := g.squares.of(w)[:period]
	clear(squares)
	for band := range g.grid.bands(first, end) {
		pixels := reader.read(w, patch, band)
		w.mapPixels(kernel.Squares, kernel.Constants{}, len(pixels), period, flat(squares), strided(pixels, period))
		patch = patch[len(pixels):]
	}
	units := squares[:reader.src.channels]
	w.Map(kernel.Sum, kernel.Constants{}, period/len(units)-1, len(units), flat(units), strided(squares[len(units):], len(units)))
	w.Map(kernel.Sqrt, kernel.Constants{}, 1, len(units), flat(units), flat(units))
	w.Map(kernel.Affine, kernel.Constants{1 / largestInt16, least}, 1, len(units), flat(units), flat(units))
	return units
}

// find returns the tiles from one on that readUnits has read, and how many their row
// has. Past the end there is one of zeros.
func (g *tiledGrad) find(w *worker, reader *tileReader, first, end, tile int) (kernel.Tiles, int) {
	patch := g.patch.of(w)
	for band := range g.grid.bands(first, end) {
		pixels, _ := reader.place(patch, band)
		if tile < band.end() {
			return reader.from(pixels, band, tile)
		}
		patch = patch[len(pixels):]
	}
	clear(patch[:winograd.Tile*reader.src.channels])
	return kernel.Tiles{Data: patch}, 1
}
