//go:build gpu

// Package gputest opens the first GPU, or the rig that stands in for it, for a test.
package gputest

import (
	"os"
	"testing"

	"frost/engine/enginetest"
	"frost/gpu"
)

// OnRig reports whether the rig is standing in for a GPU.
func OnRig() bool { return os.Getenv("RIG_CUDNN") != "" }

// Open returns a back end that is closed with the test. Unless the options name
// a cache it uses FROST_TEST_CACHE, so that the kernels are compiled once. It
// honours FROST_CUDA_SERIAL.
func Open(t testing.TB, options gpu.Options) *gpu.Backend {
	t.Helper()
	if options.Cache == "" {
		options.Cache = os.Getenv("FROST_TEST_CACHE")
	}
	if options.Cache == "" {
		options.Cache = t.TempDir()
	}
	options.Serial = options.Serial || os.Getenv("FROST_CUDA_SERIAL") == "1"
	device, err := gpu.Find(0)
	enginetest.Must(t, err)
	backend, err := gpu.Open(device, options)
	enginetest.Must(t, err)
	t.Cleanup(func() { enginetest.Must(t, backend.Close()) })
	return backend
}
