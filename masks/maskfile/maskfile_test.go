package maskfile

import (
	"errors"
	"io/fs"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"frost/internal/atomicfile"
	"frost/masks"
	"frost/photo"
)

const goldens = "../testdata/golden"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestWrittenFilesMatchFROSTs(t *testing.T) {
	const image = "shapes_200x150.png"
	ours, frosts := NewFolder(t.TempDir(), []string{image}), NewFolder(goldens, []string{image})
	must(ours.Write(image, must(masks.AnalyzeFROST(must(photo.Read(filepath.Join(goldens, image))), masks.DefaultParams())), atomicfile.Write))
	near := func(a, b float32) bool { return math.Abs(float64(a-b)) <= 1e-3 }
	for _, mode := range masks.Modes() {
		got, want := must(ours.Read(image, mode)), must(frosts.Read(image, mode))
		if got.Width != want.Width || !slices.EqualFunc(got.Values, want.Values, near) {
			t.Errorf("%s differs from FROST's", mode)
		}
	}
	for key, balls := range map[string]int{"fine_L": 16, "fine_U": 16, "fine_mean_b": 16, "coarse_L": 4, "coarse_U": 4, "coarse_mean_b": 4} {
		values := func(dir string) []byte {
			data := must(extract(must(os.ReadFile(filepath.Join(dir, "shapes_200x150_stats.npz"))), key))
			return data[len(data)-2*balls:]
		}
		if !slices.Equal(values(ours.dir), values(goldens)) {
			t.Errorf("%s differs from FROST's", key)
		}
	}
}

func TestReadTakesNumPysLayoutsAndPrecisions(t *testing.T) {
	want := []float32{0, 0.25, 0.5, 0.75, 1, 0x1p-20}
	for _, name := range []string{"half_fortran", "single", "double", "unnamed", "channel"} {
		if got := must(Read("testdata/" + name + ".npz")); got.Width != 3 || !slices.Equal(got.Values, want) {
			t.Errorf("%s: got %+v, want %v in rows of 3", name, got, want)
		}
	}
}

func TestReadTakesOnOffMasks(t *testing.T) {
	for _, name := range []string{"booleans", "integers", "black_white"} {
		if got := must(Read("testdata/" + name + ".npz")); !slices.Equal(got.Values, []float32{0, 0, 1, 1, 1, 0}) {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestReadNamesTheFileAndTheCause(t *testing.T) {
	halfWritten := filepath.Join(t.TempDir(), "half.npz")
	if err := os.WriteFile(halfWritten, must(os.ReadFile("testdata/single.npz"))[:100], 0o666); err != nil {
		t.Fatal(err)
	}
	for path, message := range map[string]string{
		halfWritten:                "not a complete",
		"testdata/two_unnamed.npz": `no array named "mask"`,
		"testdata/cube.npz":        "shape [2 2 3]",
		"testdata/levels.npz":      "from 0 to 1",
		"testdata/complex.npz":     "not of floats",
	} {
		if _, err := Read(path); err == nil || !strings.Contains(err.Error(), path) || !strings.Contains(err.Error(), message) {
			t.Errorf("%s: got the error %v, want %q", path, err, message)
		}
	}
	if _, err := Read("testdata/absent.npz"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got the error %v, want %v", err, fs.ErrNotExist)
	}
}

func TestImagesNeverShareAFile(t *testing.T) {
	want := map[string]string{
		"a.JPG": "a.JPG~2", "a.jpg": "a.jpg~3", "a.png": "a.png", "a.jpg.bmp": "a.jpg", "b.jpg": "b", "sub/a.jpg": "sub/a",
	}
	folder := NewFolder("out", slices.Collect(maps.Keys(want)))
	for image, stem := range want {
		if got := folder.Path(image, masks.Fuzzy); got != filepath.Join("out", stem+"_mask_fuzzy.npz") {
			t.Errorf("%s has the file %s, want the stem %s", image, got, stem)
		}
	}
}

func TestManifestKeepsNamesAsText(t *testing.T) {
	dir := t.TempDir()
	record := Record{Split: SplitA, Filename: "=1+1,a.jpg", Stem: "=1+1,a"}
	record.describe(masks.Fuzzy, &masks.Mosaic{
		Tiles: &masks.Mask{Width: 3, Height: 1, Values: []float32{0.25, 0.75, 0.375}}, Widths: []int{1, 2, 2}, Heights: []int{3},
	})
	if err := WriteManifest(dir, []Record{record}, masks.DefaultParams()); err != nil {
		t.Fatal(err)
	}
	const want = "\n" + `train_A,"'=1+1,a.jpg","'=1+1,a",0.000000,0.500000,0.000000,0.250000,0.750000` + "\n"
	if got := string(must(os.ReadFile(filepath.Join(dir, "manifest.csv")))); !strings.HasSuffix(got, want) {
		t.Errorf("the manifest is %q, want it to end with %q", got, want)
	}
}
