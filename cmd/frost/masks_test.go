package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"frost/masks"
	"frost/masks/maskfile"
)

// masksRig is a temporary working folder with copies of one picture.
type masksRig struct {
	*testing.T
	stdout, stderr bytes.Buffer
}

func newMasksRig(t *testing.T, pictures ...string) *masksRig {
	picture, err := os.ReadFile("../../masks/testdata/before.png")
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(t.TempDir())
	rig := &masksRig{T: t}
	for _, path := range pictures {
		rig.put(path, picture)
	}
	return rig
}

func (r *masksRig) put(path string, data []byte) {
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, data, 0o666)); err != nil {
		r.Fatal(err)
	}
}

func (r *masksRig) run(ctx context.Context, args ...string) error {
	root := newRootCommand()
	root.SetOut(&r.stdout)
	root.SetErr(&r.stderr)
	root.SetArgs(append([]string{"masks", "-o", "out"}, args...))
	return root.ExecuteContext(ctx)
}

func (r *masksRig) mustRun(args ...string) {
	r.Helper()
	if err := r.run(r.Context(), args...); err != nil {
		r.Fatal(err)
	}
}

func (r *masksRig) fuzzyMean(stem string) float64 {
	r.Helper()
	mask, err := maskfile.Read(filepath.Join("out", stem+"_mask_fuzzy.npz"))
	if err != nil {
		r.Fatal(err)
	}
	return mask.Mean()
}

func TestMasksOfADataSetFollowFROSTsLayout(t *testing.T) {
	rig := newMasksRig(t, "set/trainA/a.PNG", "set/trainB/b.png", "set/testA/c.png")
	rig.mustRun("set")
	want := []string{"out/manifest.csv", "out/manifest.json"}
	for _, stem := range []string{"out/train_A/a", "out/train_B/b"} {
		want = append(want, stem+"_mask_binary.npz", stem+"_mask_fuzzy.npz", stem+"_mask_fuzzy_rough.npz", stem+"_stats.npz")
	}
	top, errTop := fs.Glob(os.DirFS("."), "out/*.*")
	below, errBelow := fs.Glob(os.DirFS("."), "out/*/*")
	if got := slices.Concat(top, below); !slices.Equal(got, want) {
		t.Errorf("wrote %q (%v, %v), want %q", got, errTop, errBelow, want)
	}
}

func TestMasksSkipsABadFileAndSaysSo(t *testing.T) {
	rig := newMasksRig(t, "in/a.png", "in/sub/z.png")
	rig.put("in/broken.jpg", []byte("no picture"))
	if err := rig.run(t.Context(), "in", "--json"); err == nil || !strings.Contains(err.Error(), "1 of 3") {
		t.Errorf("got the error %v, want a count of skipped images", err)
	}
	var report masksReport
	if err := json.Unmarshal(rig.stdout.Bytes(), &report); err != nil {
		t.Fatal(err)
	}
	if report.Images != 2 || len(report.Skipped) != 1 || !strings.Contains(rig.stderr.String(), "broken.jpg") {
		t.Errorf("the report is %+v and the messages are %q", report, rig.stderr.String())
	}
	if got, want := report.Means[masks.Fuzzy], rig.fuzzyMean("sub/z"); math.Abs(got-want) > 1e-3 {
		t.Errorf("the reported mean is %v, the file's is %v", got, want)
	}
}

func TestMasksOfImagesWithOneStemAreBothKept(t *testing.T) {
	rig := newMasksRig(t, "a.jpg", "a.png")
	rig.mustRun("a.jpg")
	rig.mustRun("a.png", "--persistence-gain", "0")
	if first, second := rig.fuzzyMean("a.jpg"), rig.fuzzyMean("a.png"); first == 0 || second != 0 {
		t.Errorf("the means are %v and %v, want only the second to be 0", first, second)
	}
}

func TestMasksAreRecomputedWithNewSettings(t *testing.T) {
	rig := newMasksRig(t, "a.png")
	rig.mustRun("a.png")
	before := rig.fuzzyMean("a")
	rig.mustRun("a.png", "--persistence-scale", "32")
	if rig.fuzzyMean("a") == before {
		t.Error("the persistence scale changed nothing")
	}
}

func TestMasksRefusesBeforeWriting(t *testing.T) {
	rig := newMasksRig(t, "a.png", "half/trainA/a.png", "empty/.hidden.png")
	for message, args := range map[string][]string{
		"fine patch": {"a.png", "--fine-patch", "7"},
		"absent.png": {"absent.png"},
		"no train_B": {"half"},
		"no images":  {"empty"},
	} {
		if err := rig.run(t.Context(), args...); err == nil || !strings.Contains(err.Error(), message) {
			t.Errorf("%v: got the error %v, want %q", args, err, message)
		}
	}
	interrupted, cancel := context.WithCancel(t.Context())
	cancel()
	if err := rig.run(interrupted, "a.png"); !errors.Is(err, context.Canceled) {
		t.Errorf("got the error %v, want %v", err, context.Canceled)
	}
	if _, err := os.Stat("out"); err == nil {
		t.Error("the output folder was made")
	}
}
