//go:build gpu

package cyclegan

import (
	"testing"

	"frost/gpu"
	"frost/gpu/gputest"
)

func TestEveryVariantMatchesPyTorchOnGPU(t *testing.T) {
	checkVariants(t, gputest.Open(t, gpu.Options{}))
}
