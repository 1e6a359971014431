package train

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"frost/engine"
	"frost/engine/cpu"
	"frost/engine/enginetest"
	"frost/model"
	"frost/photo"
	"frost/train/config"
	"frost/train/internal/traintest"
	"frost/train/runfolder"
)

var must = enginetest.Must

func openCPU(t *testing.T, options cpu.Options) engine.Backend {
	t.Helper()
	backend, err := cpu.New(options)
	must(t, err)
	t.Cleanup(func() { must(t, backend.Close()) })
	return backend
}

// tiny is a run of a few milliseconds a step, with masks and a pool that swaps from step 4.
func tiny(t *testing.T, overrides ...string) *config.Config {
	t.Helper()
	settings := strings.Fields(`model=cyclegan generator_width=2 generator_blocks=1 discriminator_width=2 discriminator_layers=1
		load_size=20 crop_size=16 pool_size=3 granular_mode=fuzzy max_train_steps=6 checkpointing_steps=2 viz_freq=4
		domain_a=day domain_b=night`)
	settings = append(settings, "output_dir="+t.TempDir(), "cache_dir="+t.TempDir())
	c, _, err := config.ForFolders(traintest.Folder(t, 0, 3, 24, 24), traintest.Folder(t, 100, 2, 30, 20), append(settings, overrides...))
	must(t, err)
	return c
}

func run(ctx context.Context, c *config.Config, mode runfolder.Mode, progress *traintest.Progress) error {
	backend, err := cpu.New(cpu.Options{})
	if err != nil {
		return err
	}
	_, err = Run(ctx, c, Options{Backend: backend, Mode: mode, Progress: progress})
	return errors.Join(err, backend.Close())
}

func mustRun(t *testing.T, c *config.Config, mode runfolder.Mode) *traintest.Progress {
	t.Helper()
	progress := &traintest.Progress{}
	must(t, run(t.Context(), c, mode, progress))
	return progress
}

func read(t *testing.T, c *config.Config, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(c.OutputDir, name))
	must(t, err)
	return string(data)
}

// readLog leaves out the seconds, which differ from run to run.
func readLog(t *testing.T, c *config.Config) (entries []map[string]float64) {
	t.Helper()
	for line := range strings.Lines(read(t, c, "log.jsonl")) {
		var entry map[string]float64
		must(t, json.Unmarshal([]byte(line), &entry))
		delete(entry, "seconds")
		if entries = append(entries, entry); int(entry["step"]) != len(entries) {
			t.Fatalf("line %d of the log is %s", len(entries), line)
		}
	}
	return entries
}

func wantListing(t *testing.T, c *config.Config, folder string, want ...string) {
	t.Helper()
	entries, err := os.ReadDir(filepath.Join(c.OutputDir, folder))
	must(t, err)
	if !slices.EqualFunc(entries, want, func(e os.DirEntry, name string) bool { return e.Name() == name }) {
		t.Errorf("%s holds %v, want %v", folder, entries, want)
	}
}

func TestRunWritesItsFolder(t *testing.T) {
	c := tiny(t)
	mustRun(t, c, runfolder.Fresh)
	wantListing(t, c, "checkpoints", "step-0000004.safetensors", "step-0000006.safetensors")
	wantListing(t, c, "samples", "step-0000004.jpg", "step-0000006.jpg")
	if log := readLog(t, c); len(log) != 6 || len(log[5]) != 12 || log[5]["structure_b"] <= 0 || log[5]["learning_rate"] != 5e-5 {
		t.Errorf("the log is %v", log)
	}
	if written, _, err := config.Load(filepath.Join(c.OutputDir, "config.yaml"), nil); err != nil || *written != *c {
		t.Errorf("config.yaml reads as %+v (%v)", written, err)
	}
	if grid, err := photo.Read(filepath.Join(c.OutputDir, "samples", "step-0000006.jpg")); err != nil || grid.Rect.Dy() < 6*16 {
		t.Errorf("the sample grid lacks rows (%v)", err)
	}
	m, err := model.Open(c.OutputDir)
	must(t, err)
	if info := m.Info; info.DomainA != "day" || info.DomainB != "night" || info.Scale != 16 || len(info.Directions) != 2 {
		t.Errorf("the model is %+v", info)
	}
}

func TestTermsOfZeroWeightAreLeftOut(t *testing.T) {
	c := tiny(t, "lambda_idt=0", "lambda_granular=0", "lambda_cycle=0", "pool_size=0", "max_train_epochs=1", "max_train_steps=0")
	mustRun(t, c, runfolder.Fresh)
	if log := readLog(t, c); len(log) != 3 || len(log[0]) != 6 {
		t.Errorf("the log is %v, want three steps of only the GAN losses", log)
	}
}

func TestSummaryAddsTheDomains(t *testing.T) {
	got := summarise(map[string]float32{"disc_a": 0.25, "disc_b": 0.5, "gan_a": 1, "gan_b": 2, "idt_a": 7, "idt_b": 7})
	if want := "gan 3.00 disc 0.75"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestPoolMattersOnceFull(t *testing.T) {
	with, without := tiny(t, "max_train_steps=10"), tiny(t, "max_train_steps=10", "pool_size=0")
	mustRun(t, with, runfolder.Fresh)
	mustRun(t, without, runfolder.Fresh)
	same := func(a, b map[string]float64) bool { return a["disc_a"] == b["disc_a"] && a["disc_b"] == b["disc_b"] }
	if a, b := readLog(t, with), readLog(t, without); !slices.EqualFunc(a[:3], b[:3], same) || slices.EqualFunc(a, b, same) {
		t.Errorf("with a pool the log is %v, without it %v", a, b)
	}
}

func TestOverwrite(t *testing.T) {
	c := tiny(t)
	mustRun(t, c, runfolder.Fresh)
	traintest.WantError(t, run(t.Context(), c, runfolder.Fresh, &traintest.Progress{}), "--overwrite")

	empty := *c
	empty.FolderB = t.TempDir()
	traintest.WantError(t, run(t.Context(), &empty, runfolder.Overwrite, &traintest.Progress{}), "holds no pictures")
	wantListing(t, c, "checkpoints", "step-0000004.safetensors", "step-0000006.safetensors")

	c.MaxSteps = 1
	mustRun(t, c, runfolder.Overwrite)
	wantListing(t, c, "checkpoints", "step-0000001.safetensors")
	if log := readLog(t, c); len(log) != 1 {
		t.Errorf("the log is %v", log)
	}
}

func TestRunFolderAmongThePicturesIsRefused(t *testing.T) {
	c := tiny(t)
	c.OutputDir = filepath.Join(c.FolderA, "runs")
	traintest.WantError(t, run(t.Context(), c, runfolder.Fresh, &traintest.Progress{}), "would become training pictures")
}

// poisoned is a back end whose programs get a NaN in one input on one run.
type poisoned struct {
	engine.Backend
	run, input int
}

type poisonedProgram struct {
	engine.Program
	input *engine.Value
	left  int
}

func (b poisoned) Compile(graphs ...*engine.Graph) (engine.Program, error) {
	program, err := b.Backend.Compile(graphs...)
	plan, planErr := engine.NewPlan(graphs, func(*engine.Value, int) bool { return false })
	return &poisonedProgram{program, plan.Inputs[b.input], b.run}, errors.Join(err, planErr)
}

func (p *poisonedProgram) Run(ctx context.Context, feed *engine.Feed) error {
	if p.left--; p.left == 0 {
		feed.Of(p.input)[0] = float32(math.NaN())
	}
	return p.Program.Run(ctx, feed)
}

func TestNonFiniteStepKeepsTheLastGoodState(t *testing.T) {
	good := tiny(t, "lr_scheduler=constant", "max_train_steps=2", "viz_freq=0")
	mustRun(t, good, runfolder.Fresh)
	for spoiled, input := range map[string]int{"weights": 0, "losses": 1} { // through the rates, and through A's images
		bad := tiny(t, "lr_scheduler=constant", "viz_freq=0")
		_, err := Run(t.Context(), bad, Options{Backend: poisoned{openCPU(t, cpu.Options{}), 4, input}, Progress: &traintest.Progress{}})
		traintest.WantError(t, err, "step 4 gave NaN or infinite values; the checkpoint and model of step 2 are kept")
		wantListing(t, bad, "checkpoints", "step-0000002.safetensors")
		if read(t, bad, "model.safetensors") != read(t, good, "model.safetensors") {
			t.Errorf("after NaN %s, the model is not that of step 2", spoiled)
		}
	}
}
