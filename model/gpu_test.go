//go:build gpu

package model_test

import (
	"testing"

	"frost/gpu"
	"frost/gpu/gputest"
)

// This is what lets --precision auto mean bf16.
func TestBundledModelsMatchTheCPUOnGPU(t *testing.T) {
	wantBundledNearFP32(t, gputest.Open(t, gpu.Options{}), 70)
	wantBundledNearFP32(t, gputest.Open(t, gpu.Options{BF16: true}), 40)
}
