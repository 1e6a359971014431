package photo

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestListFindsPicturesAsPeopleStoreThem(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"b.JPG", "a b.png", "sub/馬.webp", "notes.txt", "._b.JPG", ".cache/c.png"} {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, nil, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	for link, target := range map[string]string{"linked": "sub", "sub/loop": ".."} {
		if err := os.Symlink(target, filepath.Join(dir, link)); err != nil {
			t.Skipf("no symbolic links here: %v", err)
		}
	}
	want := []string{"a b.png", "b.JPG", filepath.Join("linked", "馬.webp"), filepath.Join("sub", "馬.webp")}
	if got, err := List(dir); err != nil || !slices.Equal(got, want) {
		t.Errorf("List = %q, %v; want %q", got, err, want)
	}
}

func TestListGoesByContentWhereTheNameSaysNothing(t *testing.T) {
	dir := t.TempDir()
	for name, sample := range map[string]string{"IMG_1": "dot.heic", "b.dat": "grey.jpg", "scan": "profile.tiff", "raw.nef": "profile.tiff"} {
		if err := os.WriteFile(filepath.Join(dir, name), readFile(t, "testdata/samples/"+sample), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	want := []string{"IMG_1", "b.dat", "scan"}
	if got, err := List(dir); err != nil || !slices.Equal(got, want) {
		t.Errorf("List = %q, %v; want %q", got, err, want)
	}
}
