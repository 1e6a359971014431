package model

import (
	"context"
	"image"
	"image/draw"
	"math"

	"frost/engine"
	"frost/photo/resize"
)

// tiling says when a picture is cut into tiles, and how large they are.
type tiling struct {
	// wholePixels is the most that are run in one pass.
	wholePixels int
	// side is that of the part of a tile that is kept, unless the halo is wider.
	side int
}

var defaultTiling = tiling{wholePixels: 1 << 21, side: 1024}

// tile is a stretch of one axis: the network sees from start on, and is trusted from keep to end.
type tile struct{ start, keep, end int }

// forwardTiled takes the normalisation statistics from one pass over the whole
// picture, shrunk to fit. Each tile then gives what an untiled pass with those
// statistics would, since its halo holds all that its pixels depend on.
func (t *Translator) forwardTiled(ctx context.Context, working *image.NRGBA, options Options, halo int) (*image.NRGBA, error) {
	size, report := working.Rect.Size(), engine.ProgressOf(ctx)
	grid := t.gridFor(size, options.Direction)
	multiple, _ := t.model.generators[options.Direction].Grid()
	halo = roundUp(halo, multiple)
	side := roundUp(max(t.tiling.side, halo), multiple)
	columns, width := cut(grid.X, side, halo)
	rows, height := cut(grid.Y, side, halo)
	passes, done := float64(1+len(rows)*len(columns)), 0.0
	ctx = engine.WithProgress(ctx, func(share float64) { report((done + share) / passes) })

	statistics, err := t.statisticsOf(ctx, working, options)
	if err != nil {
		return nil, err
	}
	result := image.NewNRGBA(working.Rect)
	for _, row := range rows {
		for _, column := range columns {
			done++
			origin, key := image.Pt(column.start, row.start), planKey{options.Direction, image.Pt(width, height), takeStatistics}
			values, _, err := t.run(ctx, key, pass{working, origin, options, statistics})
			if err != nil {
				return nil, err
			}
			kept := image.Rect(column.keep, row.keep, column.end, row.end)
			draw.Draw(result, kept, toPixels(values, width, key.grid), kept.Min.Sub(origin), draw.Src)
		}
	}
	return result, nil
}

func (t *Translator) statisticsOf(ctx context.Context, working *image.NRGBA, options Options) ([][]float32, error) {
	size := working.Rect.Size()
	scale := math.Sqrt(float64(t.tiling.wholePixels) / float64(size.X*size.Y))
	small := resize.RGB(working, max(int(scale*float64(size.X)), 1), max(int(scale*float64(size.Y)), 1), resize.Bicubic)
	key := planKey{options.Direction, t.gridFor(small.Rect.Size(), options.Direction), giveStatistics}
	_, statistics, err := t.run(ctx, key, pass{picture: small, options: options})
	return statistics, err
}

// cut covers an axis with tiles of one length, so that one plan serves them all.
func cut(extent, side, halo int) (tiles []tile, length int) {
	length = min(side+2*halo, extent)
	for keep := 0; keep < extent; keep = tiles[len(tiles)-1].end {
		next := tile{start: min(max(keep-halo, 0), extent-length), keep: keep, end: extent}
		if next.start+length < extent {
			next.end = next.start + length - halo
		}
		tiles = append(tiles, next)
	}
	return tiles, length
}

func roundUp(length, multiple int) int { return (length + multiple - 1) / multiple * multiple }
