package blend

import (
	"image"
	"runtime"
	"sync"

	"frost/internal/cellgrid"
	"frost/photo/resize"
)

// bandPixels is the fewest pixels that are worth a goroutine.
const bandPixels = 1 << 17

// View is a box of the photo, at the size that it is to be drawn in.
type View struct {
	Box   resize.Box
	Photo *image.NRGBA
	// coarse is the working picture at the same size, if the view keeps that.
	coarse *image.NRGBA
}

// NewView returns a view that is quick to draw again and again, for blends of this working picture.
func NewView(photo, working *image.NRGBA, box resize.Box, size image.Point) View {
	return View{box, resize.Part(photo, box, size, resize.Bicubic), resize.Part(working, box, size, resize.Lanczos)}
}

// Draw returns the result in a view, with the photo's alpha. It enlarges the
// translation, and adds what the same enlarging of the working picture lacks of
// the photo. A network that changes nothing therefore gives the photo back.
func (b *Blend) Draw(view View) *image.NRGBA {
	size := view.Photo.Rect.Size()
	result := resize.Part(b.locked, view.Box, size, resize.Lanczos)
	if b.gains != nil && view.coarse == nil {
		view.coarse = resize.Part(b.working, view.Box, size, resize.Lanczos)
	}
	inBands(size, func(top, bottom int) { b.finishRows(result, view, top, bottom) })
	return result
}

// inBands shares a picture's rows among the cores.
func inBands(size image.Point, draw func(top, bottom int)) {
	var group sync.WaitGroup
	bands := min(runtime.GOMAXPROCS(0), size.Y, 1+size.X*size.Y/bandPixels)
	for band := range bands {
		group.Go(func() { draw(band*size.Y/bands, (band+1)*size.Y/bands) })
	}
	group.Wait()
}

func (b *Blend) finishRows(result *image.NRGBA, view View, top, bottom int) {
	size := result.Rect.Size()
	if b.gains != nil {
		gains := b.gains.Sample(view.Box, size)
		for y := top; y < bottom; y++ {
			addDetail(row(result, y), row(view.Photo, y), row(view.coarse, y), gains.Cells(y), gains.Columns)
		}
	}
	if b.protect != nil {
		protect, levels := cellgrid.OfGray(b.protect).Sample(view.Box, size), make([]float32, size.X)
		for y := top; y < bottom; y++ {
			protect.Fill(levels, y)
			keepOriginal(row(result, y), row(view.Photo, y), levels)
		}
	}
	for y := top; y < bottom; y++ {
		copyAlpha(row(result, y), row(view.Photo, y))
	}
}

func row(img *image.NRGBA, y int) []uint8 { return img.Pix[y*img.Stride:][:4*img.Rect.Dx()] }

func keepOriginal(result, photo []uint8, levels []float32) {
	for x, level := range levels {
		for i := 4 * x; level > 0 && i < 4*x+3; i++ {
			result[i] = cellgrid.Byte(cellgrid.Lerp(float32(result[i]), float32(photo[i]), level/255))
		}
	}
}

func copyAlpha(result, photo []uint8) {
	result = result[:len(photo)]
	for i := 3; i < len(photo); i += 4 {
		result[i] = photo[i]
	}
}
