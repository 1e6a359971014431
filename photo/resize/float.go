package resize

import "image"

// Floats fills dst [height, width, 3] with img's colours, resized as Pillow
// resizes a float image: nothing is rounded, and a value may overshoot 0..255.
func Floats(dst []float32, img *image.NRGBA, width, height int, filter Filter) {
	size, length := img.Rect.Size(), 3*width
	wide, columns := make([]float32, size.Y*length), filter.exactWindows(size.X, width)
	for y := range size.Y {
		floatRow(wide[y*length:], row(img, y), columns)
	}
	sums := make([]float64, length)
	for y, window := range filter.exactWindows(size.Y, height) {
		clear(sums)
		for j, weight := range window.weights {
			for i, value := range wide[(window.first+j)*length:][:len(sums)] {
				sums[i] += float64(value) * weight
			}
		}
		for i, sum := range sums {
			dst[y*length+i] = float32(sum)
		}
	}
}

func floatRow(dst []float32, pixels []uint8, columns []exactWindow) {
	for x, window := range columns {
		var r, g, b float64
		for j, weight := range window.weights {
			pixel := pixels[4*(window.first+j):][:3]
			r, g, b = r+float64(pixel[0])*weight, g+float64(pixel[1])*weight, b+float64(pixel[2])*weight
		}
		dst[3*x], dst[3*x+1], dst[3*x+2] = float32(r), float32(g), float32(b)
	}
}
