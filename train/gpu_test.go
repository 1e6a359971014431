//go:build gpu

package train

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"

	"frost/engine"
	"frost/engine/cpu"
	"frost/gpu"
	"frost/gpu/gputest"
	"frost/train/config"
	"frost/train/internal/traintest"
	"frost/train/runfolder"
)

func TestParityWithPyTorchOnGPU(t *testing.T) { checkParity(t, gputest.Open(t, gpu.Options{})) }

// small is wide enough for cuDNN and bf16. Its rate is low because Adam turns
// the rounding in a gradient near zero into a whole step.
func small(t *testing.T, overrides ...string) *config.Config {
	return tiny(t, append(strings.Fields("generator_width=8 discriminator_width=8 discriminator_layers=2 learning_rate=2e-5"), overrides...)...)
}

// runUntil trains on a back end, and stops after a step if that is not zero.
func runUntil(t *testing.T, c *config.Config, backend engine.Backend, mode runfolder.Mode, stop int) *traintest.Progress {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	progress := &traintest.Progress{OnStep: func(done int) {
		if done == stop {
			cancel()
		}
	}}
	if _, err := Run(ctx, c, Options{Backend: backend, Mode: mode, Progress: progress}); !errors.Is(err, context.Canceled) {
		must(t, err)
	}
	return progress
}

func wantSameLosses(t *testing.T, got, want *config.Config, tolerance float64) {
	t.Helper()
	gotLog, wantLog := readLog(t, got), readLog(t, want)
	if len(gotLog) != len(wantLog) {
		t.Fatalf("the log has %d steps, want %d", len(gotLog), len(wantLog))
	}
	worst := 0.0
	for step, entry := range wantLog {
		for name, loss := range entry {
			worst = max(worst, math.Abs(gotLog[step][name]/loss-1))
		}
	}
	if t.Logf("the losses differ by at most %.2g", worst); !(worst <= tolerance) {
		t.Errorf("want at most %.2g", tolerance)
	}
}

func exactCPU(t *testing.T) engine.Backend { return openCPU(t, cpu.Options{Precision: "fp32"}) }

func TestRunMatchesTheCPUOnGPU(t *testing.T) {
	for _, batch := range []string{"train_batch_size=1", "train_batch_size=2"} {
		want := small(t, batch)
		runUntil(t, want, exactCPU(t), runfolder.Fresh, 0)
		for options, tolerance := range map[gpu.Options]float64{{}: 1e-3, {BF16: true}: 3e-2} {
			t.Run(batch+"/"+options.Precision(), func(t *testing.T) {
				got := small(t, batch)
				runUntil(t, got, gputest.Open(t, options), runfolder.Fresh, 0)
				wantSameLosses(t, got, want, tolerance)
			})
		}
	}
}

func TestCheckpointsCrossDevicesOnGPU(t *testing.T) {
	want := small(t)
	runUntil(t, want, exactCPU(t), runfolder.Fresh, 0)
	backends := []engine.Backend{exactCPU(t), gputest.Open(t, gpu.Options{})}
	for i, first := range backends {
		got, second := small(t), backends[1-i]
		runUntil(t, got, first, runfolder.Fresh, 4)
		runUntil(t, got, second, runfolder.Resume, 0).WantSaid(t, "resuming after step 4",
			fmt.Sprintf("the device changed from %s in fp32 to %s", first.Describe().Device, second.Describe().Device))
		wantSameLosses(t, got, want, 1e-3)
	}
}

// The resumed half has another cache and other timings, and runs its steps in
// another order, so only the checkpoint's choices can make the bytes agree.
func TestResumeIsExactOnGPU(t *testing.T) {
	want, got := small(t), small(t)
	runUntil(t, want, gputest.Open(t, gpu.Options{BF16: true}), runfolder.Fresh, 0)
	runUntil(t, got, gputest.Open(t, gpu.Options{BF16: true}), runfolder.Fresh, 3)
	t.Setenv("RIG_TIMING", "1")
	runUntil(t, got, gputest.Open(t, gpu.Options{BF16: true, Serial: true, Cache: t.TempDir()}), runfolder.Resume, 0)
	wantSameLosses(t, got, want, 0)
	if read(t, got, "model.safetensors") != read(t, want, "model.safetensors") {
		t.Error("the resumed run's model differs")
	}
}
