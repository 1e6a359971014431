package config

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"frost/masks"
)

func loadText(t *testing.T, text string, overrides ...string) (*Config, []string, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "mine.yaml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return Load(path, overrides)
}

func mustLoad(t *testing.T, text string, overrides ...string) (*Config, []string) {
	t.Helper()
	c, notes, err := loadText(t, text, overrides...)
	if err != nil {
		t.Fatal(err)
	}
	return c, notes
}

const data = "dataset_folder: data\n"

func TestShippedConfigsLoad(t *testing.T) {
	paths, err := filepath.Glob("../../configs/*.yaml")
	if err != nil || len(paths) == 0 {
		t.Fatalf("found no configs: %v", err)
	}
	for _, path := range paths {
		if _, notes, err := Load(path, nil); err != nil || len(notes) > 0 {
			t.Errorf("%s: error %v, notes %q", path, err, notes)
		}
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	want, _ := mustLoad(t, data+"learning_rate: 0.00001\nmax_train_steps: 2000\ngranular_mode: fuzzy\nno_flip: true\n")
	if want.LearningRate != 1e-5 || want.MaxSteps != 2000 || want.MaskMode != masks.Fuzzy || !want.NoFlip {
		t.Fatalf("read %+v", want)
	}
	for _, text := range []string{
		"\ufeffdataset_folder: data\r\nlearning_rate: 1e-5\r\nmax_train_steps: 2e3\r\ngranular_mode: fuzzy\r\nno_flip: yes\r\n",
		data + "Learning_Rate: '1.0E-5'\nmax_train_steps: \"2_000\"\ngranular_mode: Fuzzy\nno_flip: 'True'\nmodel: Fast\nseed: null\n",
	} {
		if got, _ := mustLoad(t, text); *got != *want {
			t.Errorf("%q gives %+v, want %+v", text, got, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	for text, want := range map[string]string{
		"":                                               "holds no settings",
		"a: [":                                           "is not a YAML config",
		data + "---\nseed: 1":                            "2 YAML documents",
		"---\n# nothing\n":                               "holds no settings",
		"seed: 1\n":                                      "set dataset_folder",
		data + "learning_rat: 1":                         `line 2: unknown key "learning_rat"; did you mean learning_rate?`,
		data + "batch_size: 1":                           "did you mean train_batch_size?",
		data + "qqq: 1":                                  "lists the keys",
		data + "seed: 1\nSeed: 2":                        "already set on line 2",
		data + "seed: [1, 2]":                            "one plain value",
		data + "learning_rate: 0,0002":                   "plain number",
		data + "learning_rate: 0":                        "range (0, 1]",
		data + "learning_rate: nan":                      "range (0, 1]",
		data + "adam_beta1: 1":                           "range [0, 1)",
		data + "max_train_steps: 20.000":                 "whole number",
		data + "max_train_steps: 0":                      "the budget is 0",
		data + "no_flip: maybe":                          "true or false",
		data + "granular_mode: rough":                    "granular_mode",
		data + "lr_scheduler: cosine":                    "linear or constant",
		data + "crop_size: 130":                          "multiple of 4",
		data + "model: cyclegan\ncrop_size: 20":          "at least 24",
		data + "crop_size: 512":                          "larger than load_size",
		data + "train_img_prep: no_resize":               "square crops",
		data + "folder_a: x":                             "one or the other",
		data + "model: pix2pix":                          `model is "pix2pix"`,
		data + "val_img_prep: squash":                    "no_resize or a size",
		data + "granular_fine_patch_size: 7":             "2, 4, 8",
		data + "model: turbo\ntrain_img_prep: resize_20": "multiple of 8",
	} {
		if _, _, err := loadText(t, text); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "mine.yaml") {
			t.Errorf("%q: got %v, want the file's name and %q", text, err, want)
		}
	}
}

func TestLaterBudgetWins(t *testing.T) {
	for _, c := range []struct {
		text                 string
		overrides            []string
		steps, epochs, notes int
	}{
		{"model: cyclegan", nil, 0, 200, 0},
		{"max_train_steps: 7", []string{"seed=1"}, 7, 0, 0},
		{"max_train_steps: 7", []string{"max_train_epochs=3"}, 0, 3, 0},
		{"max_train_epochs: 3", []string{"max_train_steps=7"}, 7, 0, 0},
		{"max_train_steps: 7\nmax_train_epochs: 1", nil, 7, 0, 1},
	} {
		got, notes := mustLoad(t, data+c.text, c.overrides...)
		if got.MaxSteps != c.steps || got.MaxEpochs != c.epochs || len(notes) != c.notes {
			t.Errorf("%+v: got %d steps, %d epochs, notes %q", c, got.MaxSteps, got.MaxEpochs, notes)
		}
	}
}

func TestFROSTKeys(t *testing.T) {
	c, notes := mustLoad(t, data+"tmux_session: x\npretrained_model_name_or_path: y\ncrop_size: 256\n"+
		"train_img_prep: resize_143_randomcrop_128x128\n", "model=cyclegan")
	if c.LoadSize != 143 || c.CropSize != 128 || !c.NoFlip {
		t.Errorf("load %d, crop %d, no_flip %v", c.LoadSize, c.CropSize, c.NoFlip)
	}
	if len(notes) != 2 || !strings.Contains(notes[0], "tmux_session") || !strings.Contains(notes[1], "crop_size to 128") {
		t.Errorf("notes are %q", notes)
	}
}

func TestEncodeReadsBack(t *testing.T) {
	want, _, err := ForFolders("photos/1e3", "photos/null", []string{"granular_mode=fuzzy_rough", "learning_rate=1.23456789e-7"})
	if err != nil {
		t.Fatal(err)
	}
	var text bytes.Buffer
	if err := want.Encode(&text); err != nil {
		t.Fatal(err)
	}
	if got, notes := mustLoad(t, text.String()); *got != *want || len(notes) > 0 || got.Name() != "1e32null" {
		t.Errorf("got %+v with notes %q, want %+v", got, notes, want)
	}
}

func TestFoldersNameTheDomains(t *testing.T) {
	for want, folders := range map[string][2]string{
		"cats2dogs":   {"pets/cats", "pets/dogs"},
		"horse2zebra": {"horse2zebra/trainA", "horse2zebra/trainB"},
		"day2night":   {"data/day2night/Train_A", "data/day2night/Train_B"},
		"A2B":         {"trip 2022/trainA", "trip 2022/trainB"},
	} {
		if c, _, err := ForFolders(folders[0], folders[1], nil); err != nil || c.Name() != want {
			t.Errorf("%v give %+v (%v), want the name %s", folders, c, err, want)
		}
	}
}

func TestChangesSince(t *testing.T) {
	before, _ := mustLoad(t, data)
	after, _ := mustLoad(t, data, "seed=7", "viz_freq=1")
	changes, err := after.ChangesSince(before.Record())
	if want := []string{`seed changed from "42" to "7"`}; err != nil || !slices.Equal(changes, want) {
		t.Errorf("got %q (%v), want %q", changes, err, want)
	}
	after.PoolSize++
	if _, err := after.ChangesSince(before.Record()); err == nil || !strings.Contains(err.Error(), "pool_size") {
		t.Errorf("a new pool size gives %v", err)
	}
}
