package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/spf13/cobra"

	"frost/engine/cpu/kernel"
)

type doctorReport struct {
	Version string    `json:"version"`
	CPU     cpuReport `json:"cpu"`
	// GPU is nil when none is usable, and GPUProblem then says why.
	GPU        *gpuReport    `json:"gpu"`
	GPUProblem string        `json:"gpu_problem,omitempty"`
	Caches     []cacheReport `json:"caches"`
}

type cpuReport struct {
	Platform string `json:"platform"`
	Threads  int    `json:"threads"`
	// Kernels are the instruction sets that the CPU runs, fastest first.
	Kernels []string `json:"kernels"`
}

type cacheReport struct {
	Path  string `json:"path"`
	Files int    `json:"files"`
	Bytes int64  `json:"bytes"`
}

func newDoctorCommand(global *globalFlags) *cobra.Command {
	var gpuOnly bool
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Report the CPU's features, the GPU and its libraries, and the caches",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			ordinal, err := global.gpuOrdinal()
			if err != nil {
				return err
			}
			if !gpuOnly {
				report := global.examine(ordinal)
				return global.report(cmd, report, report.String())
			}
			report, err := global.probeGPU(ordinal)
			if err != nil {
				return err
			}
			return global.report(cmd, report, report.String())
		},
	}
	cmd.Flags().BoolVar(&gpuOnly, "gpu-only", false, "report only the GPU, and fail unless it is usable")
	return cmd
}

func (g *globalFlags) examine(ordinal int) doctorReport {
	report := doctorReport{Version: version(), CPU: cpuReport{Platform: runtime.GOOS + "/" + runtime.GOARCH, Threads: g.threads}}
	for _, set := range kernel.Sets() {
		report.CPU.Kernels = append(report.CPU.Kernels, set.Name)
	}
	var err error
	if g.device == "cpu" {
		report.GPUProblem = "not looked for, with --device cpu"
	} else if report.GPU, err = g.probeGPU(ordinal); err != nil {
		report.GPUProblem = err.Error()
	}
	report.Caches = measureCaches()
	return report
}

// measureCaches counts what it can read; a cache that is not there yet is not listed.
func measureCaches() []cacheReport {
	caches := []cacheReport{}
	base, err := os.UserCacheDir()
	if err != nil {
		return caches
	}
	root := filepath.Join(base, "frost")
	folders, _ := os.ReadDir(root)
	for _, folder := range folders {
		cache := cacheReport{Path: filepath.Join(root, folder.Name())}
		_ = filepath.WalkDir(cache.Path, func(_ string, entry fs.DirEntry, _ error) error {
			if entry != nil && entry.Type().IsRegular() {
				if info, err := entry.Info(); err == nil {
					cache.Files, cache.Bytes = cache.Files+1, cache.Bytes+info.Size()
				}
			}
			return nil
		})
		caches = append(caches, cache)
	}
	return caches
}

func doctorLine(label, format string, values ...any) string {
	return fmt.Sprintf("%-9s", label) + fmt.Sprintf(format, values...)
}

func (r doctorReport) String() string {
	lines := []string{
		doctorLine("version", "%s", r.Version),
		doctorLine("cpu", "%s, %d threads, kernels for %s", r.CPU.Platform, r.CPU.Threads, strings.Join(r.CPU.Kernels, ", ")),
	}
	if r.GPU != nil {
		lines = append(lines, r.GPU.String())
	} else {
		lines = append(lines, doctorLine("gpu", "none: %s", r.GPUProblem))
	}
	for _, cache := range r.Caches {
		lines = append(lines, doctorLine("cache", "%s: %d files, %.1f MB", cache.Path, cache.Files, float64(cache.Bytes)/1e6))
	}
	if len(r.Caches) == 0 {
		lines = append(lines, doctorLine("cache", "nothing yet"))
	}
	return strings.Join(lines, "\n")
}

func (r gpuReport) String() string {
	lines := []string{
		doctorLine("gpu", "%s: %s, %d MiB, compute capability %s; passed the self-test in %s", r.Device, r.Name, r.MemoryMiB, r.Capability, r.Precision),
		doctorLine("driver", "for %s", r.Driver),
	}
	for _, library := range r.Libraries {
		lines = append(lines, doctorLine("library", "%s", library))
	}
	return strings.Join(lines, "\n")
}
