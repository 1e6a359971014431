package photo

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

var extensions = []string{
	".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".webp", ".gif", ".bmp", ".tif", ".tiff", ".heic", ".heif", ".hif", ".avif",
}

// HasImageExtension reports whether name ends like a picture's, in any letter case.
func HasImageExtension(name string) bool {
	return slices.Contains(extensions, strings.ToLower(filepath.Ext(name)))
}

// IsPicture reports whether the file at path is named like a picture, so that a
// damaged one gets reported, or starts like one. Cameras' raw files start like a
// TIFF, so that takes a name without an extension.
func IsPicture(path string) bool {
	if HasImageExtension(path) {
		return true
	}
	start, _ := startOf(path)
	codec, err := recognize(start)
	return err == nil && (codec.name != "TIFF" || filepath.Ext(path) == "")
}

// List returns the sorted paths, relative to dir, of the pictures in dir and
// below it. It follows symbolic links, and leaves out hidden files and folders.
func List(dir string) ([]string, error) {
	paths, err := list(dir, "", nil)
	slices.Sort(paths)
	return paths, err
}

// list walks root/relative; a link back to one of its parents is not entered.
func list(root, relative string, parents []os.FileInfo) ([]string, error) {
	dir := filepath.Join(root, relative)
	info, err := os.Stat(dir)
	if err != nil || slices.ContainsFunc(parents, func(p os.FileInfo) bool { return os.SameFile(p, info) }) {
		return nil, err
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	var paths []string
	for _, entry := range entries {
		path := filepath.Join(relative, entry.Name())
		switch {
		case strings.HasPrefix(entry.Name(), "."):
		case isFolder(dir, entry):
			below, err := list(root, path, append(parents, info))
			if err != nil {
				return nil, err
			}
			paths = append(paths, below...)
		case IsPicture(filepath.Join(root, path)):
			paths = append(paths, path)
		}
	}
	return paths, nil
}

func isFolder(dir string, entry os.DirEntry) bool {
	if entry.Type()&os.ModeSymlink == 0 {
		return entry.IsDir()
	}
	info, err := os.Stat(filepath.Join(dir, entry.Name()))
	return err == nil && info.IsDir()
}
