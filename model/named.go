package model

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode"
	"unicode/utf8"

	"frost/internal/hub"
	"frost/model/weights"
)

// validName keeps a name usable as a file name, in a URL and on a command line.
func validName(name string) bool {
	foreign := func(r rune) bool {
		return !unicode.In(r, unicode.L, unicode.M, unicode.N) && !strings.ContainsRune("_.-", r)
	}
	return name != "" && utf8.RuneCountInString(name) <= 64 && !strings.ContainsFunc(name, foreign) && strings.IndexAny(name, "_.-") != 0
}

// NamedDir is the folder of the user's named models, which Open finds by name.
func NamedDir() string { return filepath.Join(hub.Home(), "models") }

// NamedPath is where a folder of named models keeps the one of this name.
func NamedPath(dir, name string) (string, error) {
	if !validName(name) {
		return "", fmt.Errorf("%q cannot be a model's name; use up to 64 letters, digits, dots, dashes and underscores, a letter or digit first", name)
	}
	return filepath.Join(dir, name+extension), nil
}

// NamedModels lists the names in NamedDir.
func NamedModels() []string {
	names, _ := fs.Glob(os.DirFS(NamedDir()), "*"+extension) // fails only on a malformed pattern
	for i, name := range names {
		names[i] = strings.TrimSuffix(name, extension)
	}
	return names
}

func (b bundle) openNamed(name string) (*Model, error) {
	m, err := b.open(filepath.Join(NamedDir(), name+extension))
	if err == nil {
		m.Info.Name = name // even if that is "model"
	}
	return m, err
}

// BundledNames lists the models that are built into the program.
func BundledNames() []string { return bundle{embedded}.names() }

// ReadInfo describes one of our model files without reading its weights.
func ReadInfo(path string) (Info, error) {
	index, err := weights.Map(path)
	if err != nil {
		return Info{}, err
	}
	defer index.Close()
	if _, ours := index.Metadata[keyVersion]; !ours {
		return Info{}, fmt.Errorf("%s is not one of frost's model files; convert it with frost models import", path)
	}
	m, err := fromMetadata(nameOf(path), index)
	if err != nil {
		return Info{}, fmt.Errorf("%s: %w", path, err)
	}
	return m.Info, nil
}
