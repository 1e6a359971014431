// Package model opens translation models and translates pictures with them.
package model

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"frost/model/nn"
)

// defaultScale is assumed of a model that does not say what it was trained at.
const defaultScale = 256

// Info describes a model.
type Info struct {
	// Name comes from where the model was found; it is not stored in the file.
	Name    string `json:"name"`
	Family  string `json:"family"`
	DomainA string `json:"domain_a"`
	DomainB string `json:"domain_b"`
	// Scale is the short side, in pixels, of the pictures that it was trained on.
	Scale      int         `json:"scale"`
	Directions []Direction `json:"directions"`
	// Prompted says that it takes a prompt and a seed. Prompts has each direction's default.
	Prompted bool                 `json:"prompted"`
	Prompts  map[Direction]string `json:"prompts,omitempty"`
	// Base is the repository or folder of what a turbo model adapts, if that is not SD-Turbo.
	Base string `json:"base,omitempty"`
}

// Generators holds the network of each direction. All have one architecture.
type Generators = map[Direction]nn.Generator

// Model is a trained generator for one direction or for both.
type Model struct {
	Info       Info
	generators Generators
}

// New returns a model that shares the generators' parameters, and so follows
// their training. It fills in info's directions and any missing domain or scale.
func New(info Info, generators Generators) *Model {
	info.DomainA, info.DomainB = cmp.Or(info.DomainA, "A"), cmp.Or(info.DomainB, "B")
	info.Scale = cmp.Or(info.Scale, defaultScale)
	info.Directions = slices.Sorted(maps.Keys(generators))
	for _, generator := range generators {
		_, info.Prompted = generator.(nn.Prompted)
	}
	return &Model{Info: info, generators: generators}
}

// Supports returns an error if the model cannot translate in a direction.
func (m *Model) Supports(direction Direction) error {
	if m.generators[direction] == nil {
		return fmt.Errorf("%s is a one-way model, with no %s; use %s, or a model trained for the other way", m.Info.Name, direction, m.Info.Directions[0])
	}
	return nil
}

// Check returns an error if the model cannot translate with these options.
func (m *Model) Check(options Options) error {
	if !m.Info.Prompted && (options.Prompt != "" || options.Seed != 0) {
		return fmt.Errorf("%s takes no prompt and no seed; leave them out, or use a turbo model", m.Info.Name)
	}
	if err := m.Supports(options.Direction); err != nil {
		return err
	}
	return m.readyTurbo(options)
}
