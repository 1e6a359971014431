package config

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"frost/masks"
)

func TestAFileOfFROSTsIsTurbo(t *testing.T) {
	c, notes := mustLoad(t, data+`method: fuzzy
output_dir: OUTPUT_DIR_PLACEHOLDER  # set by a launcher
granular_mask_dir: null
pretrained_model_name_or_path: stabilityai/sd-turbo
val_img_prep: no_resize
max_train_steps: 2000
max_train_epochs: 1
lora_rank_unet: 64
granular_mode: fuzzy
granular_fine_balls: 9
granular_seed: 7
`)
	params := masks.DefaultParams()
	params.FineBalls, params.Seed = 9, 7
	if c.Model != ModelTurbo || c.Turbo.UNetRank != 64 || c.Beta1 != 0.9 || c.MaxSteps != 2000 || c.MaskParams() != params ||
		c.EvalSize() != "native" || filepath.Base(c.OutputDir) != "mine" || len(notes) != 2 {
		t.Errorf("read %+v with the notes %q", c, notes)
	}
	var text bytes.Buffer
	if err := c.Encode(&text); err != nil {
		t.Fatal(err)
	}
	if again, notes := mustLoad(t, text.String()); *again != *c || len(notes) > 0 {
		t.Errorf("%s reads back as %+v with the notes %q", &text, again, notes)
	}
}

func TestTheStudysConfigsDifferOnlyInDataAndMasks(t *testing.T) {
	for _, dataset := range []string{"horse2zebra", "bdd100k_day_night"} {
		for _, mode := range append(masks.Modes(), masks.None) {
			name := dataset + "_" + strings.Replace(mode.String(), "none", "baseline", 1)
			got, notes, err := Load("../../configs/frost/"+name+".yaml", nil)
			if err != nil || len(notes) > 0 {
				t.Fatalf("%s: error %v, notes %q", name, err, notes)
			}
			want := Turbo()
			want.MaskMode, want.EvalPrep, want.DatasetFolder, want.OutputDir = mode, "no_resize", "data/"+dataset, "runs/frost/"+name
			want.DomainA, want.DomainB, want.Turbo.PromptA, want.Turbo.PromptB = got.DomainA, got.DomainB, got.Turbo.PromptA, got.Turbo.PromptB
			if err := want.makePathsAbsolute(); err != nil || *got != want {
				t.Errorf("%s is %+v, want %+v (%v)", name, got, want, err)
			}
		}
	}
}

func TestPrompts(t *testing.T) {
	dir := t.TempDir()
	prompts := func(overrides ...string) ([2]string, error) {
		c, _ := mustLoad(t, "model: turbo", append(overrides, "dataset_folder="+dir)...)
		return c.Prompts()
	}
	if _, err := prompts("prompt_a=a cat"); err == nil || !strings.Contains(err.Error(), "set prompt_b, or put fixed_prompt_b.txt") {
		t.Errorf("without a prompt: %v", err)
	}
	for _, text := range []string{"my ox", "my\u00a0\r\nox\r\n\r\n", "\ufeff my ox\r\n", "\xff\xfem\x00y\x00 \x00o\x00x\x00\r\x00\n\x00"} {
		if err := os.WriteFile(filepath.Join(dir, "fixed_prompt_a.txt"), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if got, err := prompts("domain_a=cattle", "domain_b=yak"); err != nil || got != [2]string{"my ox", "yak"} {
			t.Errorf("%q gives %q (%v)", text, got, err)
		}
	}
	for _, text := range []string{"caf\xe9", "o\x00x\x00"} { // Windows-1252, and UTF-16 without its mark
		if err := os.WriteFile(filepath.Join(dir, "fixed_prompt_a.txt"), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, _, err := loadText(t, "model: turbo", "dataset_folder="+dir); err == nil || !strings.Contains(err.Error(), "save it as UTF-8") {
			t.Errorf("%q gives %v", text, err)
		}
	}
	if got, err := prompts("prompt_a=a cat", "prompt_b=a dog"); err != nil || got != [2]string{"a cat", "a dog"} {
		t.Errorf("the keys give %q (%v)", got, err)
	}
}
