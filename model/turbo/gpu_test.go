//go:build gpu

package turbo_test

import (
	"testing"

	"frost/gpu"
	"frost/gpu/gputest"
)

func TestMatchesDiffusersOnGPU(t *testing.T) {
	t.Run("fp32", func(t *testing.T) { checkParity(t, gputest.Open(t, gpu.Options{}), tolerance) })
	t.Run("bf16", func(t *testing.T) { checkParity(t, gputest.Open(t, gpu.Options{BF16: true}), 3e-2) })
}
