//go:build gpu

package main

import (
	"fmt"
	"os"

	"frost/engine"
	"frost/engine/cpu"
	"frost/gpu"
)

// openGPU never falls back to the CPU: frost has made that choice by now.
func (g *globalFlags) openGPU(ordinal int) (engine.Backend, error) {
	device, options, err := g.testedGPU(ordinal)
	if err != nil {
		return nil, err
	}
	backend, err := gpu.Open(device, options)
	if err != nil {
		return nil, err
	}
	fmt.Fprintf(os.Stderr, "using %s: it passed the self-test against the cpu\n", backend.Describe())
	return backend, nil
}

func (g *globalFlags) probeGPU(ordinal int) (*gpuReport, error) {
	device, options, err := g.testedGPU(ordinal)
	if err != nil {
		return nil, err
	}
	return &gpuReport{
		Version: version(), Device: fmt.Sprint("cuda:", ordinal), Name: device.Name,
		Capability: fmt.Sprintf("%d.%d", device.Capability/10, device.Capability%10),
		MemoryMiB:  device.Bytes >> 20, Driver: device.Driver, Precision: options.Precision(), Libraries: device.Libraries(),
	}, nil
}

// testedGPU returns a GPU that has passed its self-test, and how to open it.
func (g *globalFlags) testedGPU(ordinal int) (gpu.Device, gpu.Options, error) {
	device, err := gpu.Find(ordinal)
	if err != nil {
		return device, gpu.Options{}, err
	}
	options, err := gpu.OptionsFor(device, g.precision)
	if err != nil {
		return device, options, err
	}
	return device, options, gpu.SelfTest(device, options, func() (engine.Backend, error) {
		return cpu.New(cpu.Options{Precision: "fp32"})
	})
}
