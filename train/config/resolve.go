package config

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"frost/train/dataset"
)

// builder turns layers of assignments into a checked Config.
type builder struct {
	Config
	given   map[string]bool
	ignored []string
	notes   []string
}

// apply lays a file, or the overrides, over what came before. A budget in one
// unit replaces an earlier one in any other.
func (b *builder) apply(layer []assignment) error {
	steps, epochs, limit := b.MaxSteps, b.MaxEpochs, b.MaxTime
	b.MaxSteps, b.MaxEpochs, b.MaxTime = 0, 0, 0
	for _, a := range layer {
		if err := b.assign(a); err != nil {
			return fmt.Errorf("%s: %w", a.origin, err)
		}
	}
	switch {
	case b.MaxSteps > 0 && b.MaxEpochs > 0:
		b.MaxEpochs = 0
		b.notes = append(b.notes, "max_train_steps is the budget, so max_train_epochs is ignored")
	case !slices.ContainsFunc(layer, func(a assignment) bool { return strings.HasPrefix(a.key, "max_train_") }):
		b.MaxSteps, b.MaxEpochs, b.MaxTime = steps, epochs, limit
	}
	return nil
}

func (b *builder) assign(a assignment) error {
	b.given[a.key] = true
	if a.key == "model" {
		return nil // it chose the defaults
	}
	if slices.Contains(ignoredKeys, a.key) {
		b.ignored = append(b.ignored, a.key)
		return nil
	}
	s, err := b.lookUp(a.key)
	if err != nil {
		return err
	}
	if !s.belongsTo(b.Model) {
		b.ignored = append(b.ignored, a.key)
		return nil
	}
	return s.set(a.text)
}

// resolve settles the settings that depend on each other.
func (b *builder) resolve() error {
	if len(b.ignored) > 0 {
		b.notes = append(b.notes, fmt.Sprintf("these keys have no effect on a %s run here: %s", b.Model, strings.Join(b.ignored, ", ")))
	}
	b.Schedule, b.ImagePrep, b.EvalPrep = strings.ToLower(b.Schedule), strings.ToLower(b.ImagePrep), strings.ToLower(b.EvalPrep)
	if err := b.resolvePrep(); err != nil {
		return err
	}
	if err := b.makePathsAbsolute(); err != nil {
		return err
	}
	return b.check()
}

// resolvePrep lets a train_img_prep that spells out its sizes have the last word.
func (b *builder) resolvePrep() error {
	prep, err := b.Prep()
	if err != nil {
		return err
	}
	for _, a := range []assignment{
		{key: "load_size", text: fmt.Sprint(prep.Load)},
		{key: "crop_size", text: fmt.Sprint(prep.Crop)},
		{key: "no_flip", text: fmt.Sprint(!prep.Flip)},
	} {
		s, err := b.lookUp(a.key)
		if err != nil {
			return err
		}
		if b.given[a.key] && s.String() != a.text {
			b.notes = append(b.notes, fmt.Sprintf("train_img_prep %s sets %s to %s", b.ImagePrep, a.key, a.text))
		}
		if err := s.set(a.text); err != nil {
			return fmt.Errorf("train_img_prep %s: %w", b.ImagePrep, err)
		}
	}
	return nil
}

// Prep returns how pictures become training crops.
func (c *Config) Prep() (dataset.Prep, error) {
	return dataset.ParsePrep(c.ImagePrep, c.LoadSize, c.CropSize, !c.NoFlip)
}

func (c *Config) check() error {
	switch {
	case c.Schedule != ScheduleLinear && c.Schedule != ScheduleConstant:
		return fmt.Errorf("lr_scheduler is %q; it must be %s or %s", c.Schedule, ScheduleLinear, ScheduleConstant)
	case c.MaxSteps == 0 && c.MaxEpochs == 0 && c.MaxTime == 0:
		return errors.New("the budget is 0; set max_train_steps, max_train_epochs or max_train_time")
	case c.DatasetFolder == "" && (c.FolderA == "" || c.FolderB == ""):
		return errors.New("no pictures to train on; set dataset_folder, or both folder_a and folder_b")
	case c.DatasetFolder != "" && c.FolderA+c.FolderB != "":
		return errors.New("dataset_folder is set as well as folder_a or folder_b; keep one or the other")
	case c.OutputDir == "" || c.DomainA == "" || c.DomainB == "":
		return errors.New("output_dir, domain_a and domain_b cannot be empty; give a value or leave the key out")
	case c.CropSize%4 != 0:
		return fmt.Errorf("crop_size is %d; it must be a multiple of 4", c.CropSize)
	}
	return cmp.Or(c.MaskParams().Validate(), c.checkEvalPrep(), c.Validation.check(), families[c.Model].check(c))
}

// makePathsAbsolute lets a run's own config.yaml work from any folder.
func (c *Config) makePathsAbsolute() (err error) {
	paths := []*string{&c.DatasetFolder, &c.FolderA, &c.FolderB, &c.MaskDir, &c.OutputDir, &c.CacheDir}
	if _, err := os.Stat(c.FromModel); err == nil || strings.HasPrefix(c.FromModel, "~/") {
		paths = append(paths, &c.FromModel) // anything else is a model's name
	}
	for _, path := range paths {
		if *path == "" {
			continue
		}
		if *path, err = absolute(*path); err != nil {
			return err
		}
	}
	return nil
}

// absolute also expands ~/, which no shell does inside a file or after key=.
func absolute(path string) (string, error) {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		home, err := os.UserHomeDir()
		return filepath.Join(home, rest), err
	}
	return filepath.Abs(path)
}
