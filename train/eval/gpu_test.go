//go:build gpu

package eval

import (
	"testing"

	"frost/gpu"
	"frost/gpu/gputest"
)

// The scores must not follow --precision.
func TestFoldersMatchThePythonOriginalsOnGPU(t *testing.T) {
	checkFolders(t, gputest.Open(t, gpu.Options{BF16: true}))
}
