package resize

import (
	"image"
	"runtime"
	"sync"
)

const (
	// stripRows of one column fill two cache lines.
	stripRows = 32
	// bandWork is the fewest weighted pixels that are worth a goroutine.
	bandWork = 1 << 23
)

// horizontal turns strips of rows on their side, where each column is a short row to weigh.
func horizontal(src *image.NRGBA, windows []window) *image.NRGBA {
	const stride = 4 * stripRows
	dst := newImage(len(windows), src.Rect.Dy())
	inBands(dst, windows, func(top, bottom int) {
		columns, weighed := make([]uint8, stride*src.Rect.Dx()), make([]uint8, stride*len(windows))
		for y := top; y < bottom; y += stripRows {
			rows := min(stripRows, bottom-y)
			transpose(columns, stride, src.Pix[y*src.Stride:], src.Stride, src.Rect.Dx(), rows)
			for x, w := range windows {
				weigh(weighed[x*stride:][:stride], columns[w.first*stride:], stride, w.weights)
			}
			transpose(dst.Pix[y*dst.Stride:], dst.Stride, weighed, stride, rows, len(windows))
		}
	})
	return dst
}

// vertical needs a src from newImage.
func vertical(src *image.NRGBA, windows []window) *image.NRGBA {
	dst := newImage(src.Rect.Dx(), len(windows))
	inBands(dst, windows, func(top, bottom int) {
		for y := top; y < bottom; y++ {
			weigh(row(dst, y), src.Pix[windows[y].first*src.Stride:], src.Stride, windows[y].weights)
		}
	})
	return dst
}

// newImage leaves room for weighGo to read past the last pixel.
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
