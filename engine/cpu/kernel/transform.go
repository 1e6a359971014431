package kernel

import (
	"unsafe"

	"frost/engine/cpu/winograd"
)

// Tiles is a series of small square grids of channel vectors. Channel c at
// (row, column) of tile t is Data[t*Step + row*Row + column*Column + c].
type Tiles struct {
	Data              []float32
	Step, Row, Column int
}

// transformArgs is a transform as assembly reads it: strides in bytes.
type transformArgs struct {
	src, high, dst, spills, scales *float32
	srcSkip, srcRow, srcColumn     int // a skip leads from a tile's last channel to the next tile
	dstSkip, dstRow, dstColumn     int
	highRow, count, vectors        int
	gap                            uintptr // from src to high
	scale                          uintptr //nolint:unused // assembly's own state
}

// Transform sets each of count tiles of dst to T·X·Tᵀ of the tile X of src, for
// every channel.
func (r *Runner) Transform(t winograd.Transform, dst, src Tiles, count, channels int) {
	matrix, set := winograd.Matrices[t], r.set.widest(channels)
	if set == plain {
		for tile := range count {
			for channel := range channels {
				transformPlain(matrix, dst.from(tile*dst.Step+channel), src.from(tile*src.Step+channel))
			}
		}
		return
	}
	for first, width := range set.cover(channels) {
		set.transforms[t](r.describeTransform(set, matrix, dst.from(first), src.from(first), count, width))
	}
}

// TransformPairs is one of winograd.Rounded, of src and of tiles that differ only in
// their Data and Row, into pairs. Each result is multiplied by its channel's scale,
// and divided by its position's winograd.Gains.
func (r *Runner) TransformPairs(t winograd.Transform, dst, src Tiles, others Strided, scales []float32, count, channels int) {
	matrix, set, high := winograd.Matrices[t], r.set.widest(channels), Tiles{others.Data, src.Step, others.Stride, src.Column}
	if set.pairTransforms == nil {
		for tile := range count {
			for channel, scale := range scales[:channels] {
				at := tile*src.Step + channel
				transformPairPlain(t, dst.from(tile*dst.Step+channel), src.from(at), high.from(at), scale)
			}
		}
		return
	}
	for first, width := range set.cover(channels) {
		args := r.describeTransform(set, matrix, dst.from(first), src.from(first), count, width)
		args.high, _, args.highRow, _ = high.from(first).inBytes(width, count, len(matrix[0]))
		args.scales, args.gap = reach(scales[first:], width-1), uintptr(unsafe.Pointer(args.high))-uintptr(unsafe.Pointer(args.src))
		set.pairTransforms[t](args)
	}
}

func (r *Runner) describeTransform(set *Set, matrix winograd.Matrix, dst, src Tiles, count, width int) *transformArgs {
	args := &r.transform
	args.src, args.srcSkip, args.srcRow, args.srcColumn = src.inBytes(width, count, len(matrix[0]))
	args.dst, args.dstSkip, args.dstRow, args.dstColumn = dst.inBytes(width, count, len(matrix))
	args.spills, args.count, args.vectors = &r.spills[0], count, set.vectorsIn(width)
	return args
}

func (t Tiles) from(offset int) Tiles {
	t.Data = t.Data[offset:]
	return t
}

// inBytes checks that the tiles are within their data.
func (t Tiles) inBytes(width, count, side int) (data *float32, skip, row, column int) {
	data = reach(t.Data, (count-1)*t.Step+(side-1)*(t.Row+t.Column)+width-1)
	return data, (t.Step - width) * floatBytes, t.Row * floatBytes, t.Column * floatBytes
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

func transformPairPlain(t winograd.Transform, dst, src, other Tiles, scale float32) {
	var low, high [winograd.Tile * winograd.Tile]float32
	transformPlain(winograd.Matrices[t], Tiles{Data: low[:], Row: winograd.Tile, Column: 1}, src)
	transformPlain(winograd.Matrices[t], Tiles{Data: high[:], Row: winograd.Tile, Column: 1}, other)
	for position, gain := range winograd.Gains[t] {
		dst.Data[position/winograd.Tile*dst.Row+position%winograd.Tile*dst.Column] = pairOf(low[position]*scale/gain, high[position]*scale/gain)
	}
}
