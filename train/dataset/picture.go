package dataset

import (
	"encoding/binary"
	"errors"
	"image"

	"github.com/x448/float16"

	"frost/masks"
	"frost/photo/resize"
)

// picture is a resized image with its mask, in the form that the cache holds:
// width and height, RGBA rows, then float16 mask rows if there is a mask.
// FROST's mask files are float16 too, so a computed mask equals a stored one.
type picture struct {
	size         image.Point
	pixels, mask []byte
}

const pictureHeader = 8

// prepare resizes img, and stretches over it a mask of the whole of img, or nil.
func (p Prep) prepare(img *image.NRGBA, mask *masks.Mask) (picture, error) {
	size, err := p.size(img.Rect.Size())
	if err != nil {
		return picture{}, err
	}
	pic := picture{size: size, pixels: resize.RGB(img, size.X, size.Y, p.filter).Pix}
	if mask != nil {
		pic.mask = stretch(mask, size)
	}
	if p.fit == fitCentre {
		centre := pic.centre(p.Crop)
		pic = picture{image.Pt(p.Crop, p.Crop), centre.cut(pic.pixels, 4, size.X), centre.cut(pic.mask, 2, size.X)}
	}
	return pic, nil
}

// stretch resamples a mask bilinearly into float16; at its own size that is a copy.
func stretch(mask *masks.Mask, size image.Point) []byte {
	values := make([]float32, len(mask.Values))
	for i, value := range mask.Values {
		values[i] = float16.Fromfloat32(value).Float32()
	}
	columns, out := blends(mask.Width, size.X), make([]byte, 0, 2*size.X*size.Y)
	for _, row := range blends(mask.Height, size.Y) {
		above, below := values[row.before*mask.Width:], values[row.after*mask.Width:]
		for _, column := range columns {
			value := row.mix(column.mix(above[column.before], above[column.after]), column.mix(below[column.before], below[column.after]))
			out = binary.LittleEndian.AppendUint16(out, float16.Fromfloat32(value).Bits())
		}
	}
	return out
}

// blend is a position between two cells of an axis.
type blend struct {
	before, after int
	fraction      float32
}

func (b blend) mix(before, after float32) float32 { return before + (after-before)*b.fraction }

// blends places the centres of to cells on an axis of from cells.
func blends(from, to int) []blend {
	all := make([]blend, to)
	for i := range all {
		position := max(0, (float64(i)+0.5)*float64(from)/float64(to)-0.5)
		before := int(position)
		all[i] = blend{before, min(before+1, from-1), float32(position - float64(before))}
	}
	return all
}

func (p picture) encode() []byte {
	data := make([]byte, pictureHeader, pictureHeader+len(p.pixels)+len(p.mask))
	binary.LittleEndian.PutUint32(data, uint32(p.size.X))
	binary.LittleEndian.PutUint32(data[4:], uint32(p.size.Y))
	return append(append(data, p.pixels...), p.mask...)
}

func decodePicture(data []byte) (picture, error) {
	if len(data) >= pictureHeader {
		size := image.Pt(int(binary.LittleEndian.Uint32(data)), int(binary.LittleEndian.Uint32(data[4:])))
		if body, area := data[pictureHeader:], size.X*size.Y; len(body) == 4*area || len(body) == 6*area {
			return picture{size, body[:4*area], body[4*area:]}, nil
		}
	}
	return picture{}, errors.New("cached picture has the wrong length")
}

// window is a square of a picture, perhaps mirrored.
type window struct {
	corner image.Point
	side   int
	mirror bool
}

func (p picture) centre(side int) window {
	return window{corner: p.size.Sub(image.Pt(side, side)).Div(2), side: side}
}

// cut copies the window out of rows of width cells, each of cell bytes.
func (w window) cut(rows []byte, cell, width int) []byte {
	if len(rows) == 0 {
		return nil
	}
	out := make([]byte, 0, w.side*w.side*cell)
	for y := range w.side {
		row := rows[((w.corner.Y+y)*width+w.corner.X)*cell:][:w.side*cell]
		if !w.mirror {
			out = append(out, row...)
			continue
		}
		for end := len(row); end > 0; end -= cell {
			out = append(out, row[end-cell:end]...)
		}
	}
	return out
}

// Sample is a training crop. Mask has a value for each pixel, row by row, and
// is empty in a run without masks.
type Sample struct {
	Image *image.NRGBA
	Mask  []float32
}

// sample cuts the same window from the image and its mask.
func (p picture) sample(w window) Sample {
	img := &image.NRGBA{Pix: w.cut(p.pixels, 4, p.size.X), Stride: 4 * w.side, Rect: image.Rect(0, 0, w.side, w.side)}
	halves := w.cut(p.mask, 2, p.size.X)
	mask := make([]float32, len(halves)/2)
	for i := range mask {
		mask[i] = float16.Frombits(binary.LittleEndian.Uint16(halves[2*i:])).Float32()
	}
	return Sample{img, mask}
}
