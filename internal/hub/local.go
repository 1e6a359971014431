package hub

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// errNotCached means that the files are not on disk, and that a download could bring them.
var errNotCached = errors.New("it has not been downloaded")

// Cached returns a source's files if all are on disk. It never uses the network.
func Cached(s Source) (Files, error) {
	files, err := s.onDisk()
	if errors.Is(err, errNotCached) {
		return Files{}, s.unavailable(err)
	}
	return files, err
}

// SuppliedDir is the folder in which a user can put the files by hand.
func (s Source) SuppliedDir() string { return filepath.Join(Home(), "weights", s.Name) }

// Discard removes the download of a URL. It leaves the user's own files and Hugging Face's cache alone.
func (s Source) Discard() error {
	if !s.isURL() {
		return nil
	}
	return os.RemoveAll(s.downloadDir())
}

func (s Source) downloadDir() string {
	digest := sha256.Sum256([]byte(s.Location))
	return filepath.Join(Home(), "downloads", fmt.Sprintf("%s-%x", s.Name, digest[:6]))
}

func (s Source) onDisk() (Files, error) {
	if info, err := os.Stat(s.Location); err == nil {
		return s.local(info.IsDir())
	}
	var dirs []string
	if !s.moved {
		dirs = append(dirs, s.SuppliedDir())
	}
	switch {
	case s.isURL():
		dirs = append(dirs, s.downloadDir())
	case s.isRepository():
		dirs = append(dirs, repository(s.Location).currentSnapshot())
	default:
		return Files{}, fmt.Errorf("%s: %s is not a file, a folder, a URL or a Hugging Face name such as owner/model; check the spelling", s.Name, s.Location)
	}
	for _, dir := range dirs {
		if files, missing := s.in(dir); missing == "" {
			return files, nil
		}
	}
	return Files{}, errNotCached
}

func (s Source) local(isFolder bool) (Files, error) {
	if !isFolder && len(s.Files) == 1 {
		return Files{s, []string{s.Location}}, nil
	}
	files, missing := s.in(s.Location)
	if missing != "" {
		return Files{}, fmt.Errorf("%s: %s has no %s; give a folder that holds %s", s.Name, s.Location, missing, s.fileNames())
	}
	return files, nil
}

// in looks for the source's files in a folder, and names the first that is missing.
func (s Source) in(dir string) (files Files, missing string) {
	files.source = s
	for _, file := range s.Files {
		name := file.presentIn(dir)
		if name == "" {
			return Files{}, file[0]
		}
		files.paths = append(files.paths, filepath.Join(dir, name))
	}
	return files, ""
}

// presentIn returns the first of the file's names that the folder holds, if any.
func (f File) presentIn(dir string) string {
	if i := slices.IndexFunc(f, func(name string) bool { return isFile(filepath.Join(dir, name)) }); i >= 0 {
		return f[i]
	}
	return ""
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}
