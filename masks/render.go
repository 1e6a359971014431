package masks

// Mosaic is a mask as a grid of flat tiles: the value at (x, y) in Tiles covers
// Widths[x] by Heights[y] pixels.
type Mosaic struct {
	Tiles           *Mask
	Widths, Heights []int
}

// Size is the mask's, in pixels.
func (m *Mosaic) Size() (width, height int) { return total(m.Widths), total(m.Heights) }

// Row returns the values of one row of tiles.
func (m *Mosaic) Row(y int) []float32 { return m.Tiles.row(y) }

// Mean is the average over the pixels.
func (m *Mosaic) Mean() float64 {
	sum := 0.0
	for y, height := range m.Heights {
		for x, v := range m.Row(y) {
			sum += float64(v) * float64(m.Widths[x]*height)
		}
	}
	width, height := m.Size()
	return sum / float64(width*height)
}

func (m *Mosaic) expand() *Mask {
	mask := newMask(m.Size())
	tileOfColumn := make([]int, 0, mask.Width)
	for tile, width := range m.Widths {
		for range width {
			tileOfColumn = append(tileOfColumn, tile)
		}
	}
	top := 0
	for y, height := range m.Heights {
		tiles, first := m.Row(y), mask.row(top)
		for x, tile := range tileOfColumn[:len(first)] {
			first[x] = tiles[tile]
		}
		for below := 1; below < height; below++ {
			copy(mask.row(top+below), first)
		}
		top += height
	}
	return mask
}

// tap says which two cells an output pixel lies between on one axis.
type tap struct {
	before, after int
	fraction      float64
}

// render blends a value of the fine and the coarse patches, and spreads it over
// the pixels. It works on cells the size of the smaller patch, within which
// nothing varies.
func (a *Analysis) render(value func(s *Scale, patch int) float64) *Mosaic {
	cell := min(a.Fine.PatchSize, a.Coarse.PatchSize)
	cells := a.Fine.onCells(cell, value)
	for i, coarse := range a.Coarse.onCells(cell, value).values {
		cells.values[i] = clip(lerp(coarse, cells.values[i], a.params.FineWeight))
	}
	columns, widths := a.taps(a.Width, cell)
	rows, heights := a.taps(a.Height, cell)
	stripes := newPlane(len(columns), cells.height)
	for y := range stripes.height {
		stripe, row := stripes.row(y), cells.row(y)
		for x, t := range columns {
			stripe[x] = lerp(row[t.before], row[t.after], t.fraction)
		}
	}
	tiles := newMask(len(columns), len(rows))
	for y, t := range rows {
		out, before, after := tiles.row(y), stripes.row(t.before), stripes.row(t.after)
		for x := range out {
			out[x] = float32(lerp(before[x], after[x], t.fraction))
		}
	}
	return &Mosaic{tiles, widths, heights}
}

// onCells gives each cell the value of the patch that it lies in.
func (s *Scale) onCells(cell int, value func(s *Scale, patch int) float64) plane {
	span := s.PatchSize / cell
	cells := newPlane(s.Columns*span, s.Rows*span)
	for row := range s.Rows {
		first := cells.row(row * span)
		for column := range s.Columns {
			fill(first[column*span:][:span], value(s, row*s.Columns+column))
		}
		for below := 1; below < span; below++ {
			copy(cells.row(row*span+below), first)
		}
	}
	return cells
}

// taps maps an axis of the image onto the cells of its padded axis: pixel for
// pixel or, on FROST's grid, bilinearly with the ends aligned. Each tap stands
// for a run of pixels.
func (a *Analysis) taps(length, cell int) (taps []tap, runs []int) {
	step, padded := 1.0, a.params.padded(length)
	if a.squeeze {
		step = float64(padded-1) / float64(length-1)
	}
	taps, runs = make([]tap, 0, 2*padded/cell), make([]int, 0, 2*padded/cell)
	for i := range length {
		position := float64(float64(i) * step)
		pixel := int(position)
		t := tap{pixel / cell, min(pixel+1, padded-1) / cell, position - float64(pixel)}
		if t.before == t.after || t.fraction == 0 {
			t = tap{t.before, t.before, 0}
		}
		if i == 0 || t != taps[len(taps)-1] {
			taps, runs = append(taps, t), append(runs, 0)
		}
		runs[len(runs)-1]++
	}
	return taps, runs
}
