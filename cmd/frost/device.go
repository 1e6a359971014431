package main

import (
	"fmt"
	"os"

	"frost/engine"
	"frost/engine/cpu"
)

// openBackend returns the back end that --device, --precision and --threads ask for.
func (g *globalFlags) openBackend() (engine.Backend, error) {
	if g.device != "auto" && g.device != "cpu" {
		return nil, fmt.Errorf("--device is %q; this build runs on the cpu", g.device)
	}
	return g.openCPU()
}

func (g *globalFlags) openCPU() (engine.Backend, error) {
	if g.precision != "auto" && g.precision != "fp32" {
		return nil, fmt.Errorf("--precision is %q; the CPU takes auto or fp32", g.precision)
	}
	return cpu.New(cpu.Options{Threads: g.threads, Kernels: os.Getenv("FROST_CPU")})
}
