package archive

import (
	"archive/zip"
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func zipOf(t testing.TB, names ...string) []byte {
	var data bytes.Buffer
	w := zip.NewWriter(&data)
	for _, name := range names {
		header := &zip.FileHeader{Name: name}
		if name == "link" {
			header.SetMode(fs.ModeSymlink)
		}
		entry, err := w.CreateHeader(header)
		if err != nil {
			t.Fatal(err)
		}
		_, _ = entry.Write([]byte("content"))
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return data.Bytes()
}

func unpack(t *testing.T, data []byte, limits Limits) (written []string, skipped []Skipped, err error) {
	path, dir := filepath.Join(t.TempDir(), "in.zip"), t.TempDir()
	if err := os.WriteFile(path, data, 0o666); err != nil {
		t.Fatal(err)
	}
	skipped, err = Extract(t.Context(), path, filepath.Join(dir, "out"), limits)
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, _ error) error {
		if !entry.IsDir() {
			written = append(written, name)
		}
		return nil
	})
	return written, skipped, err
}

func TestExtractTakesArchivesAsPeopleMakeThem(t *testing.T) {
	data := zipOf(t, "/", "a/", "./a/1.jpg", `b\2.jpg`, "caf\x82.jpg", "__MACOSX/a/1.jpg", "a/.DS_Store",
		"link", "a/1.jpg", "a/1.jpg/below", "bell\a", strings.Repeat("n", 300))
	written, skipped, err := unpack(t, data, Limits{Bytes: 1000, Files: 20})
	if want := []string{"out/a/1.jpg", "out/b/2.jpg", "out/café.jpg"}; err != nil || !slices.Equal(written, want) || len(skipped) != 5 {
		t.Errorf("wrote %q and skipped %q: %v", written, skipped, err)
	}
}

func TestExtractRefusesBeforeItWrites(t *testing.T) {
	for name, c := range map[string]struct {
		data []byte
		want error
	}{
		"parent":    {zipOf(t, "a", "../b"), ErrInvalid},
		"backslash": {zipOf(t, "a", `..\b`), ErrInvalid},
		"absolute":  {zipOf(t, "a", "/b"), ErrInvalid},
		"cut short": {zipOf(t, "a")[:50], ErrInvalid},
		"bytes":     {zipOf(t, "a", "b", "c"), ErrTooLarge},
		"entries":   {zipOf(t, "a/", "b/", "c/", "d/"), ErrTooLarge},
	} {
		if written, _, err := unpack(t, c.data, Limits{Bytes: 20, Files: 3}); !errors.Is(err, c.want) || len(written) > 0 {
			t.Errorf("%s: wrote %q: %v", name, written, err)
		}
	}
}

func TestExtractNoticesDamage(t *testing.T) {
	data := bytes.Replace(zipOf(t, "a"), []byte("content"), []byte("CONTENT"), 1)
	if _, _, err := unpack(t, data, Limits{Bytes: 20, Files: 3}); !errors.Is(err, ErrInvalid) {
		t.Errorf("got %v", err)
	}
}
