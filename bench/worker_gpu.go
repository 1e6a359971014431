//go:build gpu

package main

import (
	"frost/bench/workload"
	"frost/engine"
	"frost/gpu"
)

func init() { openBackend = openGPU }

// openGPU takes the first GPU for "cuda"; CUDA_VISIBLE_DEVICES says which that is.
func openGPU(job workload.Job) (engine.Backend, error) {
	if job.Device != "cuda" {
		return openCPU(job)
	}
	device, err := gpu.Find(0)
	if err != nil {
		return nil, err
	}
	options, err := gpu.OptionsFor(device, job.Precision)
	if err != nil {
		return nil, err
	}
	return gpu.Open(device, options)
}
