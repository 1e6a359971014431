package train

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"frost/model"
	"frost/model/weights"
	"frost/train/config"
	"frost/train/dataset"
	"frost/train/eval"
)

// Saved is a model, with the run that it came from if it lies in one.
type Saved struct {
	Model *model.Model
	// Config is nil, and Run is "", for a model outside a run folder.
	Config *config.Config
	Run    string
	// File is the model's path inside Run.
	File string
}

// OpenSaved opens a run folder, one of a run's checkpoints, or anything that model.Open takes.
func OpenSaved(ctx context.Context, target string) (s *Saved, err error) {
	s = &Saved{}
	if s.Run, s.File = runOf(target); s.Run != "" {
		if s.Config, _, err = config.Load(filepath.Join(s.Run, "config.yaml"), nil); err != nil {
			return nil, err
		}
	}
	switch {
	case !isCheckpoint(target):
		s.Model, err = model.Open(target)
	case s.Run == "":
		err = fmt.Errorf("%s is a checkpoint outside its run, whose config.yaml it needs; put it back in the run's checkpoints folder", target)
	default:
		s.Model, err = s.fromCheckpoint(ctx, target)
	}
	return s, err
}

// runOf finds the run folder that target is, or lies in.
func runOf(target string) (run, file string) {
	info, err := os.Stat(target)
	if err != nil {
		return "", ""
	}
	run, file = filepath.Dir(target), filepath.Base(target)
	if info.IsDir() {
		run, file = target, model.FileName
	} else if isCheckpoint(target) {
		run, file = filepath.Join(run, ".."), "checkpoints/"+file
	}
	for _, name := range []string{"config.yaml", "log.jsonl"} {
		if _, err := os.Stat(filepath.Join(run, name)); err != nil {
			return "", ""
		}
	}
	return run, file
}

func isCheckpoint(path string) bool {
	index, err := weights.Map(path)
	if err != nil {
		return false
	}
	defer index.Close()
	return index.Metadata[formatKey] != ""
}

// fromCheckpoint builds the run's networks as training does, and restores their state.
func (s *Saved) fromCheckpoint(ctx context.Context, path string) (*model.Model, error) {
	info, err := model.ReadInfo(filepath.Join(s.Run, model.FileName))
	if err != nil {
		return nil, err
	}
	recipe, err := NewRecipe(ctx, s.Config)
	if err != nil {
		return nil, err
	}
	file, err := weights.Read(path)
	if err != nil {
		return nil, err
	}
	if err := restore(NewIteration(s.Config, recipe).state, file.Tensors); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return recipe.Model(info), nil
}

// MetricsPath is where the run keeps this model's scores: metrics.json for its
// own model, and such as metrics-step-0000500.json for another.
func (s *Saved) MetricsPath() string {
	if s.File == model.FileName {
		return filepath.Join(s.Run, eval.FileName)
	}
	return filepath.Join(s.Run, "metrics-"+strings.TrimSuffix(filepath.Base(s.File), filepath.Ext(s.File))+".json")
}

// Layout returns the test folders of the data set at root, or of the run's if
// root is "". The training folders are the run's own, where there is one.
func (s *Saved) Layout(root string) (layout dataset.Layout, err error) {
	var own dataset.Layout
	if s.Config != nil {
		own = layoutOf(s.Config)
	}
	switch {
	case root != "":
		// A folder of test pictures alone will do.
		if layout, err = dataset.Find(root); layout.TestA == "" || layout.TestB == "" {
			if _, unreadable := errors.AsType[*os.PathError](err); unreadable {
				return layout, err
			}
			return layout, fmt.Errorf("%s needs the folders test_A and test_B (or testA and testB), once each; put pictures that the model has not seen there", root)
		}
	case s.Config == nil:
		return layout, fmt.Errorf("%s is not part of a run, so nothing says what to score it on; add --dataset DIR", s.Model.Info.Name)
	case own.TestA == "" || own.TestB == "":
		return layout, fmt.Errorf("the data of %s has no test_A and test_B folders, or has moved; add --dataset DIR, a folder that has both", s.Run)
	default:
		return own, nil
	}
	if own.TrainA != "" {
		layout.TrainA, layout.TrainB = own.TrainA, own.TrainB
	}
	return layout, nil
}

// layoutOf finds test folders beside two training folders too, if those are a data set's.
func layoutOf(c *config.Config) dataset.Layout {
	if c.DatasetFolder != "" {
		layout, _ := dataset.Find(c.DatasetFolder) // what is missing stays ""
		return layout
	}
	if around, _ := dataset.Find(filepath.Dir(c.FolderA)); around.TrainA == c.FolderA && around.TrainB == c.FolderB {
		return around
	}
	return dataset.Layout{TrainA: c.FolderA, TrainB: c.FolderB}
}

// Label fills in what the metrics are of.
func (s *Saved) Label(metrics *eval.Metrics, layout dataset.Layout) {
	root, _ := filepath.Abs(filepath.Dir(layout.TestA)) // fails only without a working directory
	metrics.Dataset, metrics.Method, metrics.Checkpoint = filepath.Base(root), s.Model.Info.Name, s.File
	if c := s.Config; c != nil {
		metrics.Method, metrics.Seed = "baseline", c.Seed
		if c.UsesMasks() {
			metrics.Method = fmt.Sprint(c.MaskMode)
		}
	}
}

// EvalSize is the text of the size at which to score the model.
func (s *Saved) EvalSize() string {
	if s.Config == nil {
		return "auto"
	}
	return s.Config.EvalSize()
}
