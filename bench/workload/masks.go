package workload

import (
	"context"
	"fmt"
	"math"

	"frost/masks"
	"frost/model/weights"
)

// NewMasks decodes the job's Pictures. A run computes each one's three masks,
// and its results are "mask/INDEX/MODE".
func NewMasks(job Job) (Work, error) {
	photos, err := ReadPhotos(job.Pictures, math.MaxInt)
	if err != nil {
		return Work{}, err
	}
	results := Tensors{}
	run := func(context.Context) error {
		for i, img := range photos {
			analysis, err := masks.AnalyzeFROST(img, masks.DefaultParams())
			if err != nil {
				return err
			}
			for _, mode := range masks.Modes() {
				mask := analysis.Mask(mode)
				results[fmt.Sprintf("mask/%d/%s", i, mode)] = weights.Tensor{Shape: []int{mask.Height, mask.Width}, Data: mask.Values}
			}
		}
		return nil
	}
	return Work{Run: run, Results: func() Tensors { return results }}, nil
}
