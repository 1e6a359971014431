package photo

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// extensions includes HEIC and AVIF so that such photos are reported when they
// are read, not passed over in silence.
var extensions = []string{
	".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".webp", ".gif", ".bmp", ".tif", ".tiff", ".heic", ".heif", ".avif",
}

// HasImageExtension reports whether name ends like a picture's, in any letter case.
func HasImageExtension(name string) bool {
	return slices.Contains(extensions, strings.ToLower(filepath.Ext(name)))
}

// List returns the sorted paths, relative to dir, of the pictures in dir and
// below it. It goes by extension, follows symbolic links, and
// leaves out hidden files and folders.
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
		case HasImageExtension(path):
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
