package model

import (
	"encoding/json"

	"frost/model/cyclegan"
)

// GeneratorSize returns the generator_width and generator_blocks that a run
// needs to start from m. They are 0 for a network that has no such settings.
func (m *Model) GeneratorSize() (width, blocks int) {
	var shape struct {
		Width, Blocks int
		ResNet        *cyclegan.ResNetShape
	}
	text, _ := json.Marshal(m.generators[m.Info.Directions[0]].Architecture()) // it is what Save writes
	if _ = json.Unmarshal(text, &shape); shape.ResNet != nil {
		return shape.ResNet.Width, shape.ResNet.Blocks
	}
	return shape.Width, shape.Blocks
}
