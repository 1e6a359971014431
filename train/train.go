// Package train trains translation models. A Recipe says which losses and
// updates make an iteration; data, masks, the structure loss, checkpoints and
// logging are shared by all model families.
package train

import (
	"context"
	"errors"
	"fmt"
	"image"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"
	"time"

	"frost/engine"
	"frost/internal/atomicfile"
	"frost/masks"
	"frost/model"
	"frost/train/config"
	"frost/train/dataset"
	"frost/train/eval"
	"frost/train/runfolder"
)

// gcPercent keeps garbage small beside a heap that is mostly weights and
// activations. Those hold no pointers, so collecting often costs little.
func gcPercent(heapBytes int) int {
	const mostGarbage = 150 << 20
	return min(10, max(1, int(100*int64(mostGarbage)/int64(heapBytes))))
}

// Options say how to carry out a run; its Config says what it computes.
type Options struct {
	Backend  engine.Backend
	Mode     runfolder.Mode
	Progress dataset.Progress
	// AutoDevice says that the user did not name the Backend's device.
	AutoDevice bool
	// Guard, if set, is asked before a checkpoint or model is written or removed.
	// Its error ends the run without saving.
	Guard func() error
	// Observe, if set, is told the Status after every step.
	Observe func(Status)
	// Extractors, if any, stand in for the pretrained network that validates.
	Extractors []*eval.Extractor

	now func() time.Time // nil for the real time
}

// Result describes a finished run.
type Result struct {
	Run   string `json:"run"`
	Model string `json:"model"`
	Steps int    `json:"steps"`
	// Best is the model of BestStep, which validated best. Without validation there is none.
	Best     string `json:"best,omitempty"`
	BestStep int    `json:"best_step,omitempty"`
}

// trainer is a run in progress.
type trainer struct {
	Options
	config    *config.Config
	folder    *runfolder.Folder
	data      *dataset.Set
	schedule  schedule
	clock     clock
	recipe    Recipe
	iteration *Iteration
	model     *model.Model // shares the iteration's weights
	previews  [2][]*image.NRGBA
	step      int // iterations done

	validator   *validator // nil if the run does not validate
	validations []runfolder.Validation
}

// Run trains to the end of the budget and writes the run folder. When ctx is
// cancelled it finishes the iteration, saves, and returns an error that wraps
// ctx's. It tunes the process's garbage collector while it runs.
func Run(ctx context.Context, c *config.Config, options Options) (result Result, err error) {
	data, err := dataOptions(c)
	if err != nil {
		return Result{}, err
	}
	t := &trainer{Options: options, config: c, clock: startClock(options.now)}
	if t.folder, err = runfolder.Open(c.OutputDir, options.Mode); err != nil {
		return Result{}, err
	}
	defer func() { err = errors.Join(err, t.folder.Close()) }()
	if t.data, err = dataset.Open(ctx, data, t.Progress); err != nil {
		return Result{}, err
	}
	if err := t.openValidator(ctx); err != nil {
		return Result{}, err
	}
	defer t.closeValidator()
	if err := t.prepare(ctx); err != nil {
		return Result{}, err
	}
	if err := t.train(ctx); err != nil {
		return Result{}, err
	}
	result = Result{Run: c.OutputDir, Model: t.folder.ModelPath(), Steps: t.step, BestStep: t.best().Step}
	if result.BestStep > 0 {
		result.Best = t.folder.BestPath()
	}
	return result, nil
}

func dataOptions(c *config.Config) (o dataset.Options, err error) {
	o = dataset.Options{
		Layout:   dataset.Layout{TrainA: c.FolderA, TrainB: c.FolderB},
		MaskMode: masks.None, MaskParams: c.MaskParams(), MaskDir: c.MaskDir,
		CacheDir: c.CacheDir, CacheBytes: int64(c.CacheGB * 1e9),
	}
	if c.UsesMasks() {
		o.MaskMode = c.MaskMode
	}
	if c.DatasetFolder != "" {
		if o.Layout, err = dataset.Find(c.DatasetFolder); err != nil {
			return o, err
		}
	}
	for _, pictures := range []string{o.Layout.TrainA, o.Layout.TrainB} {
		if info, err := os.Stat(pictures); errors.Is(err, fs.ErrNotExist) || err == nil && !info.IsDir() {
			return o, fmt.Errorf("%s is not a folder; give the folder that holds a domain's pictures", pictures)
		}
		if inner, err := filepath.Rel(pictures, c.OutputDir); err == nil && filepath.IsLocal(inner) {
			return o, fmt.Errorf("%s is inside %s, where its samples would become training pictures; choose another output_dir", c.OutputDir, pictures)
		}
	}
	o.Prep, err = c.Prep()
	return o, err
}

// prepare builds the networks, leaving the run folder as it is.
func (t *trainer) prepare(ctx context.Context) error {
	scale, err := t.data.Scale()
	if err != nil {
		return err
	}
	c := t.config
	if t.recipe, err = NewRecipe(ctx, c); err != nil {
		return err
	}
	t.schedule = schedule{c, t.data.EpochSize()}
	t.iteration = NewIteration(c, t.recipe)
	t.model = t.recipe.Model(model.Info{DomainA: c.DomainA, DomainB: c.DomainB, Scale: scale})
	t.previews = t.data.Previews(sampleColumns)
	if t.Mode == runfolder.Resume {
		// The file's bytes would otherwise still be resident when the arena is made.
		defer debug.FreeOSMemory()
		if err := t.resume(); err != nil || t.step > 0 {
			return err
		}
	}
	return t.startFromModel()
}

// train touches the run folder only once the program has compiled, so that a
// run that cannot start destroys nothing.
func (t *trainer) train(ctx context.Context) (err error) {
	program, err := t.compile()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, program.Close()) }()
	defer debug.SetGCPercent(debug.SetGCPercent(gcPercent(program.TotalBytes())))
	debug.FreeOSMemory()
	if err := errors.Join(ctx.Err(), t.guard()); err != nil {
		return err
	}
	log, err := t.folder.Rewind(t.step)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, log.Close()) }()
	// With output_dir in it, a copied run's config would write into the original.
	portable := *t.config
	portable.OutputDir = ""
	if err := atomicfile.Write(t.folder.ConfigPath(), portable.Encode); err != nil {
		return err
	}
	return newLoop(t, program, log).run(ctx)
}

func (t *trainer) guard() error {
	if t.Guard == nil {
		return nil
	}
	return t.Guard()
}
