//go:build gpu

package gpu

import (
	"fmt"
	"os"
	"path/filepath"
)

// Options says how a back end computes.
type Options struct {
	// BF16 keeps feature maps and convolutions' operands in bf16. Sums,
	// statistics, images, losses and the weights themselves stay fp32.
	BF16 bool
	// Serial runs a program's steps one after another, in the least memory.
	Serial bool
	// Cache is the folder for compiled kernels and timed choices.
	Cache string
}

// OptionsFor resolves a precision of "auto", "fp32" or "bf16" for a device, and
// takes the rest from the user's environment.
func OptionsFor(device Device, precision string) (Options, error) {
	caches, err := os.UserCacheDir()
	if err != nil {
		return Options{}, fmt.Errorf("no place for the GPU's cache: %w", err)
	}
	return Options{
		BF16:   precision == "bf16" || precision == "auto" && device.HasBF16(),
		Serial: os.Getenv("FROST_CUDA_SERIAL") == "1",
		Cache:  filepath.Join(caches, "frost", "cuda"),
	}, nil
}

// Precision names the arithmetic.
func (o Options) Precision() string {
	if o.BF16 {
		return "bf16"
	}
	return "fp32"
}
