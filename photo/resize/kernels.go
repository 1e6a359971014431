package resize

import "encoding/binary"

// weighGo works on pairs: two pixels side by side in 64 bits. One channel of a
// pair is two lanes 32 bits apart, which one multiplication weights together.
// A weighted sum of bytes always fits in its lane.
const (
	lanes = 0xff<<32 | 0xff
	// half rounds both lanes to nearest when their fractions are dropped.
	half = (1<<32 | 1) << (weightBits - 1)
	// outOfRange has the bits that are set in a lane below 0 or above 255.
	outOfRange = 0xc0000000_c0000000
)

// weighGo sets out to the weighted sum of rows that start stride bytes apart.
// It may read one pixel past the end of a row.
func weighGo(out, rows []uint8, stride int, weights []int32) {
	x := 0
	for ; x+8 <= len(out); x += 8 {
		binary.LittleEndian.PutUint64(out[x:x+8:x+8], weighPair(rows, x, stride, weights))
	}
	if x < len(out) {
		binary.LittleEndian.PutUint32(out[x:], uint32(weighPair(rows, x, stride, weights)))
	}
}

// weighPair returns the weighted sum of the pairs that start at at, stride bytes apart.
func weighPair(pix []uint8, at, stride int, weights []int32) uint64 {
	var r, g, b, a int64 = half, half, half, half
	for _, narrow := range weights {
		pair, weight := int64(binary.LittleEndian.Uint64(pix[at:at+8:at+8])), int64(narrow)
		r += pair & lanes * weight
		g += pair >> 8 & lanes * weight
		b += pair >> 16 & lanes * weight
		a += pair >> 24 & lanes * weight
		at += stride
	}
	if uint64(r|g|b|a)&outOfRange != 0 {
		r, g, b, a = clamp(r), clamp(g), clamp(b), clamp(a)
	}
	return uint64(r>>weightBits&lanes | g>>weightBits&lanes<<8 | b>>weightBits&lanes<<16 | a>>weightBits&lanes<<24)
}

func clamp(sum int64) int64 {
	const largest = 255 << weightBits
	low := int64(int32(sum))
	high := (sum - low) >> 32 // a negative low lane borrowed from it
	return min(max(low, 0), largest) | min(max(high, 0), largest)<<32
}

// transposeGo turns width x height pixels of src into height x width of dst.
func transposeGo(dst []uint8, dstStride int, src []uint8, srcStride, width, height int) {
	for y := range height {
		for x := range width {
			from, to := y*srcStride+4*x, x*dstStride+4*y
			*(*[4]uint8)(dst[to:]) = [4]uint8(src[from:])
		}
	}
}
