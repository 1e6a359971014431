// Package runfolder manages the folder that a training run writes: its lock,
// its log, and the names and lifetimes of its files.
package runfolder

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"
)

// Mode says what to do about a run that is already in the folder.
type Mode int

// Fresh refuses it, Resume needs it, and Overwrite replaces it.
const (
	Fresh Mode = iota
	Resume
	Overwrite
)

const (
	configName = "config.yaml"
	logName    = "log.jsonl"
	modelName  = "model.safetensors"
	lockName   = ".lock"
	// unfinished matches what a killed process leaves of an atomic write.
	unfinished = ".frost-*.tmp"
)

var (
	checkpoints = series{"checkpoints", "step-%07d.safetensors"}
	samples     = series{"samples", "step-%07d.jpg"}
)

// Folder is a run folder, locked until Close.
type Folder struct {
	dir  string
	lock *flock.Flock
	made bool // by Open
}

// Open locks the folder at dir, making it if need be, and checks that mode
// suits what it holds. It changes none of a run's files.
func Open(dir string, mode Mode) (*Folder, error) {
	f := &Folder{dir: dir, lock: flock.New(filepath.Join(dir, lockName))}
	if mode == Resume && !f.holdsRun() {
		return nil, fmt.Errorf("%s holds no run to resume; check output_dir, or leave out --resume to start one", dir)
	}
	f.made = !f.holds(".")
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, fmt.Errorf("make the run folder: %w; choose another output_dir", err)
	}
	if locked, err := f.lock.TryLock(); err != nil {
		return nil, fmt.Errorf("lock the run folder: %w; choose another output_dir", err)
	} else if !locked {
		return nil, fmt.Errorf("%s is in use by another training run; stop that one, or choose another output_dir", dir)
	}
	if mode == Fresh && f.holdsRun() {
		err := fmt.Errorf("%s already holds a run; pass --resume to continue it or --overwrite to replace it, or choose another output_dir", dir)
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

// OfConfig returns the folder of the run that wrote the config at path, if one did.
func OfConfig(path string) (dir string, ok bool) {
	f := Folder{dir: filepath.Dir(path)}
	return f.dir, filepath.Base(path) == configName && f.holds(logName)
}

// Close releases the lock. A run that never started leaves no new folder behind.
func (f *Folder) Close() error {
	err := f.lock.Close()
	if entries, _ := os.ReadDir(f.dir); f.made && len(entries) == 1 && entries[0].Name() == lockName {
		return errors.Join(err, os.Remove(f.lock.Path()), os.Remove(f.dir))
	}
	return err
}

// ConfigPath is where the resolved settings go.
func (f *Folder) ConfigPath() string { return filepath.Join(f.dir, configName) }

// ModelPath is where the model to use goes.
func (f *Folder) ModelPath() string { return filepath.Join(f.dir, modelName) }

// CheckpointPath is where the checkpoint after a step goes.
func (f *Folder) CheckpointPath(step int) string { return checkpoints.path(f.dir, step) }

// SamplePath is where the sample grid after a step goes.
func (f *Folder) SamplePath(step int) string { return samples.path(f.dir, step) }

// LastCheckpoint returns the step of the newest checkpoint, or 0 if the run has
// saved nothing yet. A model without a checkpoint is an error, since going on
// from step 0 would replace it.
func (f *Folder) LastCheckpoint() (int, error) {
	steps, err := checkpoints.steps(f.dir)
	if err == nil && len(steps) == 0 && f.holds(modelName) {
		err = fmt.Errorf("%s has a model but no checkpoint to resume from; pass --overwrite to train it again", f.dir)
	}
	return slices.Max(append(steps, 0)), err
}

// Prune removes all but the newest keep checkpoints, and those of the spared steps.
func (f *Folder) Prune(keep int, spared ...int) error {
	steps, err := checkpoints.steps(f.dir)
	if err != nil || len(steps) <= keep {
		return err
	}
	return checkpoints.remove(f.dir, slices.DeleteFunc(steps[:len(steps)-keep], func(step int) bool { return slices.Contains(spared, step) }))
}

// Rewind removes whatever a run wrote after a step, which for step 0 is all
// its results, and opens the log to go on from there. Other files stay.
func (f *Folder) Rewind(step int) (*Log, error) {
	for _, s := range []series{checkpoints, samples} {
		steps, err := s.steps(f.dir)
		if err != nil {
			return nil, err
		}
		if err := s.remove(f.dir, slices.DeleteFunc(steps, func(n int) bool { return n <= step })); err != nil {
			return nil, err
		}
	}
	patterns := []string{unfinished, checkpoints.folder + "/" + unfinished, samples.folder + "/" + unfinished}
	if step == 0 {
		patterns = slices.Concat(patterns, []string{modelName}, scoreFiles)
	}
	if err := f.removeMatching(patterns); err != nil {
		return nil, err
	}
	return openLog(filepath.Join(f.dir, logName), step)
}

func (f *Folder) removeMatching(patterns []string) error {
	for _, pattern := range patterns {
		names, err := fs.Glob(os.DirFS(f.dir), pattern)
		if err != nil {
			return err
		}
		for _, name := range names {
			if err := os.Remove(filepath.Join(f.dir, name)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (f *Folder) holdsRun() bool {
	return slices.ContainsFunc(append([]string{configName, logName, modelName, checkpoints.folder, samples.folder}, scoreFiles...), f.holds)
}

func (f *Folder) holds(name string) bool {
	_, err := os.Stat(filepath.Join(f.dir, name))
	return err == nil
}
