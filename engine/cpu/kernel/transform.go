package kernel

import "frost/engine/cpu/winograd"

// Tiles is a series of small square grids of channel vectors. Channel c at
// (row, column) of tile t is Data[t*Step + row*Row + column*Column + c].
type Tiles struct {
	Data              []float32
	Step, Row, Column int
}

// transformArgs is a transform as assembly reads it: strides in bytes.
type transformArgs struct {
	src, dst, halfway          *float32
	srcStep, srcRow, srcColumn int
	dstStep, dstRow, dstColumn int
	count, vectors             int
}

// Transform sets each of count tiles of dst to T·X·Tᵀ of the tile X of src, for
// every channel.
func (r *Runner) Transform(t winograd.Transform, dst, src Tiles, count, channels int) {
	matrix := winograd.Matrices[t]
	set, args := r.set.widest(channels), &r.transform
	if set == plain {
		for tile := range count {
			for channel := range channels {
				transformPlain(matrix, dst.from(tile*dst.Step+channel), src.from(tile*src.Step+channel))
			}
		}
		return
	}
	for first, width := range set.cover(channels) {
		args.src, args.srcStep, args.srcRow, args.srcColumn = src.inBytes(first, width, count, len(matrix[0]))
		args.dst, args.dstStep, args.dstRow, args.dstColumn = dst.inBytes(first, width, count, len(matrix))
		args.halfway, args.count, args.vectors = &r.halfway[0], count, set.vectorsIn(width)
		set.transforms[t](args)
	}
}

func (t Tiles) from(offset int) Tiles {
	t.Data = t.Data[offset:]
	return t
}

func (t Tiles) inBytes(first, width, count, side int) (data *float32, step, row, column int) {
	data = reach(t.Data[first:], (count-1)*t.Step+(side-1)*(t.Row+t.Column)+width-1)
	return data, t.Step * floatBytes, t.Row * floatBytes, t.Column * floatBytes
}

func transformPlain(matrix winograd.Matrix, dst, src Tiles) {
	for row, left := range matrix {
		var halfway [winograd.Tile]float32
		for k, weight := range left {
			for column := range left {
				halfway[column] += weight * src.Data[k*src.Row+column*src.Column]
			}
		}
		for column, right := range matrix {
			var sum float32
			for k, weight := range right {
				sum += weight * halfway[k]
			}
			dst.Data[row*dst.Row+column*dst.Column] = sum
		}
	}
}
