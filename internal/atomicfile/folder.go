package atomicfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Folder makes the folder dir, which must be absent or empty. build works in a
// temporary folder and returns the one, there or below, that is to become dir.
func Folder(dir string, build func(temporary string) (finished string, err error)) error {
	dir = filepath.Clean(dir)
	entries, err := os.ReadDir(dir)
	exists := !errors.Is(err, fs.ErrNotExist)
	if exists && err != nil {
		return fmt.Errorf("%w; choose another folder", err)
	} else if slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return !strings.HasPrefix(e.Name(), ".") }) {
		return fmt.Errorf("%s is not empty, and nothing in it was touched; choose another folder, or remove that one", dir)
	}
	// A folder that exists may be a link or a mount, so it is filled from within.
	temporary := newDraft(dir).temporary
	if exists {
		temporary = newDraft(filepath.Join(dir, "content")).temporary
	}
	if err := os.MkdirAll(temporary, 0o777); err != nil {
		return err
	}
	defer os.RemoveAll(temporary)
	finished, err := build(temporary)
	if err != nil {
		return err
	} else if exists {
		return moveContent(finished, dir)
	}
	return os.Rename(finished, dir)
}

func moveContent(from, to string) error {
	entries, err := os.ReadDir(from)
	for i := 0; i < len(entries) && err == nil; i++ {
		err = os.Rename(filepath.Join(from, entries[i].Name()), filepath.Join(to, entries[i].Name()))
	}
	return err
}
