package kernel

import "unsafe"

// Copy copies a rows × columns matrix to memory apart from it.
func (r *Runner) Copy(dst, src Strided, rows, columns int) {
	if rows == 0 || columns == 0 {
		return
	}
	set := r.set.widest(columns)
	if columns <= fewColumns {
		narrowCopies[columns-1](dst, src, rows, columns)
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

// Scale sets a rows × columns matrix to factor·src, or adds that to it.
func (r *Runner) Scale(dst, src Strided, rows, columns int, factor float32, adds bool) {
	switch {
	case columns <= fewColumns:
		scaleNarrow(dst, src, rows, columns, factor, adds)
	case adds:
		r.Map(Accumulate, Constants{factor}, rows, columns, dst, src)
	default:
		r.Map(Affine, Constants{factor}, rows, columns, dst, src)
	}
}

// fewColumns is the widest row, such as a pixel of a picture, that is not worth a call.
const fewColumns = 7

func scaleNarrow(dst, src Strided, rows, columns int, factor float32, adds bool) {
	for column := range columns {
		for to, from, left := column, column, rows; left > 0; to, from, left = to+dst.Stride, from+src.Stride, left-1 {
			term := factor * src.Data[from]
			if adds {
				term += dst.Data[to]
			}
			dst.Data[to] = term
		}
	}
}

var narrowCopies = [fewColumns]func(dst, src Strided, rows, columns int){
	copyRows[[1]float32], copyRows[[2]float32], copyRows[[3]float32], copyRows[[4]float32],
	copyRows[[5]float32], copyRows[[6]float32], copyRows[[7]float32],
}

// copyRows moves each row as one value, after checking the bounds once.
func copyRows[Row any](dst, src Strided, rows, columns int) {
	to := unsafe.Pointer(reach(dst.Data, (rows-1)*dst.Stride+columns-1))
	from := unsafe.Pointer(reach(src.Data, (rows-1)*src.Stride+columns-1))
	toStep, fromStep := dst.Stride*floatBytes, src.Stride*floatBytes
	for row := range rows {
		*(*Row)(unsafe.Add(to, row*toStep)) = *(*Row)(unsafe.Add(from, row*fromStep))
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
