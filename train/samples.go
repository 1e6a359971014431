package train

import (
	"cmp"
	"context"
	"image"

	"frost/model"
	"frost/photo"
)

const sampleColumns = 6

// look translates the previews when that is due, to judge the run's health and
// draw samples. It is due every viz_freq steps, at the end, and now and then
// through a budget in time or one that draws no samples.
func (l *loop) look(ctx context.Context) error {
	const looksInTime, stepsUnseen = 30, 1000
	every, limit := l.config.SampleSteps, l.schedule.limit()
	due := l.step%cmp.Or(every, stepsUnseen) == 0 || every > 0 && l.finished() ||
		limit > 0 && l.spent-l.looked.spent >= limit/looksInTime && l.step-l.looked.step >= 4*sampleColumns
	if !due {
		return nil
	}
	l.looked = mark{l.step, l.spent}
	rows, err := l.sampleRows(ctx)
	if err != nil {
		return err
	}
	l.checkHealth([2][]*image.NRGBA{rows[1], rows[4]})
	if every == 0 {
		return nil
	}
	return photo.Write(l.folder.SamplePath(l.step), photo.Sheet(rows), photo.Encoding{Format: photo.JPEG})
}

// sampleRows gives three rows for each domain: its pictures, their
// translations, and those translated back.
func (l *loop) sampleRows(ctx context.Context) (rows [][]*image.NRGBA, err error) {
	for side, trip := range [][]model.Direction{{model.A2B, model.B2A}, {model.B2A, model.A2B}} {
		rows = append(rows, l.previews[side])
		for _, direction := range trip {
			row := make([]*image.NRGBA, len(l.previews[side]))
			for i, img := range rows[len(rows)-1] {
				if row[i], err = l.translator.Forward(ctx, img, direction); err != nil {
					return nil, err
				}
			}
			rows = append(rows, row)
		}
	}
	return rows, nil
}
