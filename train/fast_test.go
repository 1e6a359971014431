package train

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"frost/engine/cpu"
	"frost/internal/hub/hubtest"
	"frost/model"
	"frost/model/nn"
	"frost/model/vision"
	"frost/model/weights"
	"frost/train/config"
	"frost/train/internal/traintest"
	"frost/train/runfolder"
)

func tinyFast(t *testing.T, overrides ...string) *config.Config {
	t.Helper()
	return tiny(t, append([]string{"model=fast", "load_size=36", "crop_size=32"}, overrides...)...)
}

func TestFastRunResumesToTheSameBytes(t *testing.T) {
	// The whole run is long enough to be rehearsed, and its first part is not.
	settings := []string{"lr_scheduler=constant", "checkpointing_steps=100", "viz_freq=0"}
	whole, parts := tinyFast(t, append(settings, "max_train_steps=50")...), tinyFast(t, append(settings, "max_train_steps=7")...)
	mustRun(t, whole, runfolder.Fresh).WantSaid(t, "expect about ", " of memory, and ", " for 50 steps")
	mustRun(t, parts, runfolder.Fresh)
	parts.MaxSteps = 50
	mustRun(t, parts, runfolder.Resume).WantSaid(t, " for 43 steps")
	if read(t, parts, "model.safetensors") != read(t, whole, "model.safetensors") {
		t.Error("the models differ")
	}
	m, err := model.Open(whole.OutputDir)
	must(t, err)
	if m.Info.Family != "fast" || m.Info.Scale != 36 {
		t.Errorf("the model is %+v", m.Info)
	}
}

func TestFineTuningStartsFromTheModel(t *testing.T) {
	for _, settings := range []func(*testing.T, ...string) *config.Config{tiny, tinyFast} {
		source := settings(t, "max_train_steps=2")
		mustRun(t, source, runfolder.Fresh)
		tuned := settings(t, "max_train_steps=1", "seed=7", "learning_rate=1e-30", "from_model="+source.OutputDir)
		mustRun(t, tuned, runfolder.Fresh)
		before, after := tensorsOf(t, source), tensorsOf(t, tuned)
		for name, want := range before {
			for i, value := range after[name].Data {
				if gap := value - want.Data[i]; gap*gap > 1e-12 {
					t.Fatalf("%s: %s moved from %v to %v", source.Model, name, want.Data[i], value)
				}
			}
		}
		wider := settings(t, "generator_width=3", "from_model="+source.OutputDir)
		traintest.WantError(t, run(t.Context(), wider, runfolder.Fresh, &traintest.Progress{}), "set generator_width")
	}
}

func tensorsOf(t *testing.T, c *config.Config) map[string]weights.Tensor {
	file, err := weights.Read(filepath.Join(c.OutputDir, "model.safetensors"))
	must(t, err)
	return file.Tensors
}

func TestFineTuningAnotherFamilyIsRefused(t *testing.T) {
	source := tiny(t, "max_train_steps=1")
	mustRun(t, source, runfolder.Fresh)
	traintest.WantError(t, run(t.Context(), tinyFast(t, "from_model="+source.OutputDir), runfolder.Fresh, &traintest.Progress{}), "--set model=cyclegan")
}

func TestFeatureCriticsTrainTheGenerators(t *testing.T) {
	hubtest.Isolate(t)
	with := tinyFast(t, "pretrained_critic=true", "max_train_steps=2")
	traintest.WantError(t, run(t.Context(), with, runfolder.Fresh, &traintest.Progress{}), "false does without")

	// These weights have their batch norms folded in already.
	params := nn.ParamsOf("", vision.NewResNet())
	params.Init(1)
	must(t, weights.File{Tensors: params.Tensors()}.Save(filepath.Join(os.Getenv("FROST_HOME"), "weights/resnet18/model.safetensors")))
	// With no other loss, only the critics can move the generators.
	with.LambdaCycle, with.LambdaMask, with.Fast.LambdaChange = 0, 0, 0
	still := *with
	still.OutputDir, still.LearningRate = t.TempDir(), 1e-30
	mustRun(t, with, runfolder.Fresh)
	mustRun(t, &still, runfolder.Fresh)
	if log := readLog(t, with); log[0]["disc_a"] <= 0 || log[1]["saturation_a"] > 0 || read(t, with, "model.safetensors") == read(t, &still, "model.safetensors") {
		t.Errorf("the generators did not move, and the log is %v", log)
	}
}

func TestRefusalNamesSettingsThatFit(t *testing.T) {
	attempt := func(overrides ...string) error {
		c := tinyFast(t, append([]string{"train_img_prep=resize_256", "train_batch_size=4", "max_train_steps=1", "pool_size=0"}, overrides...)...)
		backend := openCPU(t, cpu.Options{Threads: 1, MemoryLimit: 8 << 20})
		_, err := Run(context.Background(), c, Options{Backend: backend, Progress: &traintest.Progress{}})
		return err
	}
	err := attempt()
	traintest.WantError(t, err, "it fits with --set train_batch_size=1 --set train_img_prep=resize_and_crop")
	_, remedy, _ := strings.Cut(err.Error(), "it fits with --set ")
	must(t, attempt(strings.Split(remedy, " --set ")...))
}
