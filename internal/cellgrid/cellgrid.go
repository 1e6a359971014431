// Package cellgrid holds smooth maps of a picture as a few numbers per square
// cell, and reads them back bilinearly at any size.
package cellgrid

import (
	"image"

	"frost/photo/resize"
)

// Grid holds channel c of the cell in column x and row y at (y*Columns+x)*Channels+c.
type Grid[T uint8 | float32] struct {
	Columns, Rows, Channels int
	Values                  []T

	picture image.Point
	cell    int
}

// New returns zeroed cells of cell x cell pixels that cover a picture.
func New(picture image.Point, cell, channels int) *Grid[float32] {
	columns, rows := (picture.X+cell-1)/cell, (picture.Y+cell-1)/cell
	return &Grid[float32]{columns, rows, channels, make([]float32, columns*rows*channels), picture, cell}
}

// OfGray views a picture without padding as a grid of one-pixel cells.
func OfGray(img *image.Gray) *Grid[uint8] {
	return &Grid[uint8]{img.Rect.Dx(), img.Rect.Dy(), 1, img.Pix, img.Rect.Size(), 1}
}

// Row returns the channels of a row of cells.
func (g *Grid[T]) Row(y int) []T { return g.Values[y*g.Columns*g.Channels:][:g.Columns*g.Channels] }

// Cell returns the channels of the cell with an index in row-major order.
func (g *Grid[T]) Cell(index int) []T { return g.Values[index*g.Channels:][:g.Channels] }

// Len is the number of cells.
func (g *Grid[T]) Len() int { return g.Columns * g.Rows }

// Spread replaces each cell by the sum of the 3x3 cells around it.
func Spread(g *Grid[float32]) {
	for y := range g.Rows {
		spread(g.Row(y), g.Channels)
	}
	spread(g.Values, g.Columns*g.Channels)
}

// spread adds to each value those that lie a step before and after it.
func spread(values []float32, step int) {
	before := make([]float32, step)
	for ; len(values) > step; values = values[step:] {
		here, after := values[:len(before)], values[step:][:len(before)]
		for i, own := range here {
			here[i], before[i] = before[i]+own+after[i], own
		}
	}
	for i := range values {
		values[i] += before[i]
	}
}

// Tap places a pixel at Fraction of the way from cell Index to the next.
type Tap struct {
	Index    int32
	Fraction float32
}

// Sampler reads a part of a grid's picture at a size of its own, row by row.
type Sampler[T uint8 | float32] struct {
	// Columns has the place of each pixel of a row among the cells that Cells returns.
	Columns []Tap

	grid *Grid[T]
	rows []Tap
	line []float32
}

// Sample returns a sampler, for one goroutine.
func (g *Grid[T]) Sample(box resize.Box, size image.Point) *Sampler[T] {
	width, height := float64(g.picture.X)/float64(g.cell), float64(g.picture.Y)/float64(g.cell)
	return &Sampler[T]{
		Columns: taps(box.Left*width, box.Right*width, g.Columns, size.X),
		rows:    taps(box.Top*height, box.Bottom*height, g.Rows, size.Y),
		grid:    g,
		line:    make([]float32, (g.Columns+1)*g.Channels),
	}
}

func taps(from, to float64, cells, pixels int) []Tap {
	places, step := make([]Tap, pixels), (to-from)/float64(pixels)
	for i := range places {
		position := min(max(from+(float64(i)+0.5)*step-0.5, 0), float64(cells-1))
		places[i] = Tap{int32(position), float32(position - float64(int(position)))}
	}
	return places
}

// Cells returns the cells at the height of pixel row y, and one more that only
// ever gets a zero weight. They last until the next call.
func (s *Sampler[T]) Cells(y int) []float32 {
	tap := s.rows[y]
	above := s.grid.Row(int(tap.Index))
	below, line := s.grid.Row(min(int(tap.Index)+1, s.grid.Rows-1))[:len(above)], s.line[:len(above)]
	for i, value := range above {
		line[i] = Lerp(float32(value), float32(below[i]), tap.Fraction)
	}
	return s.line
}

// Fill writes pixel row y of a grid with one channel.
func (s *Sampler[T]) Fill(row []float32, y int) {
	cells := s.Cells(y)
	for x, tap := range s.Columns {
		row[x] = Lerp(cells[tap.Index], cells[tap.Index+1], tap.Fraction)
	}
}

// Lerp goes a fraction of the way from one value to another.
func Lerp(from, to, fraction float32) float32 { return from + (to-from)*fraction }

// Byte rounds a level and holds it within 0..255.
func Byte(level float32) uint8 { return uint8(min(max(int32(level+0.5), 0), 255)) }
