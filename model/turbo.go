package model

import (
	"cmp"
	"fmt"

	"frost/model/turbo"
	"frost/model/weights"
)

// turbo returns one of the generators, or nil if the model is of another family.
func (m *Model) turbo() turbo.Generator {
	generator, _ := cmp.Or(m.generators[A2B], m.generators[B2A]).(turbo.Generator)
	return generator
}

// Adapters returns what an opened turbo model adds to its base, or else nil.
func (m *Model) Adapters() *turbo.Adapters {
	if generator := m.turbo(); generator != nil {
		return generator.Adapters()
	}
	return nil
}

// readyTurbo checks a turbo model's prompt and opens its base, which nothing needs before a translation.
func (m *Model) readyTurbo(options Options) error {
	generator := m.turbo()
	if generator == nil {
		return nil
	}
	prompt := cmp.Or(options.Prompt, m.Info.Prompts[options.Direction])
	if prompt == "" {
		return fmt.Errorf("%s stores no prompt for %s; give the one that it was trained with (--prompt), or store both with frost models import", m.Info.Name, options.Direction)
	}
	if err := turbo.CheckPrompt(prompt); err != nil {
		return err
	}
	if err := generator.Ready(m.Info.Base); err != nil {
		return fmt.Errorf("%s: %w", m.Info.Name, err)
	}
	return nil
}

func (m *Model) saveTurbo(path string, generator turbo.Generator, metadata map[string]string) error {
	metadata[keyBase] = m.Info.Base
	for direction, prompt := range m.Info.Prompts {
		metadata[keyPrompt+direction.String()] = prompt
	}
	return weights.Save(path, generator.Tensors(), metadata)
}

func openTurbo(info Info, file weights.Index) (*Model, error) {
	adapters, err := turbo.NewAdapters(file.Tensors)
	if err != nil {
		return nil, err
	}
	info.Base, info.Prompts = file.Metadata[keyBase], map[Direction]string{}
	for _, direction := range info.Directions {
		if prompt := file.Metadata[keyPrompt+direction.String()]; prompt != "" {
			info.Prompts[direction] = prompt
		}
	}
	return newTurbo(info, adapters), nil
}

func importTurbo(name string, file weights.Index) (*Model, error) {
	adapters, err := turbo.Import(file.Tensors)
	if err != nil {
		return nil, err
	}
	return newTurbo(Info{Name: name, Family: turbo.Family, Directions: []Direction{A2B, B2A}}, adapters), nil
}

func newTurbo(info Info, adapters *turbo.Adapters) *Model {
	generators := Generators{}
	for _, direction := range info.Directions {
		generators[direction] = adapters.Generator(int(direction))
	}
	return New(info, generators)
}
