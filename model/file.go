package model

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"frost/model/cyclegan"
	"frost/model/nn"
	"frost/model/weights"
)

// formatVersion rises when an older frost would misread a new file.
const formatVersion = 1

// The keys of a model file's metadata.
const (
	keyVersion    = "frost_model_version"
	keyFamily     = "family"
	keyShape      = "shape"
	keyDomainA    = "domain_a"
	keyDomainB    = "domain_b"
	keyScale      = "scale"
	keyDirections = "directions"
)

// families build a generator from the JSON of its architecture.
var families = map[string]func(architecture []byte) (nn.Generator, error){
	cyclegan.Family: cyclegan.Build,
}

// Save writes the model as one safetensors file; equal models give equal
// bytes. After training, fetch the parameters from the back end first.
func (m *Model) Save(path string) error {
	shape, err := json.Marshal(m.generators[m.Info.Directions[0]].Architecture())
	if err != nil {
		return err
	}
	var directions []string
	for _, direction := range m.Info.Directions {
		directions = append(directions, direction.String())
	}
	return weights.File{Tensors: m.params().Tensors(), Metadata: map[string]string{
		keyVersion:    strconv.Itoa(formatVersion),
		keyFamily:     m.Info.Family,
		keyShape:      string(shape),
		keyDomainA:    m.Info.DomainA,
		keyDomainB:    m.Info.DomainB,
		keyScale:      strconv.Itoa(m.Info.Scale),
		keyDirections: strings.Join(directions, ","),
	}}.Save(path)
}

// params names each generator's parameters below its direction: a2b.model.1.weight.
func (m *Model) params() (params nn.Params) {
	for _, direction := range m.Info.Directions {
		params = append(params, nn.ParamsOf(direction.String(), m.generators[direction])...)
	}
	return params
}

// decode reads one of our model files, or else a PyTorch generator.
func decode(name string, data []byte) (*Model, error) {
	file, err := weights.Decode(data)
	if err != nil {
		return nil, err
	}
	if _, ours := file.Metadata[keyVersion]; !ours {
		generator, err := cyclegan.Import(file.Tensors)
		if err != nil {
			return nil, err
		}
		return New(Info{Name: name, Family: cyclegan.Family}, Generators{A2B: generator}), nil
	}
	m, err := fromMetadata(name, file.Metadata)
	if err != nil {
		return nil, err
	}
	if err := m.params().Load(file.Tensors); err != nil {
		return nil, err
	}
	return m, nil
}

// fromMetadata returns the model that a file describes, its parameters yet to be loaded.
func fromMetadata(name string, metadata map[string]string) (*Model, error) {
	invalid := func(key string) error {
		return fmt.Errorf("has the invalid %s %q in its metadata; copy it again", key, metadata[key])
	}
	version, err := strconv.Atoi(metadata[keyVersion])
	if err != nil || version < 1 {
		return nil, invalid(keyVersion)
	}
	if version > formatVersion {
		return nil, fmt.Errorf("has model format %d, and this frost reads up to %d; update frost", version, formatVersion)
	}
	info := Info{Name: name, Family: metadata[keyFamily], DomainA: metadata[keyDomainA], DomainB: metadata[keyDomainB]}
	if info.Scale, err = strconv.Atoi(metadata[keyScale]); err != nil || info.Scale < 1 {
		return nil, invalid(keyScale)
	}
	build := families[info.Family]
	if build == nil {
		return nil, fmt.Errorf("is of the family %q, which this frost does not know; update frost", info.Family)
	}
	generators := Generators{}
	for text := range strings.SplitSeq(metadata[keyDirections], ",") {
		direction, err := ParseDirection(text)
		if err != nil || generators[direction] != nil {
			return nil, invalid(keyDirections)
		}
		if generators[direction], err = build([]byte(metadata[keyShape])); err != nil {
			return nil, err
		}
	}
	return New(info, generators), nil
}
