package report

import (
	"image"
	"image/draw"

	"frost/masks"
	"frost/photo"
)

const (
	captionHeight = 34
	gap           = 3
)

// write draws the grid as one picture, for papers and slides.
func (g *grid) write(path string) error {
	height := 2 * captionHeight
	for _, row := range g.Rows {
		height += row.Height() + captionHeight
	}
	figure := image.NewNRGBA(image.Rect(0, 0, cellWidth*len(g.Columns), height))
	draw.Draw(figure, figure.Rect, image.White, image.Point{}, draw.Src)
	for column, title := range g.Columns {
		caption(figure, cellAt(column, 0, captionHeight), title)
	}
	top := captionHeight
	for _, row := range g.Rows {
		for column, picture := range row.Cells {
			picture.draw(figure, cellAt(column, top, row.Height()))
		}
		caption(figure, cellAt(0, top+row.Height(), captionHeight), row.Label)
		top += row.Height() + captionHeight
	}
	drawColourBar(figure, cellAt(len(g.Columns)-1, top-captionHeight/2, captionHeight))
	return photo.Write(path, figure, photo.Encoding{Format: photo.PNG})
}

func cellAt(column, top, height int) image.Rectangle {
	return image.Rect(column*cellWidth, top, (column+1)*cellWidth, top+height)
}

func (t thumbnail) draw(figure *image.NRGBA, box image.Rectangle) {
	if t.pixels == nil {
		caption(figure, box, "missing")
		return
	}
	fitted := fit(t.pixels, box.Dx()-2*gap, box.Dy())
	corner := box.Min.Add(box.Size().Sub(fitted.Rect.Size()).Div(2))
	draw.Draw(figure, fitted.Rect.Add(corner), fitted, image.Point{}, draw.Src)
}

func drawColourBar(figure *image.NRGBA, box image.Rectangle) {
	ramp := &masks.Mask{Width: box.Dx() - 2*captionHeight, Height: captionHeight / 2}
	for i := range ramp.Width * ramp.Height {
		ramp.Values = append(ramp.Values, float32(i%ramp.Width)/float32(ramp.Width-1))
	}
	bar := ramp.Magma()
	draw.Draw(figure, bar.Rect.Add(box.Min.Add(image.Pt(captionHeight, captionHeight/4))), bar, image.Point{}, draw.Src)
	caption(figure, image.Rect(box.Min.X, box.Min.Y, box.Min.X+captionHeight, box.Max.Y), "0")
	caption(figure, image.Rect(box.Max.X-captionHeight, box.Min.Y, box.Max.X, box.Max.Y), "1")
}
