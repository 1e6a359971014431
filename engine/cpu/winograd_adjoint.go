package cpu

import (
	"slices"

	"frost/engine"
	"frost/engine/cpu/kernel"
	"frost/engine/cpu/winograd"
)

// adjoint is the gradient of a Winograd convolution of a gather, such as mirrored
// padding, in the gather's input. It runs the algorithm backwards on the same tiles,
// and adds their overlapping results where they came from. As a convolution of its
// own it would need more tiles, to cover the padding, and a pass to fold that in.
type adjoint struct {
	*tiled
	rows, columns [][]move // for each tile along the axis
	// A job takes a band of rows of tiles. Neighbours overlap, so they run in turn.
	// The batches are those of one band.
	bands int
}

// move says that count positions of a tile, from one on, go to the result's from another.
type move struct{ from, to, count int }

// movesOf follows each tile's positions through the zeros around a gather, and through it.
func movesOf(gather engine.Taps, pad, tiles, side int) [][]move {
	moves := make([][]move, tiles)
	for tile := range moves {
		for from := range winograd.Tile {
			at := tile*side + from - pad
			if at < 0 || at >= len(gather) || len(gather[at]) == 0 {
				continue
			}
			if n := len(moves[tile]); n > 0 {
				if last := &moves[tile][n-1]; last.from+last.count == from && last.to+last.count == gather[at][0].Source {
					last.count++
					continue
				}
			}
			moves[tile] = append(moves[tile], move{from, gather[at][0].Source, 1})
		}
	}
	return moves
}

// adjointConv computes conv, whose dst is the gather's input, unless the gather strays too far.
func (c *compiler) adjointConv(conv *convolution, scheme winograd.Scheme, gather engine.Resample) bool {
	t := c.newTiled(conv, scheme, scheme.OutputGrad, conv.src.height, conv.src.width)
	batches := t.countBatches()
	a := &adjoint{
		tiled: t, rows: movesOf(gather.Rows, conv.Pad, t.grid.down, t.grid.side), columns: movesOf(gather.Columns, conv.Pad, t.grid.across, t.grid.side),
		bands: min(t.grid.down, ceilDiv(batches, t.grid.images)),
	}
	if !a.bandsAreApart() {
		return false
	}
	a.batches = ceilDiv(batches, a.bands*t.grid.images)
	c.prepare(t, ceilDiv(ceilDiv(t.grid.down, a.bands)*t.grid.across, a.batches), t.grid.images*ceilDiv(a.bands, 2))
	c.spans(conv.dst.length, 1, func(_ *worker, first, end int) { clear(conv.dst.data()[first:end]) })
	for parity := range min(2, a.bands) {
		bands := (a.bands + 1 - parity) / 2
		c.products(t.grid.images*bands*t.panelGroups, func(w *worker, job int) {
			a.run(w, job/t.panelGroups/bands, job/t.panelGroups%bands*2+parity, job%t.panelGroups)
		})
	}
	return true
}

// bandsAreApart reports whether no two bands that run at once reach the same row.
func (a *adjoint) bandsAreApart() bool {
	owners := map[[2]int]int{} // by row and parity
	for band := range a.bands {
		first, end := part(a.grid.down, a.bands, band)
		for _, m := range slices.Concat(a.rows[first:end]...) {
			for row := m.to; row < m.to+m.count; row++ {
				if owner, owned := owners[[2]int{row, band % 2}]; owned && owner != band {
					return false
				}
				owners[[2]int{row, band % 2}] = band
			}
		}
	}
	return true
}

func (a *adjoint) run(w *worker, image, band, group int) {
	top, bottom := part(a.grid.down, a.bands, band)
	start := (image*a.grid.down + top) * a.grid.across
	for batch := range a.batches {
		first, end := part((bottom-top)*a.grid.across, a.batches, batch)
		columns := a.multiplyTiles(w, start+first, start+end, group)
		for run := range a.grid.runs(start+first, start+end) {
			a.scatter(w, run, a.productPlanes.tiles(a.products.of(w)[columns.first:], run.first-start-first), columns)
		}
	}
}

func (a *adjoint) scatter(w *worker, run tileRun, products kernel.Tiles, channels span) {
	const side = winograd.Tile
	tile := kernel.Tiles{Data: a.patch.of(w), Row: side * channels.count, Column: channels.count}
	for i := range run.count {
		w.Transform(winograd.InputGrad, tile, products, 1, channels.count)
		products.Data = products.Data[products.Step:]
		for _, down := range a.rows[run.top/a.grid.side] {
			for _, across := range a.columns[run.left/a.grid.side+i] {
				a.dst.add(w, tile.Data[down.from*tile.Row+across.from*tile.Column:], side, region{run.image, down.to, across.to, down.count, across.count}, channels)
			}
		}
	}
}
