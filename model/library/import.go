package library

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"frost/internal/atomicfile"
	"frost/internal/hub"
	"frost/model"
	"frost/model/turbo"
)

// Labels are what a PyTorch checkpoint does not say of itself. A zero field keeps what the model has.
type Labels struct {
	// Domains name A and B, and Prompts describe them to a turbo model.
	Domains, Prompts [2]string
	Scale            int
	// Only keeps one direction of a model that has both.
	Only *model.Direction
	// Base is what a turbo model adapts, if that is not SD-Turbo.
	Base string
}

// Import stores anything that model.Open takes under a name.
func (l Library) Import(name, source string, labels Labels, replace bool) error {
	if _, err := l.Vacancy(name, replace); err != nil {
		return err
	}
	m, err := model.Open(source)
	if err != nil {
		return err
	}
	if err := labels.apply(m); err != nil {
		return err
	}
	return l.Add(name, m, replace)
}

func (labels Labels) apply(m *model.Model) error {
	info := &m.Info
	info.DomainA, info.DomainB = cmp.Or(labels.Domains[0], info.DomainA), cmp.Or(labels.Domains[1], info.DomainB)
	info.Scale = cmp.Or(labels.Scale, info.Scale)
	if labels.Only != nil {
		if err := m.Supports(*labels.Only); err != nil {
			return err
		}
		info.Directions = []model.Direction{*labels.Only}
	}
	if info.Prompted {
		return labels.applyPrompts(info)
	} else if labels.Prompts != [2]string{} || labels.Base != "" {
		return fmt.Errorf("%s is a %s model, which takes no prompts and has no base; leave those out", info.Name, info.Family)
	}
	return nil
}

func (labels Labels) applyPrompts(info *model.Info) error {
	prompts := map[model.Direction]string{}
	for _, direction := range info.Directions {
		target := 1 - int(direction)
		if prompts[direction] = cmp.Or(labels.Prompts[target], info.Prompts[direction]); prompts[direction] == "" {
			return fmt.Errorf("%s stores no prompt for %s; give the one that it was trained with as --prompt-%c, or keep one way with --direction", info.Name, direction, 'a'+target)
		}
		if err := turbo.CheckPrompt(prompts[direction]); err != nil {
			return err
		}
	}
	info.Prompts, info.Base = prompts, cmp.Or(labels.Base, info.Base)
	return nil
}

// Pull fetches a published model, with its base if it has one, and stores it under its name.
// A location, if given, takes the place of the published one.
func (l Library) Pull(ctx context.Context, p Published, location string, replace bool) (Entry, error) {
	var base []hub.Source
	if p.Family == turbo.Family {
		base = append(base, turbo.Source(""))
	}
	if entry, err := l.Find(p.Name); err == nil && entry.Origin != nil && !replace {
		_, err := hub.FetchAll(ctx, base...)
		return entry, err
	}
	path, err := l.Vacancy(p.Name, replace)
	if err != nil {
		return Entry{}, err
	}
	source := p.At(location)
	files, err := hub.FetchAll(ctx, append([]hub.Source{source}, base...)...)
	if err != nil {
		return Entry{}, err
	}
	if err := l.convert(p, source, files[0].Weights()); err != nil {
		return Entry{}, err
	}
	origin, err := json.Marshal(p.Source)
	if err := cmp.Or(err, atomicfile.WriteBytes(originPath(path), origin), source.Discard()); err != nil {
		return Entry{}, err
	}
	return l.Find(p.Name)
}

// convert is also the only check of a download that has no published checksum, so one that fails it is dropped.
func (l Library) convert(p Published, source hub.Source, file string) error {
	m, err := model.Open(file)
	if err != nil {
		return cmp.Or(source.Discard(), err)
	}
	if m.Info.Family != p.Family {
		return fmt.Errorf("%s is a %s model, and %s is a %s one; use frost models import for it", file, m.Info.Family, p.Name, p.Family)
	}
	if err := p.labels.apply(m); err != nil {
		return err
	}
	return l.Add(p.Name, m, true)
}

func originPath(modelPath string) string { return modelPath + ".origin.json" }

func originOf(modelPath string) (origin *hub.Source) {
	if data, err := os.ReadFile(originPath(modelPath)); err != nil || json.Unmarshal(data, &origin) != nil {
		return nil
	}
	return origin
}

// forgetOrigin follows the replacement or removal of a model, unless that failed with err.
func forgetOrigin(modelPath string, err error) error {
	if err != nil {
		return err
	}
	if err := os.Remove(originPath(modelPath)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
