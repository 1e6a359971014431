//go:build gpu

package vision

import (
	"testing"

	"frost/gpu"
	"frost/gpu/gputest"
)

func TestTransformersMatchPyTorchOnGPU(t *testing.T) {
	checkTransformers(t, gputest.Open(t, gpu.Options{}))
}
func TestInceptionMatchesPyTorchFIDOnGPU(t *testing.T) {
	checkInception(t, gputest.Open(t, gpu.Options{}))
}
