package turbo_test

import (
	"bytes"
	"errors"
	"image"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"frost/engine"
	"frost/engine/cpu"
	"frost/engine/enginetest"
	"frost/internal/hub/hubtest"
	"frost/model"
	"frost/model/turbo"
	"frost/model/turbo/seeded"
	"frost/model/weights"
)

func TestPromptsAndSeedsSteerATranslation(t *testing.T) {
	translator := model.NewTranslator(open(t, seeded.Folder(t)), newCPU(t))
	defer translator.Close()
	picture := image.NewNRGBA(image.Rect(0, 0, 29, 21))
	for i := range picture.Pix {
		picture.Pix[i] = uint8(i * i >> 3)
	}
	translate := func(options model.Options) []byte {
		out, err := translator.Translate(t.Context(), picture, options)
		enginetest.Must(t, err)
		if out.Rect != picture.Rect {
			t.Fatalf("the result is %v", out.Rect)
		}
		return out.Pix
	}
	for _, c := range []struct {
		first, second model.Options
		same          bool
	}{
		{model.Options{}, model.Options{Prompt: " A Zebra"}, true},
		{model.Options{}, model.Options{Prompt: seeded.PromptA}, false},
		{model.Options{Direction: model.B2A}, model.Options{Direction: model.B2A, Prompt: seeded.PromptA}, true},
		{model.Options{}, model.Options{Seed: 7}, false},
		{model.Options{Seed: 7}, model.Options{Seed: 7}, true},
		{model.Options{Seed: 7}, model.Options{Seed: 8}, false},
	} {
		if bytes.Equal(translate(c.first), translate(c.second)) != c.same {
			t.Errorf("%+v and %+v: want same = %v", c.first, c.second, c.same)
		}
	}
	picture = image.NewNRGBA(image.Rect(0, 0, 1, 1))
	translate(model.Options{})
}

func TestWhatCannotFitIsRefused(t *testing.T) {
	backend, err := cpu.New(cpu.Options{Threads: 1, MemoryLimit: 8 << 20})
	enginetest.Must(t, err)
	defer func() { enginetest.Must(t, backend.Close()) }()
	translator := model.NewTranslator(open(t, seeded.Folder(t)), backend)
	defer translator.Close()
	_, err = translator.Translate(t.Context(), image.NewNRGBA(image.Rect(0, 0, 1280, 720)), model.Options{Size: model.SizeNative})
	if wantError(t, err, "1280x720", "smaller size"); !errors.Is(err, engine.ErrMemory) {
		t.Errorf("%v is not ErrMemory", err)
	}
}

func TestAModelFileKeepsItsInfoAndNeedsNoBaseUntilItRuns(t *testing.T) {
	hubtest.Isolate(t)
	dir, m := seeded.Folder(t), open(t, checkpoint(t))
	wantError(t, m.Check(model.Options{}), "model_2000 stores no prompt", "--prompt")
	m.Info.Directions, m.Info.Prompts = []model.Direction{model.B2A}, map[model.Direction]string{model.B2A: "driving in the day"}
	path := filepath.Join(t.TempDir(), "model_2000.safetensors")
	enginetest.Must(t, m.Save(path))
	again := open(t, path)
	if !reflect.DeepEqual(again.Info, m.Info) {
		t.Errorf("got %+v, want %+v", again.Info, m.Info)
	}
	wantError(t, again.Check(model.Options{}), "one-way")
	wantError(t, again.Check(model.Options{Direction: model.B2A}), "stabilityai/sd-turbo", "frost models pull")
	t.Setenv(turbo.BaseVariable, dir)
	enginetest.Must(t, again.Check(model.Options{Direction: model.B2A}))
	wantError(t, again.Check(model.Options{Direction: model.B2A, Prompt: strings.Repeat("a", 2001)}), "limit is 2000")
}

func TestBadFilesAreNamed(t *testing.T) {
	const unet, adapters = "unet/diffusion_pytorch_model.safetensors", model.FileName
	replace := func(name, from, to string) func(string) error {
		return func(dir string) error {
			text, err := os.ReadFile(filepath.Join(dir, name))
			return errors.Join(err, os.WriteFile(filepath.Join(dir, name), bytes.Replace(text, []byte(from), []byte(to), 1), 0o600))
		}
	}
	alter := func(name string, change func(map[string]weights.Tensor)) func(string) error {
		return func(dir string) error {
			file, err := weights.Read(filepath.Join(dir, name))
			change(file.Tensors)
			return errors.Join(err, file.Save(filepath.Join(dir, name)))
		}
	}
	for want, spoil := range map[string]func(dir string) error{
		"prediction_type = v_prediction": replace("scheduler/scheduler_config.json", `"epsilon"`, `"v_prediction"`),
		"impossible sizes":               replace("vae/config.json", `"norm_num_groups":2`, `"norm_num_groups":3`),
		"is not a JSON object":           replace("unet/config.json", "{", ""),
		"prompts of width 12":            replace("text_encoder/config.json", `"hidden_size":12`, `"hidden_size":16`),
		"merges.txt":                     func(dir string) error { return os.Remove(dir + "/tokenizer/merges.txt") },
		"truncated or damaged":           func(dir string) error { return os.Truncate(filepath.Join(dir, unet), 100_000) },
		`1 missing ("conv_out.bias")`:    alter(unet, func(all map[string]weights.Tensor) { delete(all, "conv_out.bias") }),
		`1 missing ("unet.conv_out.lora_B.weight")`: alter(adapters, func(all map[string]weights.Tensor) {
			delete(all, "unet.conv_out.lora_B.weight")
		}),
		"training diverged": alter(adapters, func(all map[string]weights.Tensor) {
			all["unet.conv_out.lora_B.weight"].Data[0] = float32(math.NaN())
		}),
	} {
		dir := seeded.Folder(t)
		enginetest.Must(t, spoil(dir))
		wantError(t, open(t, dir).Check(model.Options{}), want)
	}
	_, err := turbo.Import(map[string]weights.Stored{"state_dict_unet.conv_in.weight": {}})
	wantError(t, err, "pix2pix-turbo")
}
