package resize

import (
	"encoding/binary"
	"image"
	"runtime"
	"sync"
)

// pixel holds two channels per word, 32 bits apart, so that one multiplication
// weights both. A weighted sum of 8-bit values always fits in its 32 bits.
type pixel struct{ redBlue, greenAlpha int64 }

const (
	// half rounds both lanes to nearest when their fractions are dropped.
	half = (1<<32 | 1) << (weightBits - 1)
	// bandWork is the fewest multiply-adds that are worth a goroutine.
	bandWork = 1 << 20
)

func unpack(pixels []pixel, pix []uint8) {
	const lanes = 0xff<<32 | 0xff
	for x := range pixels {
		v := int64(binary.LittleEndian.Uint32(pix[4*x:]))
		v = v&0xffff | v>>16<<32
		pixels[x] = pixel{v & lanes, v >> 8 & lanes}
	}
}

func (p pixel) plus(q pixel, weight int64) pixel {
	return pixel{p.redBlue + q.redBlue*weight, p.greenAlpha + q.greenAlpha*weight}
}

// pack turns a weighted sum into four clamped bytes.
func (p pixel) pack() uint32 {
	const overflow = 0xc0000000_c0000000
	if uint64(p.redBlue|p.greenAlpha)&overflow != 0 {
		return clamp(p.redBlue) | clamp(p.greenAlpha)<<8
	}
	const lanes = 0xff<<32 | 0xff
	v := p.redBlue>>weightBits&lanes | p.greenAlpha>>weightBits&lanes<<8
	return uint32(v | v>>16)
}

// clamp returns the two lanes of sum as bytes 0 and 2.
func clamp(sum int64) uint32 {
	low := int32(sum)
	high := int32((sum - int64(low)) >> 32) // a negative low lane borrowed from it
	return uint32(min(max(low>>weightBits, 0), 255) | min(max(high>>weightBits, 0), 255)<<16)
}

func horizontal(src *image.NRGBA, windows []window) *image.NRGBA {
	dst := image.NewNRGBA(image.Rect(0, 0, len(windows), src.Rect.Dy()))
	inBands(dst, windows, func(top, bottom int) {
		pixels := make([]pixel, src.Rect.Dx())
		for y := top; y < bottom; y++ {
			unpack(pixels, row(src, y))
			filterRow(row(dst, y), pixels, windows)
		}
	})
	return dst
}

func filterRow(out []uint8, pixels []pixel, windows []window) {
	for x, w := range windows {
		sum := pixel{half, half}
		for j, p := range pixels[w.first:][:len(w.weights)] {
			sum = sum.plus(p, w.weights[j])
		}
		binary.LittleEndian.PutUint32(out[4*x:], sum.pack())
	}
}

func vertical(src *image.NRGBA, windows []window) *image.NRGBA {
	dst := image.NewNRGBA(image.Rect(0, 0, src.Rect.Dx(), len(windows)))
	inBands(dst, windows, func(top, bottom int) {
		for y := top; y < bottom; y++ {
			blendRows(row(dst, y), src.Pix[windows[y].first*src.Stride:], src.Stride, windows[y].weights)
		}
	})
	return dst
}

func blendRows(out, rows []uint8, stride int, weights []int64) {
	const lanes = 0xff<<32 | 0xff
	for x := 0; x < len(out); x += 4 {
		sum, at := pixel{half, half}, x
		for _, weight := range weights {
			v := int64(binary.LittleEndian.Uint32(rows[at : at+4 : at+4]))
			v = v&0xffff | v>>16<<32
			sum = sum.plus(pixel{v & lanes, v >> 8 & lanes}, weight)
			at += stride
		}
		binary.LittleEndian.PutUint32(out[x:], sum.pack())
	}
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
