package turbo

import (
	"fmt"
	"testing"

	"frost/engine/enginetest"
	"frost/model/nn"
	"frost/model/weights"
)

// The tiny model's layers fit one block and mostly one panel; these do not.
func TestFillMergesAndPermutes(t *testing.T) {
	const rank, scale = 5, 1.5
	random := func(seed uint64, shape ...int) weights.Tensor {
		return weights.Tensor{Shape: shape, Data: enginetest.Random(seed, shape...).Data}
	}
	for _, shape := range [][]int{{200, 37, 3, 3}, {97, 131}, {3, 1, 3, 3}, {1, 64, 1, 1}} {
		weight, down, up := random(1, shape...), random(2, append([]int{rank}, shape[1:]...)...), random(3, shape[0], rank)
		got, columns := make([]float32, len(weight.Data)), len(weight.Data)/shape[0]
		source{weights.Store(weight), weights.Store(down), weights.Store(up), scale}.fill(got)
		for i := range weight.Data {
			for r := range rank {
				weight.Data[i] += scale * up.Data[i/columns*rank+r] * down.Data[r*columns+i%columns]
			}
		}
		enginetest.WantClose(t, fmt.Sprint(shape), got, nn.FromTorch(weight), 1e-6)
	}
}
