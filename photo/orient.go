package photo

import "image"

// step crops, turns or mirrors an *image.NRGBA or an *image.NRGBA64.
type step func(image.Image) image.Image

// turn mirrors a picture, and then may exchange its axes. The imaging library's turns keep only 8 bits.
type turn struct{ mirrorX, mirrorY, transpose bool }

var (
	mirrorX, mirrorY = turn{mirrorX: true}, turn{mirrorY: true}
	halfTurn         = turn{mirrorX: true, mirrorY: true}
	turnLeft         = turn{mirrorX: true, transpose: true}
	turnRight        = turn{mirrorY: true, transpose: true}

	// corrections undoes each EXIF orientation but the first, which is upright.
	corrections = map[uint32]turn{
		2: mirrorX, 3: halfTurn, 4: mirrorY, 5: {transpose: true}, 6: turnRight, 7: {true, true, true}, 8: turnLeft,
	}
)

func (t turn) apply(img image.Image) image.Image {
	if t == (turn{}) {
		return img
	}
	from := img.Bounds().Size()
	to := image.Rectangle{Max: from}
	if t.transpose {
		to.Max = image.Pt(from.Y, from.X)
	}
	if deep, ok := img.(*image.NRGBA64); ok {
		turned := image.NewNRGBA64(to)
		t.move(turned.Pix, deep.Pix, from, deep.Stride, 8)
		return turned
	}
	source, turned := toNRGBA(img), image.NewNRGBA(to)
	t.move(turned.Pix, source.Pix, from, source.Stride, 4)
	return turned
}

// move fills dst from src, which has the given size and stride.
func (t turn) move(dst, src []uint8, size image.Point, stride, pixelBytes int) {
	const strip = 64 // columns at a time, so that the rows they come from stay cached
	first, right, down := 0, pixelBytes, stride
	if t.mirrorX {
		first, right = (size.X-1)*right, -right
	}
	if t.mirrorY {
		first, down = first+(size.Y-1)*down, -down
	}
	if t.transpose {
		size, right, down = image.Pt(size.Y, size.X), down, right
	}
	for left := 0; left < size.X; left += strip {
		for y := range size.Y {
			row := dst[(y*size.X+left)*pixelBytes:][:min(strip, size.X-left)*pixelBytes]
			gather(row, src, first+y*down+left*right, right, pixelBytes)
		}
	}
}

func gather(row, src []uint8, at, advance, pixelBytes int) {
	for ; len(row) > 0; row, at = row[pixelBytes:], at+advance {
		if pixelBytes == 4 {
			*(*[4]uint8)(row) = [4]uint8(src[at:])
		} else {
			*(*[8]uint8)(row) = [8]uint8(src[at:])
		}
	}
}

// crop shares img's pixels. A part that misses the picture counts as absent.
func crop(img image.Image, part image.Rectangle) image.Image {
	if !part.Overlaps(img.Bounds()) {
		return img
	}
	if deep, ok := img.(*image.NRGBA64); ok {
		return deep.SubImage(part)
	}
	return img.(*image.NRGBA).SubImage(part)
}
