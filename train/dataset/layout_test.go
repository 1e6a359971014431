package dataset

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func rootWithFolders(t *testing.T, names ...string) string {
	root := t.TempDir()
	for _, name := range names {
		if err := os.Mkdir(filepath.Join(root, name), 0o777); err != nil {
			t.Fatal(err)
		}
	}
	return root
}

func TestFindTakesEitherNaming(t *testing.T) {
	root := rootWithFolders(t, "train_A", "TrainB", "testA", "other")
	want := Layout{TrainA: filepath.Join(root, "train_A"), TrainB: filepath.Join(root, "TrainB"), TestA: filepath.Join(root, "testA")}
	if got, err := Find(root); err != nil || got != want {
		t.Errorf("Find = %+v, %v; want %+v", got, err, want)
	}
}

func TestFindNamesWhatIsWrong(t *testing.T) {
	if _, err := Find(rootWithFolders(t, "photos")); !errors.Is(err, ErrNoLayout) {
		t.Errorf("got the error %v, want %v", err, ErrNoLayout)
	}
	for message, names := range map[string][]string{
		"no train_B":              {"trainA"},
		"no train_A":              {"trainB"},
		"both trainA and train_A": {"trainA", "train_A", "trainB"},
	} {
		if _, err := Find(rootWithFolders(t, names...)); err == nil || !strings.Contains(err.Error(), message) {
			t.Errorf("%v: got the error %v, want %q", names, err, message)
		}
	}
}
