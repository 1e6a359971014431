package main

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"frost/bench/workload"
	"frost/internal/atomicfile"
)

// measurement is the last line that a worker prints.
type measurement struct {
	Seconds   float64 `json:"seconds"`
	PeakBytes float64 `json:"peak_bytes"`
	FLOPs     float64 `json:"flops"`
	// Detail names the engine and its version or arithmetic.
	Detail string `json:"detail"`
}

// record is a measurement as it is saved beside the job's output.
type record struct {
	measurement
	Fingerprint string `json:"fingerprint"`
}

func (o options) resultsFolder(group, name string) string {
	return filepath.Join(o.dir, "results", group, name)
}

// measure runs a job in a process of its own, and saves the measurement. With
// reuse, a saved one stands if the job, its tensors and its code are the same.
func (o options) measure(ctx context.Context, job workload.Job, reuse bool) (measurement, error) {
	cmd, code, err := o.worker(ctx, job)
	if err != nil {
		return measurement{}, err
	}
	fingerprint, err := fingerprintOf(cmd.Args[1:], append(code, job.Tensors, job.Pictures))
	if err != nil {
		return measurement{}, err
	}
	var saved record
	path := job.Output + ".json"
	if text, err := os.ReadFile(path); reuse && err == nil && json.Unmarshal(text, &saved) == nil && saved.Fingerprint == fingerprint {
		return saved.measurement, nil
	}
	if err := errors.Join(os.RemoveAll(path), os.RemoveAll(job.Output), os.MkdirAll(job.Output, 0o750)); err != nil {
		return measurement{}, err
	}
	m, err := runWorker(cmd, job.Output+".log")
	if err != nil {
		return measurement{}, err
	}
	return m, atomicfile.Write(path, func(w io.Writer) error { return json.NewEncoder(w).Encode(record{m, fingerprint}) })
}

// worker returns the process that does a job, and patterns for the files of its code.
func (o options) worker(ctx context.Context, job workload.Job) (cmd *exec.Cmd, code []string, err error) {
	text, err := json.Marshal(job)
	if err != nil {
		return nil, nil, err
	}
	if job.Engine != frost {
		cmd = exec.CommandContext(ctx, o.python, "bench/peers/worker.py", string(text))
		cmd.Env, err = o.peerEnvironment(job)
		return cmd, []string{"bench/peers/*.py", "bench/requirements.txt", "reference/networks.py", "reference/iteration.py", "reference/fast.py", "reference/granular.py", "reference/turbo*.py", "reference/judges.py", "reference/*scores.py"}, err
	}
	self, err := os.Executable()
	cmd = exec.CommandContext(ctx, self, "worker", string(text), "--frost", o.frost)
	if o.profiles != "" && !job.Inspect {
		rowName := filepath.Base(filepath.Dir(job.Output))
		cmd.Args = append(cmd.Args, "--profile", filepath.Join(o.profiles, rowName+".prof"))
	}
	return cmd, []string{self, o.frost}, err
}

// fingerprintOf hashes the arguments, and the files that the patterns name or hold.
func fingerprintOf(arguments, patterns []string) (string, error) {
	hash := sha256.New()
	hash.Write([]byte(strings.Join(arguments, "\n")))
	for _, pattern := range patterns {
		if isFolder(pattern) {
			pattern = filepath.Join(pattern, "*")
		}
		paths, _ := filepath.Glob(pattern) // a malformed pattern names no file
		for _, path := range slices.DeleteFunc(paths, isFolder) {
			content, err := os.ReadFile(path)
			if err != nil {
				return "", err
			}
			hash.Write(content)
		}
	}
	return fmt.Sprintf("%x", hash.Sum(nil)), nil
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func runWorker(cmd *exec.Cmd, logPath string) (m measurement, err error) {
	var log bytes.Buffer
	cmd.Stderr = &log
	output, err := cmd.Output()
	if err == nil {
		err = json.Unmarshal([]byte(lastLine(output)), &m)
	}
	if err != nil {
		saving := atomicfile.Write(logPath, func(w io.Writer) error { _, err := w.Write(log.Bytes()); return err })
		return m, errors.Join(fmt.Errorf("%w: %s (see %s)", err, lastLine(log.Bytes()), logPath), saving)
	}
	return m, nil
}

func lastLine(output []byte) string {
	output = bytes.TrimSpace(output)
	return string(output[bytes.LastIndexByte(output, '\n')+1:])
}
