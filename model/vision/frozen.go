package vision

import (
	"fmt"
	"maps"

	"frost/model/nn"
	"frost/model/weights"
)

// mapPart lists those tensors of a file that keep picks, reading none.
func mapPart(path string, keep func(name string) bool) (map[string]weights.Stored, error) {
	index, err := weights.Map(path)
	maps.DeleteFunc(index.Tensors, func(name string, _ weights.Stored) bool { return !keep(name) })
	return index.Tensors, err
}

// freeze leaves params in their file until a back end asks, so that only its packed copies take memory.
func freeze(params nn.Params, tensors map[string]weights.Stored, path string) error {
	if err := params.Fit(tensors); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	for _, param := range params {
		stored := tensors[param.Name]
		param.Fill = func(dst []float32) {
			defer stored.Release()
			if len(stored.Shape) == 4 {
				copy(dst, nn.FromTorch(stored.Tensor()))
			} else {
				stored.Read(dst, 0)
			}
		}
	}
	return nil
}
