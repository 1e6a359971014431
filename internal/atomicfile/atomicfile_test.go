package atomicfile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func writeText(path, text string, failure error) error {
	return Write(path, func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return errors.Join(err, failure)
	})
}

func TestOnlyACompleteWriteReplacesTheFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "folder", "file")
	if err := errors.Join(writeText(path, "first", nil), writeText(path, "second", nil)); err != nil {
		t.Fatal(err)
	}
	failure := errors.New("disk full")
	if err := writeText(path, strings.Repeat("x", 2*bufferSize), failure); !errors.Is(err, failure) {
		t.Errorf("got the error %v, want %v", err, failure)
	}
	if text, err := os.ReadFile(path); string(text) != "second" {
		t.Errorf("the file holds %.20q (%v), want the second text", text, err)
	}
	if entries, err := os.ReadDir(filepath.Dir(path)); len(entries) != 1 {
		t.Errorf("the folder holds %v (%v), want only the file", entries, err)
	}
}

func TestAFolderIsNotReplaced(t *testing.T) {
	if err := writeText(t.TempDir(), "text", nil); err == nil || !strings.Contains(err.Error(), "not a regular file") {
		t.Errorf("got the error %v, want a refusal", err)
	}
}
