package main

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"frost/engine"
	"frost/engine/cpu"
)

// openBackend returns the back end that --device, --precision and --threads ask
// for. For a GPU, frost does not return: frost-cuda takes over the command.
func (g *globalFlags) openBackend() (engine.Backend, error) {
	ordinal, err := g.gpuOrdinal()
	if err != nil {
		return nil, err
	}
	if g.device == "cpu" {
		return g.openCPU()
	}
	return g.openGPU(ordinal)
}

// gpuOrdinal checks --device and --precision, and returns the GPU to try.
func (g *globalFlags) gpuOrdinal() (int, error) {
	if !slices.Contains([]string{"auto", "fp32", "bf16"}, g.precision) {
		return 0, fmt.Errorf("--precision is %q; use auto, fp32 or bf16", g.precision)
	}
	if slices.Contains([]string{"auto", "cpu", "cuda"}, g.device) {
		return 0, nil
	}
	number, named := strings.CutPrefix(g.device, "cuda:")
	ordinal, err := strconv.ParseUint(number, 10, 16)
	if !named || err != nil {
		return 0, fmt.Errorf("--device is %q; use auto, cpu, cuda or cuda:N", g.device)
	}
	return int(ordinal), nil
}

// gpuReport describes a GPU that has passed its self-test.
type gpuReport struct {
	// Version is that of the program that made the report.
	Version    string   `json:"version"`
	Device     string   `json:"device"`
	Name       string   `json:"name"`
	Capability string   `json:"capability"`
	MemoryMiB  int64    `json:"memory_mib"`
	Driver     string   `json:"driver"`
	Precision  string   `json:"precision"`
	Libraries  []string `json:"libraries"`
}

func (g *globalFlags) openCPU() (engine.Backend, error) {
	return cpu.New(cpu.Options{Threads: g.threads, Precision: g.precision, Kernels: os.Getenv("FROST_CPU")})
}
