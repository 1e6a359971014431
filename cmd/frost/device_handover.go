//go:build !gpu

package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"frost/engine"
)

// probeLimit allows for compiling the kernels, and ends the wait for a hung driver.
const probeLimit = 3 * time.Minute

// openGPU hands the command over to frost-cuda if that can use the GPU.
// Otherwise it takes the CPU, unless the GPU was asked for by name.
func (g *globalFlags) openGPU(ordinal int) (engine.Backend, error) {
	_, err := g.probeGPU(ordinal)
	if err == nil {
		err = handOver()
	}
	if g.device != "auto" {
		return nil, fmt.Errorf("--device %s: %w", g.device, err)
	}
	fmt.Fprintln(os.Stderr, "using the cpu:", err)
	return g.openCPU()
}

// handOver returns only if it fails.
func handOver() error {
	program, err := cudaProgram()
	if err != nil {
		return err
	}
	return fmt.Errorf("start %s: %w", program, syscall.Exec(program, append([]string{program}, os.Args[1:]...), os.Environ()))
}

func cudaProgram() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	program := filepath.Join(filepath.Dir(self), "frost-cuda")
	if _, err := os.Stat(program); errors.Is(err, fs.ErrNotExist) {
		return "", errors.New(`no frost-cuda stands beside frost ("make cuda" builds it, for NVIDIA GPUs on Linux)`)
	}
	return program, nil
}

// probeGPU asks frost-cuda, which cannot even start without a driver and a GPU.
func (g *globalFlags) probeGPU(ordinal int) (*gpuReport, error) {
	program, err := cudaProgram()
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(context.Background(), probeLimit)
	defer cancel()
	probe := exec.CommandContext(ctx, program, "doctor", "--json", "--gpu-only", fmt.Sprint("--device=cuda:", ordinal), "--precision="+g.precision)
	probe.WaitDelay = time.Second
	output, err := probe.Output()
	if ctx.Err() != nil {
		return nil, fmt.Errorf("%s did not answer in %v; check nvidia-smi", program, probeLimit)
	}
	var report gpuReport
	if err == nil {
		// NVIDIA's libraries may print before the report does.
		err = json.Unmarshal([]byte(lastLine(output)), &report)
	}
	if err != nil {
		return nil, probeFailure(program, err)
	}
	if report.Version != version() {
		return nil, fmt.Errorf(`%s is version %s and frost is %s; run "make build"`, program, report.Version, version())
	}
	return &report, nil
}

func lastLine(output []byte) string {
	text := strings.TrimSpace(string(output))
	return text[strings.LastIndexByte(text, '\n')+1:]
}

// probeFailure passes on frost-cuda's own line, or else says how it ended.
func probeFailure(program string, err error) error {
	exit, ok := errors.AsType[*exec.ExitError](err)
	if !ok {
		return fmt.Errorf("%s: %w", program, err)
	}
	line := lastLine(exit.Stderr)
	if cause, ours := strings.CutPrefix(line, "frost: "); ours {
		return errors.New(cause)
	}
	if strings.Contains(line, "libcuda.so.1: cannot open") {
		return errors.New("libcuda.so.1 was not found; install NVIDIA's driver, or add its folder to LD_LIBRARY_PATH")
	}
	return fmt.Errorf(`%s ended with %w; run "frost-cuda doctor" to see why`, program, err)
}
