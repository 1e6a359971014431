package archive

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func FuzzExtract(f *testing.F) {
	f.Add(zipOf(f, "a/b.jpg", `a\c.jpg`, "link", "a/", "a/b.jpg/d"))
	f.Add(zipOf(f, "a/../../b", "/c", "caf\x82"))
	f.Fuzz(func(t *testing.T, data []byte) {
		dir, limits := t.TempDir(), Limits{Bytes: 100, Files: 8}
		path, out := filepath.Join(dir, "in.zip"), filepath.Join(dir, "deep", "out")
		if err := os.WriteFile(path, data, 0o666); err != nil {
			t.Fatal(err)
		}
		if _, err := Extract(t.Context(), path, out, limits); err != nil && !errors.Is(err, ErrInvalid) && !errors.Is(err, ErrTooLarge) {
			t.Errorf("the archive's fault is taken for the disk's: %v", err)
		}
		err := filepath.Walk(dir, func(name string, info fs.FileInfo, err error) error {
			if err != nil || info.IsDir() || name == path {
				return err
			}
			limits.Bytes, limits.Files = limits.Bytes-info.Size(), limits.Files-1
			if !strings.HasPrefix(name, out+string(filepath.Separator)) || !info.Mode().IsRegular() || limits.Bytes < 0 || limits.Files < 0 {
				t.Errorf("wrote %s (%v), which leaves %+v", name, info.Mode(), limits)
			}
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
	})
}
