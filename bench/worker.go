package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"runtime/pprof"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"frost/bench/workload"
	"frost/engine"
	"frost/engine/cpu"
	"frost/internal/atomicfile"
	"frost/model/weights"
)

// openBackend opens the job's device. A build with other devices replaces it.
var openBackend = openCPU

func openCPU(job workload.Job) (engine.Backend, error) {
	if job.Device != "cpu" {
		return nil, fmt.Errorf("--device is %q; this build runs on the cpu", job.Device)
	}
	return cpu.New(cpu.Options{Threads: job.Threads, Kernels: job.Kernels, Precision: job.Precision})
}

// worker does one of frost's jobs, as bench/peers/worker.py does a peer's.
type worker struct {
	job            workload.Job
	frost, profile string
}

func newWorkerCommand() *cobra.Command {
	var w worker
	cmd := &cobra.Command{
		Use: "worker JOB", Hidden: true, Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := json.Unmarshal([]byte(args[0]), &w.job); err != nil {
				return err
			}
			runtime.GOMAXPROCS(w.job.Threads)
			m, err := w.do(cmd.Context())
			if err != nil {
				return err
			}
			return json.NewEncoder(os.Stdout).Encode(m)
		},
	}
	cmd.Flags().StringVar(&w.frost, "frost", "", "the program for whole commands")
	cmd.Flags().StringVar(&w.profile, "profile", "", "the file for a CPU profile")
	return cmd
}

func (w worker) do(ctx context.Context) (measurement, error) {
	switch w.job.Kind {
	case workload.Forward:
		return w.timeNetwork(ctx, workload.NewForward)
	case workload.TurboForward:
		return w.timeNetwork(ctx, workload.NewTurboForward)
	case workload.Training:
		return w.timeNetwork(ctx, workload.NewTraining)
	case workload.TurboTraining:
		return w.timeNetwork(ctx, workload.NewTurboTraining)
	case workload.MasksCommand:
		return w.timeCommand(ctx, "masks")
	case workload.Scoring:
		return w.timeScoring(ctx)
	case workload.Translate:
		return w.timeCommand(ctx, "translate", "--detail", "0", "--model", w.job.Tensors, "--precision", w.job.Precision, "--device", w.job.Device)
	default:
		work, err := workload.NewMasks(w.job)
		if err != nil {
			return measurement{}, err
		}
		return w.timeWork(ctx, work)
	}
}

func (w worker) timeCommand(ctx context.Context, arguments ...string) (measurement, error) {
	arguments = append(arguments, w.job.Pictures, "--output", w.job.Output, "--threads", strconv.Itoa(w.job.Threads))
	cmd := exec.CommandContext(ctx, w.frost, arguments...)
	cmd.Stderr = os.Stderr
	start := time.Now()
	err := cmd.Run()
	return measurement{Seconds: time.Since(start).Seconds()}, err
}

func (w worker) timeNetwork(ctx context.Context, build func(engine.Backend, workload.Job) (workload.Work, error)) (m measurement, err error) {
	backend, err := openBackend(w.job)
	if err != nil {
		return m, err
	}
	defer func() { err = errors.Join(err, backend.Close()) }()
	work, err := build(backend, w.job)
	if err != nil {
		return m, err
	}
	m, err = w.timeWork(ctx, work)
	m.Detail = "frost on " + backend.Describe().String()
	if device, ok := backend.(interface{ MemoryInUse() (int, error) }); ok && err == nil {
		var bytes int
		bytes, err = device.MemoryInUse()
		m.PeakBytes = float64(bytes)
	}
	return m, err
}

func (w worker) timeWork(ctx context.Context, work workload.Work) (m measurement, err error) {
	if err := work.Run(ctx); err != nil {
		return m, err
	}
	if err := (weights.File{Tensors: work.Results()}).Save(filepath.Join(w.job.Output, workload.ResultsFile)); err != nil {
		return m, err
	}
	err = profiled(w.profile, func() (err error) {
		m.Seconds, err = work.Fastest(ctx, w.job.Seconds)
		return err
	})
	if err != nil {
		return m, err
	}
	m.FLOPs = work.FLOPs
	m.PeakBytes, err = peakResident()
	return m, err
}

// profiled calls run, under the CPU profiler if there is a path for the profile.
func profiled(path string, run func() error) error {
	if path == "" {
		return run()
	}
	return atomicfile.Write(path, func(w io.Writer) error {
		if err := pprof.StartCPUProfile(w); err != nil {
			return err
		}
		defer pprof.StopCPUProfile()
		return run()
	})
}

// peakResident reads /proc because getrusage starts from the parent's peak.
func peakResident() (float64, error) {
	kilobytes, err := strconv.ParseFloat(procField("/proc/self/status", "VmHWM"), 64)
	return kilobytes * 1024, err
}

// procField returns the first value of a "name: value" file, without a unit of kB.
func procField(path, name string) string {
	text, _ := os.ReadFile(path) // a missing file has no fields
	if match := regexp.MustCompile(`(?m)^` + name + `\s*:\s*(.*?)( kB)?$`).FindSubmatch(text); match != nil {
		return string(match[1])
	}
	return ""
}
