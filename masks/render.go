package masks

// tap says which two cells an output pixel lies between on one axis.
type tap struct {
	before, after int
	fraction      float64
}

// render blends a value of the fine and the coarse patches, and spreads it over
// the pixels. It works on cells the size of the smaller patch, within which
// nothing varies.
func (a *Analysis) render(value func(s *Scale, patch int) float64) *Mask {
	padded, cell := a.evidence.luminance, min(a.Fine.PatchSize, a.Coarse.PatchSize)
	columns := a.taps(a.Width, padded.width, cell)
	cells, stripes := make([]float64, padded.width/cell), newPlane(a.Width, padded.height/cell)
	for y := range stripes.height {
		for x := range cells {
			fine, coarse := a.Fine.PatchAt(x*cell, y*cell), a.Coarse.PatchAt(x*cell, y*cell)
			cells[x] = clip(lerp(value(a.Coarse, coarse), value(a.Fine, fine), a.params.FineWeight))
		}
		stripe := stripes.row(y)
		for x, t := range columns {
			stripe[x] = lerp(cells[t.before], cells[t.after], t.fraction)
		}
	}
	return blendStripes(stripes, a.taps(a.Height, padded.height, cell))
}

func blendStripes(stripes plane, rows []tap) *Mask {
	mask := newMask(stripes.width, len(rows))
	for y, t := range rows {
		out, before, after := mask.row(y), stripes.row(t.before), stripes.row(t.after)
		if y > 0 && rows[y-1] == t {
			copy(out, mask.row(y-1))
			continue
		}
		for x := range out {
			out[x] = float32(lerp(before[x], after[x], t.fraction))
		}
	}
	return mask
}

// taps maps an axis of the image onto the cells of its padded axis: pixel for
// pixel or, on FROST's grid, bilinearly with the ends aligned.
func (a *Analysis) taps(length, padded, cell int) []tap {
	step := 1.0
	if a.squeeze {
		step = float64(padded-1) / float64(length-1)
	}
	taps := make([]tap, length)
	for i := range taps {
		position := float64(float64(i) * step)
		pixel := int(position)
		taps[i] = tap{before: pixel / cell, after: min(pixel+1, padded-1) / cell}
		if taps[i].before != taps[i].after {
			taps[i].fraction = position - float64(pixel)
		}
	}
	return taps
}
