package resize

import (
	"encoding/binary"
	"image"
	"runtime"
	"sync"
)

// Both passes work on pairs: two pixels side by side in 64 bits. One channel of
// a pair is two lanes 32 bits apart, which one multiplication weights together.
// A weighted sum of bytes always fits in its lane.
const (
	lanes = 0xff<<32 | 0xff
	// half rounds both lanes to nearest when their fractions are dropped.
	half = (1<<32 | 1) << (weightBits - 1)
	// outOfRange has the bits that are set in a lane below 0 or above 255.
	outOfRange = 0xc0000000_c0000000
	// bandWork is the fewest multiply-adds that are worth a goroutine.
	bandWork = 1 << 20
)

// weigh returns the weighted sum of the pairs that start at at, stride bytes apart.
func weigh(pix []uint8, at, stride int, weights []int64) uint64 {
	var r, g, b, a int64 = half, half, half, half
	for _, weight := range weights {
		pair := int64(binary.LittleEndian.Uint64(pix[at : at+8 : at+8]))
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

// horizontal pairs each pixel with the one below it.
func horizontal(src *image.NRGBA, windows []window) *image.NRGBA {
	dst := newImage(len(windows), src.Rect.Dy())
	inBands(dst, windows, func(top, bottom int) {
		pairs := make([]uint8, 8*src.Rect.Dx())
		for y := top; y < bottom; y += 2 {
			below := min(y+1, bottom-1)
			interleave(pairs, row(src, y), row(src, below))
			upper, lower := row(dst, y), row(dst, below)
			for x, w := range windows {
				pair := weigh(pairs, 8*w.first, 8, w.weights)
				binary.LittleEndian.PutUint32(upper[4*x:], uint32(pair))
				binary.LittleEndian.PutUint32(lower[4*x:], uint32(pair>>32))
			}
		}
	})
	return dst
}

func interleave(pairs, upper, lower []uint8) {
	for x := 0; x < len(upper); x += 4 {
		first, second := binary.LittleEndian.Uint32(upper[x:x+4:x+4]), binary.LittleEndian.Uint32(lower[x:x+4:x+4])
		binary.LittleEndian.PutUint64(pairs[2*x:2*x+8:2*x+8], uint64(first)|uint64(second)<<32)
	}
}

// vertical pairs each pixel with the next in memory, so src must come from newImage.
func vertical(src *image.NRGBA, windows []window) *image.NRGBA {
	dst := newImage(src.Rect.Dx(), len(windows))
	inBands(dst, windows, func(top, bottom int) {
		for y := top; y < bottom; y++ {
			out, rows, weights := row(dst, y), src.Pix[windows[y].first*src.Stride:], windows[y].weights
			x := 0
			for ; x+8 <= len(out); x += 8 {
				binary.LittleEndian.PutUint64(out[x:x+8:x+8], weigh(rows, x, src.Stride, weights))
			}
			if x < len(out) {
				binary.LittleEndian.PutUint32(out[x:], uint32(weigh(rows, x, src.Stride, weights)))
			}
		}
	})
	return dst
}

// newImage leaves room for a partner of the last pixel.
func newImage(width, height int) *image.NRGBA {
	size := 4 * width * height
	return &image.NRGBA{Pix: make([]uint8, size, size+4), Stride: 4 * width, Rect: image.Rect(0, 0, width, height)}
}

// inBands shares the rows of dst among as many cores as the work is worth.
func inBands(dst *image.NRGBA, windows []window, fill func(top, bottom int)) {
	height := dst.Rect.Dy()
	work := dst.Rect.Dx() * height * len(windows[len(windows)/2].weights)
	bands := min(runtime.GOMAXPROCS(0), height, 1+work/bandWork)
	var group sync.WaitGroup
	for band := 1; band < bands; band++ {
		group.Go(func() { fill(band*height/bands, (band+1)*height/bands) })
	}
	fill(0, height/bands)
	group.Wait()
}
