package eval

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"frost/engine"
	"frost/model"
	"frost/photo"
	"frost/train/dataset"
)

// Job asks for a model's scores on pictures that it was not trained on.
type Job struct {
	Model *model.Model
	// Backend translates. It defaults to the scorer's, at that one's own precision.
	Backend engine.Backend
	// Layout gives the test folders, and the training folders in which to look for copies of their pictures.
	Layout dataset.Layout
	// HeldOut, if set, takes the place of the test folders.
	HeldOut [2]Pictures
	// Directions defaults to all that the model has.
	Directions []model.Direction
	Size       model.Size
	// Limit, if above 0, translates only the first inputs. All real pictures still count.
	Limit int
	// SampleDir, if any, receives the translations, at SamplePath.
	SampleDir string
}

// SamplePath is where a job writes the translation of one of its Files.
func SamplePath(dir string, direction model.Direction, file string) string {
	return filepath.Join(dir, direction.String(), file+".png")
}

// Check finds what is wrong with the job without loading a network.
func (job Job) Check() error { return job.resolve() }

func (job *Job) resolve() (err error) {
	if job.Directions == nil {
		job.Directions = job.Model.Info.Directions
	}
	for _, direction := range job.Directions {
		if err := job.Model.Supports(direction); err != nil {
			return err
		}
	}
	for side, dir := range []string{job.Layout.TestA, job.Layout.TestB} {
		if job.HeldOut[side].Dir == "" {
			if dir == "" {
				return fmt.Errorf("the data set has no test_%c or test%[1]c folder; put pictures that the model has not seen there", 'A'+side)
			}
			if job.HeldOut[side], err = List(dir); err != nil {
				return err
			}
		}
		if err := job.HeldOut[side].enough(len(job.HeldOut[side].Names)); err != nil {
			return err
		}
	}
	return nil
}

// Model translates the held-out pictures of each domain, and scores them against the other's.
// The metrics' first four fields are left for the caller.
func (s *Scorer) Model(ctx context.Context, job Job) (*Metrics, error) {
	if err := job.resolve(); err != nil {
		return nil, err
	}
	copies, err := s.findCopies(ctx, job)
	if err != nil {
		return nil, err
	}
	translator := model.NewTranslator(job.Model, cmp.Or(job.Backend, s.backend))
	defer translator.Close()
	// Inputs go first: one pass gives their keys, and their features as the other direction's real pictures.
	batches := make([]*batch, len(job.Directions))
	for i, direction := range job.Directions {
		if batches[i], err = s.translate(ctx, job, translator, direction); err != nil {
			return nil, err
		}
	}
	metrics := &Metrics{Size: job.Size.String(), Provenance: s.Provenance()}
	for i, direction := range job.Directions {
		b, source, target := batches[i], int(direction), 1-int(direction)
		if err := s.compare(ctx, b, job.HeldOut[target]); err != nil {
			return nil, err
		}
		b.AlsoInTraining = slices.DeleteFunc(slices.Clone(copies[source]), func(name string) bool { return !slices.Contains(b.Files, name) })
		b.RealAlsoInTraining = copies[target]
		*metrics.field(direction) = &b.Scores
	}
	return metrics, nil
}

func (s *Scorer) translate(ctx context.Context, job Job, translator *model.Translator, direction model.Direction) (*batch, error) {
	if err := job.removeSamples(direction); err != nil {
		return nil, err
	}
	b := &batch{label: "scoring " + direction.String(), sources: job.HeldOut[direction], paired: true}
	if job.Limit > 0 {
		b.sources.Names = b.sources.Names[:min(job.Limit, len(b.sources.Names))]
	}
	b.load = func(ctx context.Context, i int) (picture, *picture, error) {
		input, err := b.sources.read(i)
		if err != nil {
			return picture{}, nil, err
		}
		output, err := translateFile(ctx, translator, b.sources.path(i), model.Options{Direction: direction, Size: job.Size})
		if err != nil {
			return picture{}, nil, err
		}
		if job.SampleDir != "" {
			err = photo.Write(SamplePath(job.SampleDir, direction, b.sources.Names[i]), output, photo.Encoding{Format: photo.PNG})
		}
		return newPicture(output), &input, err
	}
	return b, s.judgeTranslations(ctx, b)
}

// translateFile reads the picture again, since a model expects its colour profile to be applied.
func translateFile(ctx context.Context, translator *model.Translator, path string, options model.Options) (*image.NRGBA, error) {
	img, err := photo.Read(path)
	if err != nil {
		return nil, err
	}
	if img, err = translator.Translate(ctx, img, options); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return img, nil
}

// removeSamples clears an earlier job's translations, which alone end in two picture extensions.
func (job Job) removeSamples(direction model.Direction) error {
	if job.SampleDir == "" {
		return nil
	}
	dir := filepath.Join(job.SampleDir, direction.String())
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && filepath.Ext(path) == ".png" && photo.HasImageExtension(stem(path)) {
			err = os.Remove(path)
		}
		return err
	})
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
