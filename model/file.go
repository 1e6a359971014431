package model

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"frost/model/cyclegan"
	"frost/model/fast"
	"frost/model/nn"
	"frost/model/turbo"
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
	keyBase       = "base"
	keyPrompt     = "prompt_" // and a direction
)

// families build a generator from the JSON of its architecture.
var families = map[string]func(architecture []byte) (nn.Generator, error){
	cyclegan.Family: cyclegan.Build,
	fast.Family:     fast.Build,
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
	metadata := map[string]string{
		keyVersion:    strconv.Itoa(formatVersion),
		keyFamily:     m.Info.Family,
		keyShape:      string(shape),
		keyDomainA:    m.Info.DomainA,
		keyDomainB:    m.Info.DomainB,
		keyScale:      strconv.Itoa(m.Info.Scale),
		keyDirections: strings.Join(directions, ","),
	}
	if generator := m.turbo(); generator != nil {
		return m.saveTurbo(path, generator, metadata)
	}
	// Fast models are made to be passed around, and float16 moves none of their results visibly.
	return weights.File{Tensors: m.params().Tensors(), Metadata: metadata, Half: m.Info.Family == fast.Family}.Save(path)
}

// params names each generator's parameters below its direction: a2b.model.1.weight.
func (m *Model) params() (params nn.Params) {
	for _, direction := range m.Info.Directions {
		params = append(params, nn.ParamsOf(direction.String(), m.generators[direction])...)
	}
	return params
}

// decode reads one of our model files, or else a PyTorch checkpoint. Only a
// turbo model goes on using the file.
func decode(name string, file weights.Index) (*Model, error) {
	if _, ours := file.Metadata[keyVersion]; !ours {
		return fromTorch(name, file)
	}
	m, err := fromMetadata(name, file)
	if err != nil || m.turbo() != nil {
		return m, err
	}
	if err := m.params().Load(file.File().Tensors); err != nil {
		return nil, err
	}
	return m, nil
}

func fromTorch(name string, file weights.Index) (*Model, error) {
	if _, training := file.Metadata["checkpoint_format"]; training {
		return nil, errors.New("is a training checkpoint, for --resume and frost eval; give the run's folder, or its " + FileName)
	}
	if turbo.IsCheckpoint(file.Tensors) {
		return importTurbo(name, file)
	}
	generator, err := cyclegan.Import(file.File().Tensors)
	if err != nil {
		return nil, err
	}
	return New(Info{Name: name, Family: cyclegan.Family}, Generators{A2B: generator}), nil
}

// fromMetadata returns the model that a file describes, its parameters yet to be loaded.
func fromMetadata(name string, file weights.Index) (*Model, error) {
	metadata := file.Metadata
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
	for text := range strings.SplitSeq(metadata[keyDirections], ",") {
		direction, err := ParseDirection(text)
		if err != nil || slices.Contains(info.Directions, direction) {
			return nil, invalid(keyDirections)
		}
		info.Directions = append(info.Directions, direction)
	}
	if info.Family == turbo.Family {
		return openTurbo(info, file)
	}
	return build(info, []byte(metadata[keyShape]))
}

func build(info Info, architecture []byte) (_ *Model, err error) {
	family := families[info.Family]
	if family == nil {
		return nil, fmt.Errorf("is of the family %q, which this frost does not know; update frost", info.Family)
	}
	generators := Generators{}
	for _, direction := range info.Directions {
		if generators[direction], err = family(architecture); err != nil {
			return nil, err
		}
	}
	return New(info, generators), nil
}
