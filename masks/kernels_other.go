//go:build !amd64

package masks

func vectorKernels() []kernels { return nil }
