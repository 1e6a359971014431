//go:build gpu

package vision_test

import (
	"testing"

	"frost/gpu"
	"frost/gpu/gputest"
)

func TestJudgesMatchPyTorchOnGPU(t *testing.T) { checkJudges(t, gputest.Open(t, gpu.Options{})) }
