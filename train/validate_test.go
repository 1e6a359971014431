package train

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"frost/engine/cpu"
	"frost/internal/hub/hubtest"
	"frost/train/config"
	"frost/train/dataset"
	"frost/train/eval"
	"frost/train/eval/evaltest"
	"frost/train/internal/traintest"
	"frost/train/runfolder"
)

// validating is a run on a data set of six pictures a domain. The first two
// of A are in the test set as well.
func validating(t *testing.T, overrides ...string) *config.Config {
	t.Helper()
	c := tiny(t, append([]string{"validation_steps=2", "checkpointing_steps=3", "max_train_steps=7", "keep_checkpoints=1", "granular_mode=none", "viz_freq=0", "learning_rate=0.05"}, overrides...)...)
	c.FolderA, c.FolderB, c.DatasetFolder = "", "", t.TempDir()
	for name, span := range map[string][2]int{"trainA": {0, 6}, "trainB": {100, 6}, "testA": {0, 2}, "testB": {200, 2}} {
		must(t, os.Rename(traintest.Folder(t, span[0], span[1], 24, 24), filepath.Join(c.DatasetFolder, name)))
	}
	return c
}

func runValidating(ctx context.Context, t *testing.T, c *config.Config, mode runfolder.Mode, progress *traintest.Progress) (Result, error) {
	return Run(ctx, c, Options{Backend: openCPU(t, cpu.Options{Threads: 1}), Mode: mode, Progress: progress, Extractors: evaltest.Networks(t)[2:]})
}

func mustValidate(t *testing.T, c *config.Config, mode runfolder.Mode) Result {
	t.Helper()
	result, err := runValidating(t.Context(), t, c, mode, &traintest.Progress{})
	must(t, err)
	return result
}

func savedBytes(t *testing.T, target string) string {
	t.Helper()
	saved, err := OpenSaved(t.Context(), target)
	must(t, err)
	c := &config.Config{OutputDir: t.TempDir()}
	must(t, saved.Model.Save(filepath.Join(c.OutputDir, "copy")))
	return read(t, c, "copy")
}

func TestValidationKeepsTheBestBesideTheLast(t *testing.T) {
	c := validating(t)
	result := mustValidate(t, c, runfolder.Fresh)
	var steps []int
	var lowest runfolder.Validation
	for line := range strings.Lines(read(t, c, "validation.jsonl")) {
		var v runfolder.Validation
		must(t, json.Unmarshal([]byte(line), &v))
		if steps = append(steps, v.Step); v.Best != (lowest.Step == 0 || v.Score < lowest.Score) || v.Score != (v.A2B["fd_dinov2"]+v.B2A["fd_dinov2"])/2 {
			t.Errorf("got %+v after %+v", v, lowest)
		}
		if v.Best {
			lowest = v
		}
	}
	if !slices.Equal(steps, []int{2, 4, 6, 7}) || result.BestStep != lowest.Step || lowest.Step == 7 {
		t.Fatalf("validated at %v, and the best is step %d of %+v; it must not be the last", steps, lowest.Step, result)
	}
	checkpoints, _ := filepath.Glob(filepath.Join(c.OutputDir, "checkpoints", "*"))
	if len(checkpoints) != 2 || savedBytes(t, checkpoints[0]) != read(t, c, "best.safetensors") || savedBytes(t, checkpoints[1]) != read(t, c, "model.safetensors") {
		t.Errorf("the checkpoints %v are not those of the best and the last model", checkpoints)
	}
}

func TestValidationSurvivesAnInterruptionAtAnyStep(t *testing.T) {
	whole := validating(t)
	mustValidate(t, whole, runfolder.Fresh)
	for _, stop := range []int{2, 3, 7} {
		c := *whole
		c.OutputDir = t.TempDir()
		ctx, cancel := context.WithCancel(t.Context())
		_, err := runValidating(ctx, t, &c, runfolder.Fresh, &traintest.Progress{OnStep: func(done int) {
			if done == stop {
				cancel()
			}
		}})
		if cancel(); !errors.Is(err, context.Canceled) {
			t.Fatalf("stopped at %d: got %v", stop, err)
		}
		mustValidate(t, &c, runfolder.Resume)
		for _, name := range []string{"validation.jsonl", "best.safetensors", "model.safetensors"} {
			if read(t, &c, name) != read(t, whole, name) {
				t.Errorf("stopped at %d: %s differs", stop, name)
			}
		}
	}
}

func heldOut(t *testing.T, c *config.Config) (held [2]eval.Pictures, trained [2][]string, err error) {
	options, err := dataOptions(c)
	must(t, err)
	tr := &trainer{Options: Options{Progress: &traintest.Progress{}}, config: c}
	tr.data, err = dataset.Open(t.Context(), options, tr.Progress)
	must(t, err)
	held, err = tr.holdOut()
	for side := range trained {
		_, trained[side] = tr.data.Names(side)
	}
	return held, trained, err
}

func TestValidationPicturesAreInNeitherTheTestNorTheTrainingSet(t *testing.T) {
	c := validating(t, "validation_num_images=3")
	held, trained, err := heldOut(t, c)
	must(t, err)
	for side := range held {
		if all := slices.Sorted(slices.Values(slices.Concat(held[side].Names, trained[side]))); len(held[side].Names) != 3 || len(slices.Compact(all)) != 6 || len(trained[side]) != 3 {
			t.Errorf("validates on %v and trains on %v", held[side].Names, trained[side])
		}
	}
	if held[0].Names[0] < "2.png" {
		t.Errorf("validates on %v, which has a test picture", held[0].Names)
	}

	// These are pictures 1 to 3 of trainA, the first of which is a test picture.
	must(t, os.Rename(traintest.Folder(t, 1, 3, 24, 24), filepath.Join(c.DatasetFolder, "val_A")))
	held, trained, err = heldOut(t, c)
	must(t, err)
	if filepath.Base(held[0].Dir) != "val_A" || !slices.Equal(held[0].Names, []string{"1.png", "2.png"}) || !slices.Equal(trained[0], []string{"0.png", "1.png", "4.png", "5.png"}) {
		t.Errorf("validates on %v and trains on %v", held[0], trained[0])
	}

	c.Validation.Pictures = 4
	_, _, err = heldOut(t, c)
	traintest.WantError(t, err, "4 of the 6 pictures")
}

func TestValidationWithoutItsNetworkStopsBeforeTraining(t *testing.T) {
	hubtest.Isolate(t)
	c := validating(t, "validation_metric=FID")
	traintest.WantError(t, run(t.Context(), c, runfolder.Fresh, &traintest.Progress{}), "pt_inception")
	c.Validation.Pictures = 0
	mustRun(t, c, runfolder.Fresh)
}

func TestScoresDoNotOutliveTheirModel(t *testing.T) {
	c := validating(t, "max_train_steps=2")
	mustValidate(t, c, runfolder.Fresh)
	exists := func(name string) bool {
		_, err := os.Stat(filepath.Join(c.OutputDir, name))
		return !errors.Is(err, fs.ErrNotExist)
	}
	must(t, os.WriteFile(filepath.Join(c.OutputDir, eval.FileName), nil, 0o666))
	if mustValidate(t, c, runfolder.Resume); !exists(eval.FileName) {
		t.Error("the scores went, although no step was taken")
	}
	c.MaxSteps++
	if mustValidate(t, c, runfolder.Resume); exists(eval.FileName) {
		t.Error("the scores of the earlier model stayed")
	}
	c.Validation.Steps = 0
	if mustValidate(t, c, runfolder.Overwrite); exists("best.safetensors") || exists("validation.jsonl") {
		t.Error("the replaced run's validation stayed")
	}
}
