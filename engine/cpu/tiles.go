package cpu

import (
	"iter"

	"frost/engine/cpu/kernel"
	"frost/engine/cpu/winograd"
)

// positions is the number of elements in a transformed tile. Each is an
// independent matrix product over channels.
const positions = winograd.Tile * winograd.Tile

// tileGrid covers a batch of results with Winograd tiles, numbered row by row.
type tileGrid struct {
	images, down, across int
	side                 int // results along a tile's side
	longestRun           int
}

func newTileGrid(images, height, width, channels int, scheme winograd.Scheme) tileGrid {
	const runFloats = 32 << 10 // long enough to repay a copy, and well within L2
	side := scheme.Results
	return tileGrid{images, ceilDiv(height, side), ceilDiv(width, side), side, max(2, runFloats/(winograd.Tile*side*channels))}
}

func (g tileGrid) count() int { return g.images * g.down * g.across }

// patchLength is the size of the largest run of input tiles.
func (g tileGrid) patchLength(channels int) int {
	return winograd.Tile * ((g.longestRun-1)*g.side + winograd.Tile) * channels
}

// tileRun is count neighbouring tiles from number first on. The first one's
// results start at (top, left).
type tileRun struct{ first, count, image, top, left int }

// runs cuts a range of tiles at the ends of the grid's rows.
func (g tileGrid) runs(first, end int) iter.Seq[tileRun] {
	return func(yield func(tileRun) bool) {
		for first < end {
			run := g.runAt(first, end-first)
			if !yield(run) {
				return
			}
			first += run.count
		}
	}
}

// runAt returns the longest run from first on, of at most that many tiles.
func (g tileGrid) runAt(first, most int) tileRun {
	row, column := first/g.across, first%g.across
	return tileRun{first, min(most, g.across-column, g.longestRun), row / g.down, row % g.down * g.side, column * g.side}
}

// pixels views an image of the given width as tiles that start every side pixels.
func (g tileGrid) pixels(data []float32, width, channels int) kernel.Tiles {
	return kernel.Tiles{Data: data, Step: g.side * channels, Row: width * channels, Column: channels}
}

// planes is a matrix for each position of a transformed tile.
type planes struct{ rowStride, planeStride int }

// newPlanes lays out matrices, without gaps between their rows if dense.
func newPlanes(rows, columns int, dense bool) planes {
	if !dense {
		columns = oddLines(columns)
	}
	return planes{columns, oddLines(quantizeRoom(rows * columns))}
}

// oddLines pads a stride to an odd number of cache lines, which spreads its
// rows over the cache's sets.
func oddLines(n int) int { return (ceilDiv(n, lineFloats) | 1) * lineFloats }

func (p planes) length() int { return positions*p.planeStride + kernel.Slack }

func (p planes) plane(data []float32, position int) []float32 { return data[position*p.planeStride:] }

// tiles views the rows from first on as transformed tiles.
func (p planes) tiles(data []float32, first int) kernel.Tiles {
	return kernel.Tiles{Data: data[first*p.rowStride:], Step: p.rowStride, Row: winograd.Tile * p.planeStride, Column: p.planeStride}
}
