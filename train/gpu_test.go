//go:build gpu

package train

import (
	"fmt"
	"testing"

	"frost/engine"
	"frost/gpu"
	"frost/gpu/gputest"
	"frost/train/runfolder"
)

func TestParityWithPyTorchOnGPU(t *testing.T) { checkParity(t, gputest.Open(t, gpu.Options{})) }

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
	runUntil(t, want, gputest.Open(t, gpu.Options{}), runfolder.Fresh, 0)
	runUntil(t, got, gputest.Open(t, gpu.Options{}), runfolder.Fresh, 3)
	t.Setenv("RIG_TIMING", "1")
	runUntil(t, got, gputest.Open(t, gpu.Options{Serial: true, Cache: t.TempDir()}), runfolder.Resume, 0)
	wantSameLosses(t, got, want, 0)
	if read(t, got, "model.safetensors") != read(t, want, "model.safetensors") {
		t.Error("the resumed run's model differs")
	}
}

func TestTurboParityWithPyTorchOnGPU(t *testing.T) {
	checkTurboParity(t, gputest.Open(t, gpu.Options{}), 1, "train_batch_size=2")
}

func TestTurboRunMatchesTheCPUOnGPU(t *testing.T) {
	want := tinyTurbo(t, "gradient_checkpointing=true")
	want.FromModel = want.Turbo.Base
	got := *want
	got.OutputDir = t.TempDir()
	runUntil(t, want, exactCPU(t), runfolder.Fresh, 0)
	runUntil(t, &got, gputest.Open(t, gpu.Options{BF16: true}), runfolder.Fresh, 0)
	wantSameLosses(t, &got, want, 5e-2)
}

func TestFastRunMatchesTheCPUOnGPU(t *testing.T) {
	want, got := tinyFast(t, "generator_width=8", "max_train_steps=3"), tinyFast(t, "generator_width=8", "max_train_steps=3")
	runUntil(t, want, exactCPU(t), runfolder.Fresh, 0)
	runUntil(t, got, gputest.Open(t, gpu.Options{BF16: true}), runfolder.Fresh, 0)
	wantSameLosses(t, got, want, 3e-2)
}
