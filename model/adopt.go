package model

import (
	"encoding/json"
	"fmt"

	"frost/model/nn"
)

// Adopt copies the weights of each direction that source has into m's generators.
func (m *Model) Adopt(source *Model) error {
	for direction, from := range source.generators {
		to := m.generators[direction]
		if to == nil {
			continue
		}
		if err := nn.ParamsOf("", to).Load(nn.ParamsOf("", from).Tensors()); err != nil {
			shape, _ := json.Marshal(from.Architecture()) // only for the message
			return fmt.Errorf("its generator has another shape, %s; set generator_width and generator_blocks to match", shape)
		}
	}
	return nil
}
