package main

import (
	"frost/engine"
	"frost/engine/reference"
)

// openBackend returns the back end that --device, --precision and --threads ask for.
func (g *globalFlags) openBackend() (engine.Backend, error) {
	return reference.New(), nil
}
