package datasets

import (
	"errors"
	"fmt"
	"image"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"frost/photo"
)

// build makes a data set of pictures that differ by their first byte's place in paths.
func build(t *testing.T, names Names, paths ...string) (Report, []string, error) {
	t.Helper()
	source, dir := t.TempDir(), t.TempDir()
	for i, path := range paths {
		img := image.NewNRGBA(image.Rect(0, 0, 2, 2))
		img.Pix[0], img.Pix[3] = byte(i), 255
		if strings.Contains(path, "copy") {
			img.Pix[0] = 0
		}
		if err := photo.Write(filepath.Join(source, path), img, photo.Encoding{Format: photo.PNG}); err != nil {
			t.Fatal(err)
		}
		if filepath.Ext(path) == ".txt" { // a picture would count under any name
			if err := os.Truncate(filepath.Join(source, path), 0); err != nil {
				t.Fatal(err)
			}
		}
	}
	report, err := Build(t.Context(), Source{Dir: source, Names: names, Place: os.Rename, Decoders: 2}, dir)
	placed, _ := photo.List(dir)
	return report, placed, err
}

func TestLayouts(t *testing.T) {
	const both = "testA/2.png testB/4.png trainA/1.png trainB/3.png"
	for _, c := range []struct {
		paths, domains, placed string
		skipped                int
	}{
		{"trainA/1.png testA/2.png trainB/3.png testB/4.png", "A B", both, 0},
		{"x/horse2zebra/train_A/1.png x/horse2zebra/Test_a/2.png x/horse2zebra/train-B/3.png x/horse2zebra/valB/4.png", "horse zebra", both, 0},
		{"train/owl/1.png test/owl/2.png train/Wolf/3.png test/Wolf/4.png", "owl Wolf", both, 0},
		{"set/owl/train/1.png set/owl/test/2.png set/wolf/train/3.png set/wolf/test/4.png set/wolf/val/5.png", "owl wolf", both + " valB/5.png", 0},
		{"cover.png set/owl/2021/1.JPG set/wolf/2.png set/logo.png set/wolf/.hidden.png set/notes.txt", "owl wolf", "trainA/2021/1.JPG trainB/2.png", 3},
		{"trainA/1.png trainB/2.png masks/3.png", "A B", "trainA/1.png trainB/2.png", 1},
		{"trainA/1.png train_A/1.png testA/3.png trainB/2.png", "A B", "testA/3.png trainA/1.png trainB/2.png", 1},
		{"bus/1.png train/2.png", "bus train", "trainA/1.png trainB/2.png", 0},
	} {
		report, placed, err := build(t, Names{}, strings.Fields(c.paths)...)
		if got := filepath.ToSlash(strings.Join(placed, " ")); err != nil || got != c.placed || report.A.Name+" "+report.B.Name != c.domains || report.SkippedCount != c.skipped {
			t.Errorf("%s gave %s, %+v, %v", c.paths, got, report, err)
		}
	}
}

func TestUnusableLayouts(t *testing.T) {
	for paths, want := range map[string]string{
		"notes.txt":                     "no pictures",
		"1.png 2.png":                   "no folders",
		"set/owl/1.png":                 `one folder of pictures, "owl"`,
		"trainA/x/1.png trainA/y/2.png": "only the pictures of domain A",
		"trainA/1.png testB/2.png":      `"B" has no picture to train on`,
	} {
		if _, _, err := build(t, Names{}, strings.Fields(paths)...); !errors.Is(err, ErrInvalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v", paths, err)
		}
	}
}

func TestHoldOutIsATenthAndKeepsCopiesTogether(t *testing.T) {
	paths := []string{"a/copy1.png", "a/copy2.png", "a/other.png"}
	for i := range 40 {
		paths = append(paths, fmt.Sprintf("b/%d.png", i))
	}
	report, placed, err := build(t, Names{DomainA: "day"}, paths...)
	if want := (Domain{Name: "b", Train: 36, Test: 4, HeldOut: true}); err != nil || report.B != want || report.A.Name != "day" || report.A.Test == 0 {
		t.Fatalf("got %+v, %v", report, err)
	}
	if trained := func(name string) bool { return slices.Contains(placed, filepath.Join("trainA", name)) }; trained("copy1.png") != trained("copy2.png") {
		t.Errorf("one picture is on both sides: %v", placed)
	}
}
