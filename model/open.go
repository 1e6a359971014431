package model

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"frost/model/weights"
)

const (
	extension = ".safetensors"
	// FileName is the name of the model in a run folder.
	FileName = "model" + extension
)

//go:embed bundled
var embedded embed.FS

// bundle holds the built-in models as bundled/NAME.safetensors.
type bundle struct{ fs.FS }

// Open loads a .safetensors, .pth or .pkl file, a run folder's model, or a bundled
// or named model. A path comes before a model of the same name.
func Open(nameOrPath string) (*Model, error) { return bundle{embedded}.open(nameOrPath) }

// Default loads the first bundled model.
func Default() (*Model, error) { return bundle{embedded}.first() }

// Bundled loads the models that are built into the program, sorted by name.
func Bundled() ([]*Model, error) { return bundle{embedded}.all() }

func (b bundle) open(nameOrPath string) (*Model, error) {
	path := nameOrPath
	info, err := os.Stat(path)
	isFolder := err == nil && info.IsDir()
	if isFolder {
		path = filepath.Join(path, FileName)
	}
	file, err := weights.Map(path)
	switch {
	case err == nil:
		return decodeFrom(path, nameOf(path), file)
	case !errors.Is(err, fs.ErrNotExist):
		return nil, err
	case slices.Contains(b.names(), nameOrPath):
		return b.load(nameOrPath)
	case slices.Contains(NamedModels(), nameOrPath):
		return b.openNamed(nameOrPath)
	case isFolder:
		return nil, fmt.Errorf("%s has no %s; give the folder of a run that has saved one, or a model file", nameOrPath, FileName)
	}
	return nil, fmt.Errorf("%s is not a file, a run folder or one of the models %v; check the spelling, or get it with frost models pull", nameOrPath, append(b.names(), NamedModels()...))
}

// nameOf calls a model after its file, or a run's model after the run.
func nameOf(path string) string {
	name := filepath.Base(path)
	if absolute, err := filepath.Abs(path); err == nil && name == FileName {
		return filepath.Base(filepath.Dir(absolute))
	}
	return strings.TrimSuffix(name, filepath.Ext(name))
}

func decodeFrom(source, name string, file weights.Index) (*Model, error) {
	m, err := decode(name, file)
	if err != nil || m.turbo() == nil {
		file.Close()
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", source, err)
	}
	return m, nil
}

func (b bundle) names() []string {
	paths, _ := fs.Glob(b, "bundled/*"+extension) // fails only on a malformed pattern
	for i, path := range paths {
		paths[i] = nameOf(path)
	}
	return paths
}

func (b bundle) load(name string) (*Model, error) {
	path := "bundled/" + name + extension
	data, err := fs.ReadFile(b, path)
	if err != nil {
		return nil, err
	}
	file, err := weights.Parse(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return decodeFrom(path, name, file)
}

func (b bundle) first() (*Model, error) {
	names := b.names()
	if len(names) == 0 {
		return nil, errors.New("this build has no bundled model; name a model file or a run folder")
	}
	return b.load(names[0])
}

func (b bundle) all() ([]*Model, error) {
	var models []*Model
	for _, name := range b.names() {
		m, err := b.load(name)
		if err != nil {
			return nil, err
		}
		models = append(models, m)
	}
	return models, nil
}
