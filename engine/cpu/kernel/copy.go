package kernel

// Copy copies a rows × columns matrix to memory apart from it.
func (r *Runner) Copy(dst, src Strided, rows, columns int) {
	if rows == 0 {
		return
	}
	set := r.set.widest(columns)
	if columns <= fewColumns {
		copyNarrow(dst, src, rows, columns)
		return
	}
	if set == plain {
		for row := range rows {
			copy(dst.Data[row*dst.Stride:][:columns], src.Data[row*src.Stride:])
		}
		return
	}
	for first, width := range set.cover(columns) {
		r.Map(Affine, Constants{1}, rows, width, dst.from(0, first), src.from(0, first))
	}
}

// fewColumns is the widest row, such as a pixel of a picture, that is not worth a call.
const fewColumns = 4

func copyNarrow(dst, src Strided, rows, columns int) {
	for column := range columns {
		for to, from, left := column, column, rows; left > 0; to, from, left = to+dst.Stride, from+src.Stride, left-1 {
			dst.Data[to] = src.Data[from]
		}
	}
}

// transposeArgs is a transposition of whole square blocks, with strides in bytes.
type transposeArgs struct {
	src, dst       *float32
	srcRow, dstRow int
	down, across   int // blocks, in src
}

// Transpose copies the rows × columns matrix src into dst, which is columns × rows.
func (r *Runner) Transpose(dst, src Strided, rows, columns int) {
	set := r.set.widest(min(rows, columns))
	for set != plain && set.transpose == nil {
		set = set.narrower
	}
	if set == plain {
		for row := range rows {
			for column, element := range src.Data[row*src.Stride:][:columns] {
				dst.Data[column*dst.Stride+row] = element
			}
		}
		return
	}
	for top, height := range set.cover(rows) {
		for left, width := range set.cover(columns) {
			r.transpose = transposeArgs{
				src: reach(src.from(top, left).Data, (height-1)*src.Stride+width-1), srcRow: src.Stride * floatBytes,
				dst: reach(dst.from(left, top).Data, (width-1)*dst.Stride+height-1), dstRow: dst.Stride * floatBytes,
				down: set.vectorsIn(height), across: set.vectorsIn(width),
			}
			set.transpose(&r.transpose)
		}
	}
}
