package train

import (
	"context"
	"errors"
	"math"
	"strings"
	"testing"

	"frost/engine"
	"frost/engine/cpu"
	"frost/train/config"
	"frost/train/internal/traintest"
	"frost/train/runfolder"
)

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
			if gotLog[step][name] != loss { // both may be zero
				worst = max(worst, math.Abs(gotLog[step][name]/loss-1))
			}
		}
	}
	if t.Logf("the losses differ by at most %.2g", worst); !(worst <= tolerance) {
		t.Errorf("want at most %.2g", tolerance)
	}
}

func exactCPU(t *testing.T) engine.Backend { return openCPU(t, cpu.Options{Precision: "fp32"}) }

func TestAutoTrainsToTheLossesOfFP32(t *testing.T) {
	// Wide enough for every kind of 16-bit convolution.
	settings := strings.Fields("generator_width=16 discriminator_width=16 load_size=52 crop_size=48 max_train_steps=20")
	got, want := small(t, settings...), small(t, settings...)
	runUntil(t, got, openCPU(t, cpu.Options{Precision: "auto"}), runfolder.Fresh, 0)
	runUntil(t, want, exactCPU(t), runfolder.Fresh, 0)
	wantSameLosses(t, got, want, 3e-2)
}
