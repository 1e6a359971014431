package train

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"frost/internal/atomicfile"
	"frost/train/config"
	"frost/train/internal/traintest"
	"frost/train/runfolder"
)

// victimConfig names the config of a test binary that was started to be killed.
const victimConfig = "FROST_TEST_VICTIM_CONFIG"

func TestMain(m *testing.M) {
	if path := os.Getenv(victimConfig); path != "" {
		fmt.Println(trainUntilKilled(path))
		return
	}
	m.Run()
}

// trainUntilKilled announces its tenth step, and waits there for a signal.
func trainUntilKilled(path string) error {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer stop()
	c, _, err := config.Load(path, nil)
	if err != nil {
		return err
	}
	return run(ctx, c, runfolder.Fresh, &traintest.Progress{OnStep: func(done int) {
		if done == 10 {
			fmt.Println("ten")
			<-ctx.Done()
		}
	}})
}

func killAtStepTen(t *testing.T, c *config.Config, kill os.Signal) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "victim.yaml")
	must(t, atomicfile.Write(path, c.Encode))
	victim := exec.CommandContext(t.Context(), os.Args[0])
	victim.Env = append(os.Environ(), victimConfig+"="+path, "GOMAXPROCS=3")
	output, err := victim.StdoutPipe()
	must(t, err)
	must(t, victim.Start())
	if line, err := bufio.NewReader(output).ReadString('\n'); line != "ten\n" {
		t.Fatalf("the child said %q (%v)", line, err)
	}
	must(t, victim.Process.Signal(kill))
	if err := victim.Wait(); (err != nil) != (kill == os.Kill) {
		t.Fatalf("the child ended with %v", err)
	}
}

func TestKilledRunResumesToTheSameBytes(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no SIGTERM to send")
	}
	// The networks are wide enough for the back end's packed and transformed weights.
	whole := tiny(t, "max_train_steps=20", "checkpointing_steps=7", "train_batch_size=2", "generator_width=16", "discriminator_width=16")
	mustRun(t, whole, runfolder.Fresh)
	for kill, saved := range map[os.Signal]int{syscall.SIGTERM: 10, os.Kill: 7} {
		t.Run(kill.String(), func(t *testing.T) {
			halves := *whole
			halves.OutputDir, halves.CacheDir = t.TempDir(), t.TempDir()
			killAtStepTen(t, &halves, kill)
			mustRun(t, &halves, runfolder.Resume).WantSaid(t, fmt.Sprintf("resuming after step %d\n", saved))
			for _, name := range []string{"model.safetensors", "checkpoints/step-0000020.safetensors", "samples/step-0000020.jpg"} {
				if read(t, &halves, name) != read(t, whole, name) {
					t.Errorf("%s differs", name)
				}
			}
			if !reflect.DeepEqual(readLog(t, &halves), readLog(t, whole)) {
				t.Error("the logs differ")
			}
		})
	}
}

func TestResumeNamesChanges(t *testing.T) {
	c := tiny(t)
	mustRun(t, c, runfolder.Fresh)
	must(t, os.Remove(filepath.Join(c.FolderB, "1.png")))
	c.MaxSteps, c.LambdaCycle = 8, 3
	mustRun(t, c, runfolder.Resume).WantSaid(t,
		`max_train_steps changed from "6" to "8"`, `lambda_cycle changed from "10" to "3"`, "domain B changed from 2 pictures")
	if log := readLog(t, c); len(log) != 8 {
		t.Errorf("the log has %d steps", len(log))
	}
}

func TestResumeRefusalsLoseNothing(t *testing.T) {
	c := tiny(t)
	mustRun(t, c, runfolder.Fresh)
	before := read(t, c, "config.yaml") + read(t, c, "model.safetensors") + read(t, c, "log.jsonl")
	resume := func(c config.Config) error { return run(t.Context(), &c, runfolder.Resume, &traintest.Progress{}) }

	wider, shorter := *c, *c
	wider.GeneratorWidth, shorter.MaxSteps = 3, 5
	traintest.WantError(t, resume(wider), `generator_width changed from "2" to "3"`)
	traintest.WantError(t, resume(shorter), "past the budget of 5 steps")
	newest := filepath.Join(c.OutputDir, "checkpoints", "step-0000006.safetensors")
	must(t, os.Truncate(newest, 9000))
	traintest.WantError(t, resume(*c), "delete it, to resume from the checkpoint before")
	if read(t, c, "config.yaml")+read(t, c, "model.safetensors")+read(t, c, "log.jsonl") != before {
		t.Error("a refused resume changed the run")
	}

	must(t, os.Remove(newest))
	must(t, resume(*c))
	if !strings.Contains(before, read(t, c, "model.safetensors")) {
		t.Error("resuming from the checkpoint before gives another model")
	}
}

func TestLostPictureSavesBeforeStopping(t *testing.T) {
	c := tiny(t, "cache_limit_gb=0", "checkpointing_steps=100")
	err := run(t.Context(), c, runfolder.Fresh, &traintest.Progress{OnStep: func(int) { must(t, os.RemoveAll(c.FolderA)) }})
	if !errors.Is(err, os.ErrNotExist) {
		t.Fatalf("got %v", err)
	}
	wantListing(t, c, "checkpoints", fmt.Sprintf("step-%07d.safetensors", len(readLog(t, c))))
}
