// Package hub turns a Hugging Face repository, a URL or a local path into files
// on disk. It shares Hugging Face's cache, and uses no network for what is there.
package hub

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// Source is a set of files that belong together, such as a network's weights and config.
type Source struct {
	// Name is what frost models pull takes.
	Name    string `json:"name"`
	Purpose string `json:"purpose"`
	Licence string `json:"licence"`
	// Location is a repository (owner/name), a URL, or a local folder or file.
	Location string `json:"location"`
	// Files are the files to get, the weights last. A URL has one.
	Files []File `json:"-"`
	// SHA256 is the hex digest of the file at a URL, or its beginning, if one is published.
	SHA256 string `json:"sha256,omitempty"`
	// moved says that the user chose the location, so nothing else may stand in for it.
	moved bool
}

// File is a file's path in its source, then the paths of others that serve as well.
type File []string

// Files holds the local paths of a source's files.
type Files struct {
	source Source
	paths  []string
}

var (
	repositoryName = regexp.MustCompile(`^\w[\w.-]*/\w[\w.-]*$`)
	plainName      = regexp.MustCompile(`^\w[\w.-]*$`)
)

// At returns the source with its files taken from another location. An empty one changes nothing.
func (s Source) At(location string) Source {
	if location != "" && location != s.Location {
		s.Location, s.moved = location, true
	}
	return s
}

// Only narrows the source to the files whose paths begin with one of the prefixes.
func (s Source) Only(prefixes ...string) Source {
	s.Files = slices.DeleteFunc(slices.Clone(s.Files), func(file File) bool {
		return !slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(file[0], prefix) })
	})
	return s
}

// FromURL describes the single file at a URL.
func FromURL(name, url string) Source {
	address, _, _ := strings.Cut(url, "?")
	file := path.Base(address)
	if !plainName.MatchString(file) {
		file = "download"
	}
	return Source{Name: name, Location: url, Files: []File{{file}}}
}

func (s Source) isURL() bool {
	return strings.HasPrefix(s.Location, "http://") || strings.HasPrefix(s.Location, "https://")
}

func (s Source) isRepository() bool { return repositoryName.MatchString(s.Location) }

func (s Source) fileNames() string {
	names := make([]string, len(s.Files))
	for i, file := range s.Files {
		names[i] = file[0]
	}
	return strings.Join(names, ", ")
}

// Path returns where one of the source's files, or its stand-in, is on disk.
func (f Files) Path(name string) string {
	i := slices.IndexFunc(f.source.Files, func(file File) bool { return file[0] == name })
	if i < 0 {
		panic("hub: " + f.source.Name + " lists no file " + name)
	}
	return f.paths[i]
}

// Weights returns the path of the source's last file.
func (f Files) Weights() string { return f.paths[len(f.paths)-1] }

// All returns every path, in the source's order.
func (f Files) All() []string { return f.paths }
