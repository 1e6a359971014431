package model

import (
	"context"
	"fmt"
	"strconv"

	"frost/internal/atomicfile"
	"frost/model/onnx"
)

// SaveONNX writes the generator of one direction as an ONNX model.
func (m *Model) SaveONNX(ctx context.Context, path string, direction Direction) error {
	if m.Info.Prompted {
		return fmt.Errorf("%s is a %s model, and only cyclegan and fast models can be written as ONNX; export it as .safetensors", m.Info.Name, m.Info.Family)
	}
	if err := m.Supports(direction); err != nil {
		return err
	}
	file, err := onnx.Encode(ctx, m.generators[direction], map[string]string{
		keyFamily: m.Info.Family, keyDomainA: m.Info.DomainA, keyDomainB: m.Info.DomainB,
		keyScale: strconv.Itoa(m.Info.Scale), "direction": direction.String(),
	})
	if err != nil {
		return fmt.Errorf("%s: %w", m.Info.Name, err)
	}
	return atomicfile.WriteBytes(path, file)
}
