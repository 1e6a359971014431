package audit

import (
	"image"

	"frost/masks"
	"frost/photo"
	"frost/train/dataset"
)

const sheetColumns = 8

// Sheet draws training crops of A above their masks, and then the same of B.
func Sheet(options dataset.Options, seed int) (*image.NRGBA, error) {
	examples, err := dataset.Examples(options, sheetColumns, seed)
	var rows [][]*image.NRGBA
	for _, samples := range examples {
		var crops, maps []*image.NRGBA
		for _, sample := range samples {
			size := sample.Image.Rect.Size()
			crops, maps = append(crops, sample.Image), append(maps, (&masks.Mask{Width: size.X, Height: size.Y, Values: sample.Mask}).Magma())
		}
		rows = append(rows, crops, maps)
	}
	return photo.Sheet(rows), err
}
