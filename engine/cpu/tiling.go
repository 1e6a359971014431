package cpu

// tiling cuts a batch of grids into near-equal rectangles.
type tiling struct {
	images, height, width int
	down, across          int
}

// newTiling returns the coarsest tiling whose tiles fit. It keeps tiles wide,
// because a tile's width is the number of rows in its products.
func newTiling(images, height, width int, fits func(height, width int) bool) tiling {
	const narrowest = 24
	t := tiling{images, height, width, 1, 1}
	for !fits(t.largest()) {
		tileHeight, tileWidth := t.largest()
		switch {
		case tileWidth >= 2*narrowest && tileWidth > 4*tileHeight, tileHeight == 1 && tileWidth > narrowest:
			t.across++
		case tileHeight > 1:
			t.down++
		default:
			return t
		}
	}
	return t
}

// refine cuts more bands, while there are fewer tiles than wanted and each has
// enough positions to repay reading the weights.
func (t *tiling) refine(wanted int) {
	const fewestPositions = 64
	for t.count() < wanted && t.height/(t.down+1)*(t.width/t.across) >= fewestPositions {
		t.down++
	}
}

func (t tiling) count() int { return t.images * t.down * t.across }

func (t tiling) largest() (height, width int) {
	return ceilDiv(t.height, t.down), ceilDiv(t.width, t.across)
}

func (t tiling) at(index int) region {
	top, bottom := part(t.height, t.down, index/t.across%t.down)
	left, right := part(t.width, t.across, index%t.across)
	return region{index / t.across / t.down, top, left, bottom - top, right - left}
}
