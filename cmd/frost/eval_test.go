package main

import (
	"encoding/json"
	"image"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"frost/engine/enginetest"
	"frost/internal/hub/hubtest"
	"frost/photo"
	"frost/train/eval"
	"frost/train/eval/evaltest"
)

// newEvalRig moves into a folder with a data set of two pictures to a folder, and no network.
func newEvalRig(t *testing.T) (run func(line string) (stdout, stderr string, err error)) {
	hubtest.Isolate(t)
	for _, name := range []string{"XDG_CACHE_HOME", "HOME", "LocalAppData"} {
		t.Setenv(name, t.TempDir())
	}
	t.Chdir(t.TempDir())
	for i, path := range strings.Fields("trainA/1 trainA/2 trainB/1 trainB/2 testA/a testA/b testB/c testB/d ../one/a") {
		img := image.NewNRGBA(image.Rect(0, 0, 8, 8))
		for j := range img.Pix {
			img.Pix[j] = uint8((i+1)*j) | uint8(j%4/3*255)
		}
		enginetest.Must(t, photo.Write(filepath.Join("set", path+".png"), img, photo.Encoding{}))
	}
	return func(line string) (string, string, error) {
		var stdout, stderr strings.Builder
		root := newRootCommand()
		root.SetOut(&stdout)
		root.SetErr(&stderr)
		root.SetArgs(strings.Fields(line + " --device cpu"))
		err := root.ExecuteContext(t.Context())
		return stdout.String(), stderr.String(), err
	}
}

func TestEvalOfARunAndOfFolders(t *testing.T) {
	run := newEvalRig(t)
	evaltest.SupplyDINOv2(t)
	_, _, err := run(`train set/trainA set/trainB --set model=cyclegan --set generator_width=2 --set generator_blocks=1 --set discriminator_width=2
		--set discriminator_layers=1 --set load_size=8 --set crop_size=8 --set max_train_steps=1 --set output_dir=run --set granular_mode=binary`)
	enginetest.Must(t, err)

	stdout, stderr, err := run("eval run --samples samples")
	enginetest.Must(t, err)
	metrics := evaltest.ReadMetrics(t, "run/metrics.json")
	if metrics.Dataset != "set" || metrics.Method != "binary" || metrics.Seed != 42 || metrics.B2A.Files[1] != "d.png" || metrics.A2B.FID != nil || len(metrics.Missing) != 2 {
		t.Errorf("got %+v", metrics)
	}
	if strings.Contains(stdout, "FID") || !strings.Contains(stdout, "FD-DINOv2") || !strings.Contains(stderr, "no fid or kid") || !strings.Contains(stderr, "no dino_struct") {
		t.Errorf("printed %q and %q", stdout, stderr)
	}

	stdout, _, err = run("eval --real set/testB --generated samples/a2b --inputs set/testA --json")
	enginetest.Must(t, err)
	var plain map[string]any
	enginetest.Must(t, json.Unmarshal([]byte(stdout), &plain))
	for name, want := range metrics.A2B.ByName() {
		if plain[name] != want {
			t.Errorf("%s is %v for the samples, and %v for the run", name, plain[name], want)
		}
	}

	enginetest.Must(t, os.Remove("run/metrics.json"))
	stdout, _, err = run("eval run/checkpoints/step-0000001.safetensors --direction b2a --json")
	enginetest.Must(t, err)
	var early eval.Metrics
	enginetest.Must(t, json.Unmarshal([]byte(stdout), &early))
	written, _ := filepath.Glob("run/metrics*")
	if early.A2B != nil || *early.B2A.FDDINOv2 != *metrics.B2A.FDDINOv2 || early.Checkpoint != "checkpoints/step-0000001.safetensors" || len(written) > 0 {
		t.Errorf("got %s, and wrote %v", stdout, written)
	}
}

func TestEvalRefusesClearly(t *testing.T) {
	run := newEvalRig(t)
	for line, want := range map[string]string{
		"eval":                                        "either one run or model",
		"eval --real set/testA":                       "either one run or model",
		"eval apple2orange --generated one":           "either one run or model",
		"eval --real set/testA --generated one":       "one has only 1 picture",
		"eval --inputs one --generated one --limit 5": "--limit is for scoring a model",
		"eval apple2orange":                           "add --dataset",
		"eval apple2orange --dataset one":             "needs the folders test_A and test_B",
		"eval apple2orange --dataset absent":          "absent",
		"eval apple2orange --limit 1":                 "at least 2",
		"eval apple2orange --networks clip":           "choose among",
		"eval apple2orange --dataset set":             "frost models pull dinov2",
	} {
		if _, _, err := run(line); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("%s: got %v, want one line with %q", line, err, want)
		}
	}
}
