//go:build gpu

package model_test

import (
	"testing"

	"frost/gpu"
	"frost/gpu/gputest"
)

// This is what lets --precision auto mean bf16.
func TestBundledModelsMatchTheCPUOnGPU(t *testing.T) {
	samples := "*.jpg"
	if gputest.OnRig() { // where each pass takes seconds
		samples = "cup.jpg"
	}
	wantBundledNearFP32(t, gputest.Open(t, gpu.Options{}), samples, 70)
	wantBundledNearFP32(t, gputest.Open(t, gpu.Options{BF16: true}), samples, 40)
}
