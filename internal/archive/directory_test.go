package archive

import (
	"archive/zip"
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

func TestAnEndlessListOfEntriesIsNotReadWhole(t *testing.T) {
	var packed bytes.Buffer
	writer, path := zip.NewWriter(&packed), filepath.Join(t.TempDir(), "many.zip")
	for i := range 30_000 {
		if _, err := writer.CreateHeader(&zip.FileHeader{Name: strconv.Itoa(i)}); err != nil {
			t.Fatal(err)
		}
	}
	if err := errors.Join(writer.Close(), os.WriteFile(path, packed.Bytes(), 0o666)); err != nil {
		t.Fatal(err)
	}
	if _, err := Extract(t.Context(), path, t.TempDir(), Limits{Bytes: 1, Files: 10}); !errors.Is(err, ErrTooLarge) || !strings.Contains(err.Error(), "too long") {
		t.Errorf("got %v", err)
	}
}
