package kernel

// transposeArgs is a transposition of whole square blocks, with strides in bytes.
type transposeArgs struct {
	src, dst       *float32
	srcRow, dstRow int
	down, across   int // blocks, in src
}

// Transpose copies the rows × columns matrix src into dst, which is columns × rows.
func (r *Runner) Transpose(dst, src Strided, rows, columns int) {
	set := r.set
	for set.narrower != nil && (set.transpose == nil || min(rows, columns) < set.Lanes) {
		set = set.narrower
	}
	blockRows, blockColumns := 0, 0
	if set.narrower != nil {
		blockRows, blockColumns = rows&^(set.Lanes-1), columns&^(set.Lanes-1)
		r.transpose = transposeArgs{
			src: reach(src.Data, (rows-1)*src.Stride+columns-1), srcRow: src.Stride * floatBytes,
			dst: reach(dst.Data, (columns-1)*dst.Stride+rows-1), dstRow: dst.Stride * floatBytes,
			down: rows / set.Lanes, across: columns / set.Lanes,
		}
		set.transpose(&r.transpose)
	}
	for row := range rows {
		first := 0
		if row < blockRows {
			first = blockColumns
		}
		for column := first; column < columns; column++ {
			dst.Data[column*dst.Stride+row] = src.Data[row*src.Stride+column]
		}
	}
}
