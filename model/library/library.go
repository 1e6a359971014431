// Package library keeps models under names, and knows the published ones.
package library

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"frost/internal/hub"
	"frost/model"
)

// ErrTaken marks a name that another model has.
var ErrTaken = errors.New("there is already a model named")

// Library is a folder that holds each model as NAME.safetensors.
type Library struct{ Dir string }

// Entry describes a stored model.
type Entry struct {
	model.Info
	Path     string    `json:"path"`
	Bytes    int64     `json:"bytes"`
	Modified time.Time `json:"modified"`
	// Origin is set for a published model that was pulled.
	Origin *hub.Source `json:"origin,omitempty"`
}

// Default is the user's library, whose models model.Open finds by name.
func Default() Library { return At(model.NamedDir()) }

// At is the library in a folder, which need not exist yet.
func At(dir string) Library { return Library{dir} }

// List describes the models by name, from their headers alone. The error names
// the files that cannot be read, and the others are listed all the same.
func (l Library) List() (entries []Entry, err error) {
	files, err := os.ReadDir(l.Dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, file := range files {
		name := strings.TrimSuffix(file.Name(), filepath.Ext(file.Name()))
		if path, _ := model.NamedPath(l.Dir, name); filepath.Base(path) != file.Name() {
			continue
		}
		entry, entryErr := l.Find(name)
		if err = errors.Join(err, entryErr); entryErr == nil {
			entries = append(entries, entry)
		}
	}
	return entries, err
}

// Find describes one model. The error is fs.ErrNotExist if there is none.
func (l Library) Find(name string) (Entry, error) {
	path, err := model.NamedPath(l.Dir, name)
	if err != nil {
		return Entry{}, err
	}
	stat, err := os.Stat(path)
	if err != nil {
		return Entry{}, err
	}
	info, err := model.ReadInfo(path)
	info.Name = name
	return Entry{info, path, stat.Size(), stat.ModTime(), originOf(path)}, err
}

// Vacancy returns the path that a model of this name would be stored at, if it may be.
func (l Library) Vacancy(name string, replace bool) (string, error) {
	path, err := model.NamedPath(l.Dir, name)
	if err != nil {
		return "", err
	}
	if slices.Contains(model.BundledNames(), name) {
		return "", fmt.Errorf("%w %s, built into frost; choose another name", ErrTaken, name)
	}
	if _, err := os.Lstat(path); err == nil && !replace {
		return "", fmt.Errorf("%w %s; choose another name, or overwrite it", ErrTaken, name)
	}
	return path, nil
}

// Add stores a model under a name.
func (l Library) Add(name string, m *model.Model, replace bool) error {
	path, err := l.Vacancy(name, replace)
	if err != nil {
		return err
	}
	return forgetOrigin(path, m.Save(path))
}

// Remove deletes a model. The error is fs.ErrNotExist if there is none.
func (l Library) Remove(name string) error {
	path, err := model.NamedPath(l.Dir, name)
	if err != nil {
		return err
	}
	return forgetOrigin(path, os.Remove(path))
}
