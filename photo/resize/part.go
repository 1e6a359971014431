package resize

import "image"

// Box is a part of a picture, in fractions of its width and height.
type Box struct{ Left, Top, Right, Bottom float64 }

// Whole is the box of an entire picture.
var Whole = Box{Right: 1, Bottom: 1}

// Part returns a box of img at the given size, like Pillow's resize with a box.
// It filters alpha as one more channel, and reads only the pixels that it needs.
func Part(img *image.NRGBA, box Box, size image.Point, filter Filter) *image.NRGBA {
	if box == Whole {
		return resample(img, size.X, size.Y, filter)
	}
	columns, left, right := filter.partWindows(img.Rect.Dx(), box.Left, box.Right, size.X)
	rows, top, bottom := filter.partWindows(img.Rect.Dy(), box.Top, box.Bottom, size.Y)
	needed := img.SubImage(image.Rect(left, top, right, bottom).Add(img.Rect.Min)).(*image.NRGBA)
	return vertical(horizontal(needed, columns), rows)
}

// partWindows returns windows that count from pixel first, and end before pixel end.
func (f Filter) partWindows(in int, from, to float64, out int) (windows []window, first, end int) {
	windows = rounded(f.windowsBetween(in, from*float64(in), to*float64(in), out))
	first, end = windows[0].first, windows[out-1].first+len(windows[out-1].weights)
	for i := range windows {
		windows[i].first -= first
	}
	return windows, first, end
}
