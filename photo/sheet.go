package photo

import (
	"image"
	"image/draw"
)

// sheetGap is the white space around each cell of a sheet, in pixels.
const sheetGap = 4

// Sheet lays pictures out in a grid on white. Each column is as wide, and each
// row as tall, as its largest picture; smaller ones are centred. Rows may differ
// in length, and a nil picture leaves its cell empty.
func Sheet(rows [][]*image.NRGBA) *image.NRGBA {
	lefts, tops := cellEdges(rows)
	sheet := image.NewRGBA(image.Rect(0, 0, lefts[len(lefts)-1], tops[len(tops)-1]))
	draw.Draw(sheet, sheet.Rect, image.White, image.Point{}, draw.Src)
	for y, row := range rows {
		for x, img := range row {
			if img == nil {
				continue
			}
			cell := image.Rect(lefts[x], tops[y], lefts[x+1]-sheetGap, tops[y+1]-sheetGap)
			cell.Min = cell.Min.Add(cell.Size().Sub(img.Rect.Size()).Div(2))
			draw.Draw(sheet, cell, img, img.Rect.Min, draw.Over)
		}
	}
	return (*image.NRGBA)(sheet) // opaque, so the two layouts agree
}

// cellEdges returns where each column and row starts, then where the sheet ends.
func cellEdges(rows [][]*image.NRGBA) (lefts, tops []int) {
	var widths []int
	heights := make([]int, len(rows))
	for y, row := range rows {
		for x, img := range row {
			if x == len(widths) {
				widths = append(widths, 0)
			}
			if img != nil {
				widths[x], heights[y] = max(widths[x], img.Rect.Dx()), max(heights[y], img.Rect.Dy())
			}
		}
	}
	return edges(widths), edges(heights)
}

func edges(sizes []int) []int {
	starts := []int{sheetGap}
	for i, size := range sizes {
		starts = append(starts, starts[i]+size+sheetGap)
	}
	return starts
}
