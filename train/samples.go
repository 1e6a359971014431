package train

import (
	"context"
	"image"

	"frost/model"
	"frost/photo"
)

const sampleColumns = 6

// writeSamples draws three rows for each domain: its pictures, their
// translations, and those translated back.
func (l *loop) writeSamples(ctx context.Context) (err error) {
	var rows [][]*image.NRGBA
	for side, trip := range [][]model.Direction{{model.A2B, model.B2A}, {model.B2A, model.A2B}} {
		rows = append(rows, l.previews[side])
		for _, direction := range trip {
			row := make([]*image.NRGBA, len(l.previews[side]))
			for i, img := range rows[len(rows)-1] {
				if row[i], err = l.translator.Forward(ctx, img, direction); err != nil {
					return err
				}
			}
			rows = append(rows, row)
		}
	}
	return photo.Write(l.folder.SamplePath(l.step), photo.Sheet(rows), photo.Encoding{Format: photo.JPEG})
}
