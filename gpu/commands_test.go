//go:build gpu

package gpu_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"frost/gpu/gputest"
)

const samples = "../frontend/samples"

// shell runs the built programs, which FROST_TEST_BIN holds, as a user would.
type shell struct {
	*testing.T
	program     string
	environment []string
}

func newShell(t *testing.T) shell {
	bin := os.Getenv("FROST_TEST_BIN")
	if bin == "" {
		t.Skip("FROST_TEST_BIN does not name the folder of frost and frost-cuda")
	}
	return shell{t, filepath.Join(bin, "frost"), []string{"XDG_CACHE_HOME=" + cmp.Or(os.Getenv("FROST_TEST_CACHE"), t.TempDir())}}
}

func (s shell) with(settings ...string) shell {
	s.environment = slices.Concat(s.environment, settings)
	return s
}

func (s shell) run(arguments ...string) (stdout, stderr string, err error) {
	var out, messages bytes.Buffer
	cmd := exec.CommandContext(s.Context(), s.program, arguments...)
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), s.environment...), &out, &messages
	err = cmd.Run()
	return out.String(), messages.String(), err
}

// succeeds wants a command to work, and to print the text on either stream.
func (s shell) succeeds(text string, arguments ...string) {
	s.Helper()
	if stdout, stderr, err := s.run(arguments...); err != nil || !strings.Contains(stdout+stderr, text) {
		s.Fatalf("frost %v: %v, and want %q in:\n%s%s", arguments, err, text, stdout, stderr)
	}
}

// fails wants a command to end with one error line that holds the text.
func (s shell) fails(text string, arguments ...string) {
	s.Helper()
	stdout, stderr, err := s.run(arguments...)
	_, line, _ := strings.Cut("\n"+stderr, "\nfrost: ")
	if err == nil || stdout != "" || strings.Count(line, "\n") != 1 || !strings.Contains(line, text) {
		s.Errorf("frost %v: %v, and want one line with %q in:\n%s%s", arguments, err, text, stdout, stderr)
	}
}

func (s shell) copyFile(to, from string) {
	data, err := os.ReadFile(from)
	must(s, err)
	must(s, os.MkdirAll(filepath.Dir(to), 0o755))
	must(s, os.WriteFile(to, data, 0o755))
}

const (
	tinyNetworks = "generator_width=8 generator_blocks=1 discriminator_width=8 discriminator_layers=2 load_size=20 crop_size=16"
	fullNetworks = "generator_width=64 generator_blocks=9 discriminator_width=64 discriminator_layers=3 load_size=286 crop_size=256"
)

// training returns the arguments of a run from a photo of apples to one of oranges.
func (s shell) training(output, settings string) []string {
	data := s.TempDir()
	s.copyFile(data+"/a/1.jpg", samples+"/apple.jpg")
	s.copyFile(data+"/b/1.jpg", samples+"/citrus.jpg")
	arguments := []string{"train", data + "/a", data + "/b", "--set", "output_dir=" + output}
	for setting := range strings.FieldsSeq("model=cyclegan lr_scheduler=constant " + settings) {
		arguments = append(arguments, "--set", setting)
	}
	return arguments
}

// cycleLosses returns each logged step's.
func cycleLosses(t *testing.T, run string) (losses []float64) {
	log, err := os.ReadFile(run + "/log.jsonl")
	must(t, err)
	for line := range bytes.Lines(log) {
		var entry map[string]float64
		must(t, json.Unmarshal(line, &entry))
		losses = append(losses, entry["cycle_a"]+entry["cycle_b"])
	}
	return losses
}

// On a GPU this is the full-size CycleGAN.
func TestTrainingRun(t *testing.T) {
	s, whole, halves := newShell(t), t.TempDir(), t.TempDir()
	settings, steps := fullNetworks+" learning_rate=2e-4", 300
	if gputest.OnRig() {
		settings, steps = tinyNetworks+" learning_rate=2e-3", 30
	}
	train := func(output string, steps int, flags ...string) {
		arguments := s.training(output, fmt.Sprint(settings, " granular_mode=fuzzy_rough lambda_idt=5 max_train_steps=", steps))
		s.succeeds("using cuda:0", slices.Concat(arguments, []string{"--precision=bf16"}, flags)...)
	}
	train(whole, steps)
	losses := cycleLosses(t, whole)
	first, last := slices.Min(losses[:3]), slices.Min(losses[steps-10:])
	if t.Logf("the cycle loss went from %.2f to %.2f", first, last); !(last < 0.7*first) {
		t.Error("the run did not learn")
	}
	train(halves, steps/2)
	train(halves, steps, "--resume")
	if !slices.Equal(cycleLosses(t, halves), losses) {
		t.Error("a second run, stopped and resumed, has other losses")
	}
	s.succeeds("using cuda:0", "translate", samples, "-m", whole, "-o", t.TempDir())
}

func TestARunLeavesTheGPUOnlyWhenAsked(t *testing.T) {
	s, run := newShell(t), t.TempDir()
	s.succeeds("using cuda:0", s.training(run, tinyNetworks+" max_train_steps=1")...)
	resume, hidden := append(s.training(run, tinyNetworks+" max_train_steps=2"), "--resume"), s.with("CUDA_VISIBLE_DEVICES=")
	hidden.fails("was trained on cuda:0", resume...)
	hidden.succeeds("the device changed from cuda:0", append(resume, "--device=cpu")...)
}

func TestAnUnusableGPUIsExplained(t *testing.T) {
	s := newShell(t)
	check := func(s shell, cause string) {
		s.Helper()
		training := s.training(t.TempDir(), tinyNetworks+" max_train_steps=1")
		s.fails(cause, append(training, "--device=cuda")...)
		s.succeeds("using the cpu: ", training...)
		s.succeeds(cause, "doctor")
	}
	check(s.with("CUDA_VISIBLE_DEVICES="), "no CUDA-capable device")
	check(s.with("FROST_CUDA_LIBS="+t.TempDir()), `libcudnn.so.9: not found; run "pip install`)
	alone := s
	alone.program = t.TempDir() + "/frost"
	s.copyFile(alone.program, s.program)
	check(alone, "no frost-cuda stands beside frost")
	must(t, os.WriteFile(alone.program+"-cuda", []byte("#!/bin/sh\necho '{\"version\": \"v0\"}'\n"), 0o755))
	check(alone, "is version v0")
	s.fails("there is no cuda:99", "doctor", "--gpu-only", "--device=cuda:99")
	s.fails("use auto, cpu, cuda or cuda:N", "doctor", "--device=cuda:first")

	onlyOnRig(t)
	check(s.with("LD_LIBRARY_PATH="), "libcuda.so.1 was not found")
	check(s.with("RIG_DRIVER_VERSION=11080"), "runs CUDA 11.8; update it")
	partial := t.TempDir()
	s.copyFile(partial+"/libcudnn.so.9", os.Getenv("FROST_CUDA_LIBS")+"/libcudnn.so.9")
	check(s.with("FROST_CUDA_LIBS="+partial), "libcublas.so.1")
	s.with("RIG_CAPABILITY=75").fails("has no bf16", "doctor", "--gpu-only", "--precision=bf16")
	s.with("RIG_MEMORY_MIB=64").fails("not enough memory on the GPU", s.training(t.TempDir(), fullNetworks+" max_train_steps=1")...)
}

func TestDevicesAreNumberedAmongTheVisible(t *testing.T) {
	onlyOnRig(t)
	s := newShell(t)
	s.succeeds("cuda:1: test rig 1", "doctor", "--device=cuda:1")
	s.with("CUDA_VISIBLE_DEVICES=1").succeeds("cuda:0: test rig 1", "doctor")
}

func TestLibrariesAreFoundInEnvironments(t *testing.T) {
	onlyOnRig(t)
	s, driver, rig := newShell(t), t.TempDir(), os.Getenv("FROST_CUDA_LIBS")
	s.copyFile(driver+"/libcuda.so.1", rig+"/libcuda.so.1")
	for variable, folder := range map[string]string{
		"VIRTUAL_ENV": "lib/python3.12/site-packages/nvidia/cu13/lib", "CONDA_PREFIX": "lib", "CUDA_HOME": "lib64",
	} {
		prefix := t.TempDir()
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(prefix, folder)), 0o755))
		must(t, os.Symlink(rig, filepath.Join(prefix, folder)))
		s.with("FROST_CUDA_LIBS=", "LD_LIBRARY_PATH="+driver, "VIRTUAL_ENV=", "CONDA_PREFIX=", variable+"="+prefix).
			succeeds(filepath.Join(prefix, folder, "libcudnn.so.9"), "doctor", "--gpu-only")
	}
}
