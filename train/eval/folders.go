package eval

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"frost/photo/resize"
)

// Folders name pictures that any tool has made. Real gives the distances
// between sets and Inputs those of structure; one of the two may be "".
type Folders struct{ Real, Generated, Inputs string }

// listing is the content of Folders. The inputs are in the order of their translations.
type listing struct {
	actual, generated, inputs Pictures
	notes                     []string
}

// Check finds what is wrong with the folders without loading a network.
func (f Folders) Check() error {
	_, err := f.list()
	return err
}

func (f Folders) list() (l listing, err error) {
	if l.generated, err = List(f.Generated); err != nil {
		return l, err
	}
	if f.Real != "" {
		if l.actual, err = List(f.Real); err != nil {
			return l, err
		}
		for _, side := range []Pictures{l.actual, l.generated} {
			if err := side.enough(len(side.Names)); err != nil {
				return l, err
			}
		}
	}
	if f.Inputs != "" {
		if l.inputs, err = List(f.Inputs); err == nil {
			err = l.pair()
		}
	}
	return l, err
}

// Folders scores the generated pictures.
func (s *Scorer) Folders(ctx context.Context, folders Folders) (*Scores, error) {
	l, err := folders.list()
	if err != nil {
		return nil, err
	}
	paired := folders.Inputs != ""
	if !slices.ContainsFunc(s.judges, func(j *judge) bool { return j.gives[features] && folders.Real != "" || j.gives[keys] && paired }) {
		return nil, errors.New("the networks at hand have nothing to score: inception needs --real, dino needs --inputs, and dinov2 takes either")
	}
	for _, note := range l.notes {
		s.progress.Say(note)
	}
	b := &batch{label: "generated pictures", sources: l.generated, paired: paired, load: s.loader(l)}
	if paired {
		b.sources.Names = l.inputs.Names
	}
	if err := s.judgeTranslations(ctx, b); err != nil {
		return nil, err
	}
	if folders.Real != "" {
		err = s.compare(ctx, b, l.actual)
	}
	return &b.Scores, err
}

func (s *Scorer) loader(l listing) func(context.Context, int) (picture, *picture, error) {
	var said sync.Once
	return func(_ context.Context, i int) (picture, *picture, error) {
		output, err := l.generated.read(i)
		if err != nil || l.inputs.Dir == "" {
			return output, nil, err
		}
		input, err := l.inputs.read(i)
		if size := output.pixels.Rect.Size(); err == nil && input.pixels.Rect.Size() != size {
			said.Do(func() {
				s.progress.Say(fmt.Sprintf("%s has another size than its input; such inputs are stretched to fit, which is wrong if the tool cropped them", l.generated.path(i)))
			})
			input = newPicture(resize.RGB(input.pixels, size.X, size.Y, resize.Bicubic))
		}
		return output, &input, err
	}
}
