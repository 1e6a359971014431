package train

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"frost/engine"
	"frost/internal/hub"
	"frost/internal/hub/hubtest"
	"frost/model"
	"frost/model/turbo/seeded"
	"frost/model/vision/standin"
	"frost/model/weights"
	"frost/photo"
	"frost/photo/resize"
	"frost/train/config"
	"frost/train/internal/traintest"
	"frost/train/runfolder"
)

// tinyTurbo is a run on seeded networks, whose base folder also holds a model to start from.
func tinyTurbo(t *testing.T, overrides ...string) *config.Config {
	t.Helper()
	hubtest.Isolate(t)
	must(t, standin.Write(hub.Home(), standin.Tiny()))
	settings := strings.Fields(fmt.Sprintf(`model=turbo lora_rank_unet=%d lora_rank_vae=%d train_img_prep=resize_18_randomcrop_16x16_hflip
		granular_mode=fuzzy_rough max_train_steps=2 viz_freq=0`, seeded.TinyTuning.UNetRank, seeded.TinyTuning.VAERank))
	settings = append(settings, "pretrained_model_name_or_path="+seeded.Folder(t), "prompt_a="+seeded.PromptA, "prompt_b="+seeded.PromptB,
		"output_dir="+t.TempDir(), "cache_dir="+t.TempDir())
	c, _, err := config.ForFolders(realPhoto(t, "apple.jpg"), realPhoto(t, "citrus.jpg"), append(settings, overrides...))
	must(t, err)
	return c
}

// realPhoto returns a folder with a small copy of one of the web app's samples.
func realPhoto(t *testing.T, name string) string {
	img, err := photo.Read("../frontend/samples/" + name)
	must(t, err)
	dir := t.TempDir()
	must(t, photo.Write(filepath.Join(dir, name+".png"), resize.RGB(img, 64, 48, resize.Bicubic), photo.Encoding{}))
	return dir
}

func TestTurboLearnsAndReloadsToTheSameOutput(t *testing.T) {
	c := tinyTurbo(t, "max_train_steps=12", "learning_rate=3e-3", "train_skip_convs=true", "viz_freq=100")
	backend := exactCPU(t)
	runUntil(t, c, backend, runfolder.Fresh, 0)
	log := readLog(t, c)
	first, last := log[0]["cycle_a"]+log[0]["cycle_b"], log[11]["cycle_a"]+log[11]["cycle_b"]
	if t.Logf("the cycle loss went from %.3f to %.3f", first, last); last > 0.7*first || len(log[0]) != 12 {
		t.Errorf("the log is %v", log)
	}
	wantListing(t, c, "samples", "step-0000012.jpg")

	saved, err := model.Open(c.OutputDir)
	must(t, err)
	live := liveTurbo(t, c, 12)
	input := traintest.Picture(0, 24, 16)
	for _, direction := range []model.Direction{model.A2B, model.B2A} {
		var outputs [2][]uint8
		for i, m := range []*model.Model{saved, live} {
			translator := model.NewTranslator(m, backend)
			output, err := translator.Forward(t.Context(), input, direction)
			must(t, err)
			translator.Close()
			outputs[i] = output.Pix
		}
		// Merging the adapters rounds differently.
		if !slices.EqualFunc(outputs[0], outputs[1], func(a, b uint8) bool { return max(a, b)-min(a, b) <= 1 }) {
			t.Errorf("%s: the saved model gives %v, the trained one %v", direction, outputs[0][:12], outputs[1][:12])
		}
	}
	if want := (map[model.Direction]string{model.A2B: seeded.PromptB, model.B2A: seeded.PromptA}); !reflect.DeepEqual(saved.Info.Prompts, want) {
		t.Errorf("the prompts are %v", saved.Info.Prompts)
	}
}

// liveTurbo returns the networks that trained, with a checkpoint's weights.
func liveTurbo(t *testing.T, c *config.Config, step int) *model.Model {
	recipe, err := NewRecipe(t.Context(), c)
	must(t, err)
	file, err := weights.Read(filepath.Join(c.OutputDir, "checkpoints", fmt.Sprintf("step-%07d.safetensors", step)))
	must(t, err)
	for _, param := range recipe.Params() {
		copy(param.Data, file.Tensors[param.Name].Data)
	}
	return recipe.Model(model.Info{})
}

// cramped is a back end that finds its first program too large.
type cramped struct {
	engine.Backend
	refused int // the bytes of that program
}

func (b *cramped) Compile(graphs ...*engine.Graph) (engine.Program, error) {
	program, err := b.Backend.Compile(graphs...)
	if err != nil || program.Bytes() < b.refused {
		return program, err
	}
	b.refused = program.Bytes()
	return nil, errors.Join(engine.ErrMemory, program.Close())
}

// The run starts from a model whose frozen skips are not the base's, and its second half is short of memory.
func TestTurboResumesExactly(t *testing.T) {
	whole := tinyTurbo(t, "learning_rate=1e-3", "train_img_prep=resize_36_randomcrop_32x32")
	whole.FromModel = whole.Turbo.Base
	halves := *whole
	halves.OutputDir = t.TempDir()
	runUntil(t, whole, exactCPU(t), runfolder.Fresh, 0)
	runUntil(t, &halves, exactCPU(t), runfolder.Fresh, 1)
	runUntil(t, &halves, &cramped{Backend: exactCPU(t)}, runfolder.Resume, 0).WantSaid(t, "resuming after step 1", "memory is short")
	if read(t, &halves, "model.safetensors") != read(t, whole, "model.safetensors") || !reflect.DeepEqual(readLog(t, &halves), readLog(t, whole)) {
		t.Errorf("the resumed run differs: its log is %v, not %v", readLog(t, &halves), readLog(t, whole))
	}
}

func TestTurboNeedsOnlyTheNetworksThatItsLossesUse(t *testing.T) {
	c := tinyTurbo(t, "lambda_cycle=0", "lambda_cycle_lpips=0", "lambda_idt=0", "granular_mode=none", "max_train_steps=1")
	must(t, os.RemoveAll(hub.VGG16.SuppliedDir()))
	traintest.WantError(t, run(t.Context(), c, runfolder.Fresh, &traintest.Progress{}), "models pull vgg16")
	c.Turbo.LambdaIdentityLPIPS = 0
	mustRun(t, c, runfolder.Fresh)
	if log := readLog(t, c); len(log[0]) != 6 {
		t.Errorf("the log is %v, want only the GAN losses", log)
	}
}
