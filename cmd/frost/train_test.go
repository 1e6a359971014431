package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"image"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"frost/engine/enginetest"
	"frost/internal/supervise"
	"frost/model"
	"frost/photo"
)

// tinyTraining moves into a new folder with two folders of black pictures, and
// returns the arguments of a quick run on them.
func tinyTraining(t *testing.T, extra ...string) []string {
	t.Helper()
	t.Chdir(t.TempDir())
	for _, path := range []string{"day/1.png", "night/1.png"} {
		enginetest.Must(t, photo.Write(path, image.NewNRGBA(image.Rect(0, 0, 7, 5)), photo.Encoding{}))
	}
	args := []string{"train", "day", "night"}
	for setting := range strings.FieldsSeq(`generator_width=2 generator_blocks=1 discriminator_width=2 discriminator_layers=1
		load_size=32 crop_size=32 granular_mode=binary max_train_steps=2 cache_dir=cache`) {
		args = append(args, "--set", setting)
	}
	return append(args, extra...)
}

func runTraining(args []string) (stdout []byte, err error) {
	var out bytes.Buffer
	root := newRootCommand()
	root.SetArgs(args)
	root.SetOut(&out)
	root.SetErr(&bytes.Buffer{})
	err = root.Execute()
	return out.Bytes(), err
}

func TestTrainOnTwoFolders(t *testing.T) {
	stdout, err := runTraining(tinyTraining(t, "--json"))
	enginetest.Must(t, err)
	var result struct {
		Model string
		Steps int
	}
	enginetest.Must(t, json.Unmarshal(stdout, &result))
	trained, err := model.Open(result.Model)
	enginetest.Must(t, err)
	if result.Steps != 2 || trained.Info.DomainB != "night" || !strings.Contains(result.Model, filepath.Join("runs", "day2night")) {
		t.Errorf("got %s and the model %+v", stdout, trained.Info)
	}
	stdout, err = runTraining([]string{"train", "runs/day2night/config.yaml", "--resume", "--set", "max_train_steps=3"})
	if err != nil || !bytes.Contains(stdout, []byte("trained 3 steps")) {
		t.Errorf("resuming from the run's own config gives %q (%v)", stdout, err)
	}
}

func TestTrainOnACopiedRunLeavesTheOriginal(t *testing.T) {
	_, err := runTraining(tinyTraining(t))
	enginetest.Must(t, err)
	enginetest.Must(t, os.CopyFS("copy", os.DirFS("runs/day2night")))
	for _, line := range []string{"--resume --set max_train_steps=3", "--overwrite --set max_train_steps=4"} {
		_, err = runTraining(strings.Fields("train copy/config.yaml " + line))
		enginetest.Must(t, err)
	}
	for dir, want := range map[string]int{"runs/day2night": 2, "copy": 4} {
		log, err := os.ReadFile(filepath.Join(dir, "log.jsonl"))
		if steps := bytes.Count(log, []byte("\n")); err != nil || steps != want {
			t.Errorf("%s has %d steps (%v), want %d", dir, steps, err, want)
		}
	}
}

func TestTrainRefusesBadArguments(t *testing.T) {
	tinyTraining(t)
	for line, want := range map[string]string{
		"train":                                "a config file or two folders",
		"train day":                            "day is a folder",
		"train day dusk":                       "dusk is not a folder",
		"train day night/1.png":                "1.png is not a folder",
		"train day night --set seed":           "key=value",
		"train day night --set sede=1":         "did you mean seed?",
		"train day night --resume":             "no run to resume",
		"train day night --resume --overwrite": "only one",
	} {
		if _, err := runTraining(strings.Fields(line)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", line, err, want)
		}
	}
	if left, _ := os.ReadDir("runs"); len(left) > 0 {
		t.Errorf("refused commands left %v", left)
	}
}

func TestTrainSavesOnSignal(t *testing.T) {
	const childArgs = "FROST_TEST_TRAIN_ARGS"
	if args := os.Getenv(childArgs); args != "" {
		os.Args = append([]string{"frost"}, strings.Fields(args)...)
		main()
	}
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no signals to send")
	}
	self, err := os.Executable()
	enginetest.Must(t, err)
	for _, signal := range []os.Signal{os.Interrupt, syscall.SIGTERM} {
		args := tinyTraining(t, "--set", "max_train_steps=1e9")
		child := exec.CommandContext(t.Context(), self, "-test.run=^TestTrainSavesOnSignal$")
		child.Env = append(os.Environ(), childArgs+"="+strings.Join(args, " "))
		stderr, err := child.StderrPipe()
		enginetest.Must(t, err)
		enginetest.Must(t, child.Start())
		var last string
		for lines := bufio.NewScanner(stderr); lines.Scan(); {
			if last = lines.Text(); strings.HasPrefix(last, "training day2night") {
				waitForLog("runs/day2night/log.jsonl")
				enginetest.Must(t, child.Process.Signal(signal))
			}
		}
		_ = child.Wait() // the exit code is checked below
		var step int
		_, _ = fmt.Sscanf(last, "frost: stopped and saved after step %d", &step)
		_, err = os.Stat(fmt.Sprintf("runs/day2night/checkpoints/step-%07d.safetensors", step))
		if code := child.ProcessState.ExitCode(); code != supervise.ExitInterrupted || err != nil {
			t.Errorf("%v: exit code %d after %q (%v)", signal, code, last, err)
		}
	}
}

func waitForLog(path string) {
	for info, err := os.Stat(path); err == nil && info.Size() == 0; info, err = os.Stat(path) {
		runtime.Gosched()
	}
}
