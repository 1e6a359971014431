package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"frost/engine/enginetest"
	"frost/photo"
)

// translateRig runs the translate command in a fresh folder that holds a tiny
// one-way generator and the named pictures, each 13x9.
type translateRig struct{ *testing.T }

func newTranslateRig(t *testing.T, pictures ...string) translateRig {
	generator, err := os.ReadFile("../../model/cyclegan/testdata/resnet.pth")
	enginetest.Must(t, err)
	t.Chdir(t.TempDir())
	enginetest.Must(t, os.WriteFile("g.pth", generator, 0o666))
	rig := translateRig{t}
	for _, path := range pictures {
		rig.add(path, 13, 9)
	}
	return rig
}

func (r translateRig) add(path string, width, height int) {
	var seed [32]byte
	copy(seed[:], path)
	img := image.NewNRGBA(image.Rect(0, 0, width, height))
	_, _ = rand.NewChaCha8(seed).Read(img.Pix)
	enginetest.Must(r, photo.Write(path, img, photo.Encoding{}))
}

func (r translateRig) runWith(ctx context.Context, line string) (stdout, stderr string, err error) {
	var out, messages bytes.Buffer
	root := newRootCommand()
	root.SetOut(&out)
	root.SetErr(&messages)
	root.SetArgs(strings.Fields("translate -m g.pth " + line))
	err = root.ExecuteContext(ctx)
	return out.String(), messages.String(), err
}

func (r translateRig) run(line string) {
	r.Helper()
	_, _, err := r.runWith(r.Context(), line)
	enginetest.Must(r, err)
}

func (r translateRig) wantPictures(dir string, want ...string) {
	r.Helper()
	got, err := photo.List(dir)
	for i := range got {
		got[i] = filepath.ToSlash(got[i])
	}
	if err != nil || !slices.Equal(got, want) {
		r.Errorf("%s holds %q, %v; want %q", dir, got, err, want)
	}
}

func (r translateRig) bytesOf(path string) []byte {
	r.Helper()
	data, err := os.ReadFile(path)
	enginetest.Must(r, err)
	return data
}

func (r translateRig) wantImage(path, format string, width, height int) {
	r.Helper()
	config, got, err := image.DecodeConfig(bytes.NewReader(r.bytesOf(path)))
	if err != nil || got != format || config.Width != width || config.Height != height {
		r.Errorf("%s is a %dx%d %s, %v; want a %dx%d %s", path, config.Width, config.Height, got, err, width, height, format)
	}
}

func TestTranslateOneFile(t *testing.T) {
	rig := newTranslateRig(t, "a.png")
	for _, line := range []string{"", "-o b.JPG", "-o low.jpg --quality 5", "-o run.v2 --format jpeg", "-o small.png --size 4"} {
		rig.run("a.png " + line)
	}
	rig.wantImage("translated/a.png", "png", 13, 9)
	rig.wantImage("b.JPG", "jpeg", 13, 9)
	rig.wantImage("run.v2/a.jpg", "jpeg", 13, 9)
	rig.wantImage("small.png", "png", 13, 9)
	if len(rig.bytesOf("low.jpg")) >= len(rig.bytesOf("b.JPG")) {
		t.Error("--quality changed nothing")
	}
	if result := rig.bytesOf("translated/a.png"); bytes.Equal(result, rig.bytesOf("small.png")) || bytes.Equal(result, rig.bytesOf("a.png")) {
		t.Error("--size, or the network, changed nothing")
	}
}

func TestTranslateMirrorsFoldersWithoutCollisions(t *testing.T) {
	rig := newTranslateRig(t, "in/a.jpg", "in/a.png", "in/B.JPG", "in/b.jpeg", "in/sub dir/马.v1.jpg", "x/c.png", "y/c.png")
	rig.run("in -o out")
	rig.wantPictures("out", "B.JPG.png", "a.jpg.png", "a.png", "b.jpeg.png", "sub dir/马.v1.png")
	rig.run("in/a.jpg -o alone.png")
	if !bytes.Equal(rig.bytesOf("alone.png"), rig.bytesOf("out/a.jpg.png")) {
		t.Error("a.jpg gives another result in a folder than alone")
	}
	rig.run("x y/ x/c.png y/c.png -o several")
	rig.wantPictures("several", "c-2.png", "c.png", "x/c.png", "y/c.png")
}

func TestTranslateDoesNotReadItsOutputBack(t *testing.T) {
	rig := newTranslateRig(t, "in/a.png", "in/sub/b.png", "in/outside/c.png")
	absolute, err := filepath.Abs("in/out")
	enginetest.Must(t, err)
	rig.run("in -o in/out --sheet in/out/sheet.png")
	rig.run("./in -o " + absolute + " --sheet in/out/sheet.png")
	rig.wantPictures("in/out", "a.png", "outside/c.png", "sheet.png", "sub/b.png")
}

func TestTranslateSkipsABadFileAndSaysSo(t *testing.T) {
	rig := newTranslateRig(t, "in/a.png", "in/c.png")
	enginetest.Must(t, os.WriteFile("in/b.png", rig.bytesOf("in/a.png")[:60], 0o666))
	stdout, stderr, err := rig.runWith(t.Context(), "in -o out --json --sheet sheet.png")
	if err == nil || !strings.Contains(err.Error(), "skipped 1 of 3") || !strings.Contains(stderr, "b.png") {
		t.Errorf("err = %v, stderr = %q", err, stderr)
	}
	rig.wantPictures("out", "a.png", "c.png")
	var report translateReport
	enginetest.Must(t, json.Unmarshal([]byte(stdout), &report))
	if report.Model != "g" || report.Translated != 2 || report.Skipped != 1 || report.Sheet != "sheet.png" ||
		report.Images[1].Error == "" || report.Images[1].Output != "" || report.Images[2].Output != filepath.Join("out", "c.png") {
		t.Errorf("report = %+v", report)
	}
}

func TestTranslateSheetIsBounded(t *testing.T) {
	rig := newTranslateRig(t)
	for i := range 2*sheetPairs + 5 {
		rig.add(fmt.Sprintf("in/%d.png", i), 2*sheetCell, 4)
	}
	rig.run("in --size 1 --sheet sheet.jpg")
	const gap, rows = 4, 2 * sheetPairs / sheetColumns
	rig.wantImage("sheet.jpg", "jpeg", gap+sheetColumns*(sheetCell+gap), gap+rows*(2+gap))
}

func TestTranslateRefusesBeforeWritingAnything(t *testing.T) {
	rig := newTranslateRig(t, "in/a.png", "in/in/a.png", "in/b.jpg")
	enginetest.Must(t, errors.Join(os.Mkdir("empty", 0o777), os.Mkdir("linked", 0o777), os.Link("in/a.png", "linked/a.png")))
	before := rig.bytesOf("in/a.png")
	for line, want := range map[string]string{
		"in/a.png -o in/../in/a.png":        "is an input",
		"in/b.jpg in/a.png -o in":           "is an input",
		"in -o .":                           "is an input",
		"in -o linked":                      "is an input",
		"in --sheet in/b.jpg":               "is an input",
		"in -o in/":                         "both the input and the output",
		"in -o out --sheet out/a.png":       "both a result and the contact sheet",
		"in --sheet sheet.pdf":              "sheet.pdf",
		"in -o one.png":                     "give -o a folder",
		"in/a.png -o x.webp":                "use png, jpeg or tiff",
		"in/a.png -o x.png --format jpeg":   "leave out --format",
		"in --lock 1.5":                     "from 0 to 1",
		"in --detail NaN":                   "from 0 to 1",
		"in --mask-mode soft":               "soft",
		"in --prompt night":                 "takes no prompt",
		"in --protect nowhere.png":          "nowhere.png",
		"in --protect empty":                "holds no pictures",
		"in --protect in":                   "both the input and the protect",
		"in --edits g.pth":                  "--edits g.pth: not a picture",
		"in --format gif":                   "use png, jpeg or tiff",
		"in --quality 0":                    "from 1 to 100",
		"in --threads 0":                    "--threads is 0",
		"in --threads 2049":                 "--threads is 2049",
		"in --output=":                      "-o is empty",
		"in --size big":                     "auto, native or",
		"in --direction up":                 "a2b or b2a",
		"in --direction b2a":                "one-way",
		"in -m nowhere":                     "nowhere is not a file",
		"in -m in/a.png":                    "not a safetensors or PyTorch",
		"empty":                             "holds no pictures",
		"missing.png":                       "missing.png",
		"g.pth":                             "g.pth",
		"in/a.png in/b.jpg -o g.pth/folder": "g.pth",
	} {
		stdout, _, err := rig.runWith(t.Context(), line)
		if err == nil || !strings.Contains(err.Error(), want) || stdout != "" {
			t.Errorf("%s: got %v and %q, want an error with %q", line, err, stdout, want)
		}
	}
	rig.wantPictures(".", "in/a.png", "in/b.jpg", "in/in/a.png", "linked/a.png")
	if !bytes.Equal(rig.bytesOf("in/a.png"), before) {
		t.Error("an input changed")
	}
}

func TestTranslateStopsWhenInterrupted(t *testing.T) {
	rig := newTranslateRig(t, "a.png")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, _, err := rig.runWith(ctx, "a.png"); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	rig.wantPictures(".", "a.png")
}
