package config

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// family is what a value of model brings to a config. Each has its own file.
type family struct {
	// defaults are what a file's keys override, and forFolders, if it is not
	// nil, what two folders without a file start from.
	defaults, forFolders func() Config
	// check refuses settings that the family's networks cannot take. It may fill in unset ones.
	check func(c *Config) error
}

var families = map[string]family{
	ModelCycleGAN: {defaults: Standard, forFolders: small, check: checkCycleGAN},
	ModelFast:     {defaults: Fast, check: checkFast},
	ModelTurbo:    {defaults: Turbo, check: settleTurbo},
}

// defaultModel is trained where no model is named.
const defaultModel = ModelFast

// turboKey marks a file as FROST's own, which trains the turbo model.
const turboKey = "pretrained_model_name_or_path"

// familyOf finds the family that the last word on model names.
func familyOf(source string, assignments []assignment) (family, error) {
	name := defaultModel
	if slices.ContainsFunc(assignments, func(a assignment) bool { return a.key == turboKey }) {
		name = ModelTurbo
	}
	for _, a := range assignments {
		if a.key == "model" {
			name, source = strings.ToLower(a.text), a.origin
		}
	}
	f, known := families[name]
	if !known {
		return f, fmt.Errorf("%s: model is %q; it must be one of %s", source, name, strings.Join(slices.Sorted(maps.Keys(families)), ", "))
	}
	return f, nil
}
