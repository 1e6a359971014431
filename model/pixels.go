package model

import (
	"image"

	"frost/engine"
)

// levels maps a byte to [-1, 1], rounding as torchvision does.
var levels = func() (table [256]float32) {
	for v := range table {
		table[v] = (float32(v)/255 - 0.5) / 0.5
	}
	return table
}()

// FromPixels writes img's RGB into values as [h, w, 3], from -1 to 1.
func FromPixels(values []float32, img *image.NRGBA) {
	fromPixels(values, img, img.Rect.Sub(img.Rect.Min))
}

// fromPixels fills a grid that starts within img. Past img's right and bottom
// it has img's mirror images.
func fromPixels(values []float32, img *image.NRGBA, grid image.Rectangle) {
	size := img.Rect.Size()
	for y := range grid.Dy() {
		source := img.Pix[mirror(grid.Min.Y+y, size.Y)*img.Stride:]
		row := values[3*y*grid.Dx():][:3*grid.Dx()]
		for x := range grid.Dx() {
			column := grid.Min.X + x
			if column >= size.X {
				column = mirror(column, size.X)
			}
			from, to := source[4*column:][:3], row[3*x:][:3]
			to[0], to[1], to[2] = levels[from[0]], levels[from[1]], levels[from[2]]
		}
	}
}

// mirror folds any index back into 0..extent-1.
func mirror(index, extent int) int {
	return engine.Reflect(index%max(2*(extent-1), 1), extent)
}

// toPixels makes an opaque picture of the top left of a grid that is gridWidth
// pixels wide. Like CycleGAN, it truncates: a byte is floor(255·(y + 1)/2).
func toPixels(values []float32, gridWidth int, size image.Point) *image.NRGBA {
	img := image.NewNRGBA(image.Rectangle{Max: size})
	for y := range size.Y {
		source, row := values[3*y*gridWidth:], img.Pix[y*img.Stride:]
		for x := range size.X {
			from, to := source[3*x:][:3], row[4*x:][:4]
			to[0], to[1], to[2], to[3] = toByte(from[0]), toByte(from[1]), toByte(from[2]), 0xff
		}
	}
	return img
}

func toByte(y float32) uint8 {
	return uint8(min(max(int32((y+1)/2*255), 0), 255))
}
