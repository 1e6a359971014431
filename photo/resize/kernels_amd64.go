package resize

import "golang.org/x/sys/cpu"

const vectorBytes = 32

func weigh(out, rows []uint8, stride int, weights []int32) {
	if !cpu.X86.HasAVX2 || len(out) < vectorBytes {
		weighGo(out, rows, stride, weights)
		return
	}
	weighAVX2(out, rows[:(len(weights)-1)*stride+len(out)], stride, weights)
}

func transpose(dst []uint8, dstStride int, src []uint8, srcStride, width, height int) {
	const side = 4
	if !cpu.X86.HasAVX2 || min(width, height) < side {
		transposeGo(dst, dstStride, src, srcStride, width, height)
		return
	}
	dst, src = dst[:(width-1)*dstStride+4*height], src[:(height-1)*srcStride+4*width]
	for top := 0; top < height; top += side {
		y := min(top, height-side)
		transposeFourRows(dst[4*y:], dstStride, src[y*srcStride:][:4*width], srcStride)
	}
}

// Both kernels end on a block that may overlap the one before, so they need one whole block.

func weighAVX2(out, rows []uint8, stride int, weights []int32)
func transposeFourRows(dst []uint8, dstStride int, first []uint8, srcStride int)
