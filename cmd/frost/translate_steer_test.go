package main

import (
	"bytes"
	"encoding/json"
	"image"
	"image/draw"
	"os"
	"strings"
	"testing"

	"frost/engine/enginetest"
	"frost/photo"
)

// addMask writes a 13x9 picture that is white in part.
func (r translateRig) addMask(path string, white image.Rectangle) {
	img := image.NewNRGBA(image.Rect(0, 0, 13, 9))
	draw.Draw(img, white, image.White, image.Point{}, draw.Src)
	enginetest.Must(r, photo.Write(path, img, photo.Encoding{}))
}

func (r translateRig) report(line string) (report translateReport) {
	stdout, _, _ := r.runWith(r.Context(), line+" --json")
	enginetest.Must(r, json.Unmarshal([]byte(stdout), &report))
	return report
}

func TestTranslateProtectsEachPictureByItsOwnMask(t *testing.T) {
	rig := newTranslateRig(t, "in/a.jpg", "in/sub/b.png", "in/c.png")
	left, right := image.Rect(0, 0, 6, 9), image.Rect(6, 0, 13, 9)
	rig.addMask("in/keep/a.PNG", left)
	rig.addMask("in/keep/sub/b.png.png", right)
	report := rig.report("in -o out --protect in/keep")
	rig.wantPictures("out", "a.png", "sub/b.png")
	if report.Skipped != 1 || !strings.Contains(report.Images[1].Error, "--protect has no picture") {
		t.Errorf("report = %+v", report)
	}
	for i, white := range map[int]image.Rectangle{0: left, 2: right} {
		input, _ := photo.Read(report.Images[i].Input)
		output, _ := photo.Read(report.Images[i].Output)
		for x := range 13 {
			if kept := input.NRGBAAt(x, 4) == output.NRGBAAt(x, 4); kept != image.Pt(x, 4).In(white) {
				t.Errorf("%s: column %d is kept: %v", report.Images[i].Input, x, kept)
			}
		}
	}
	if _, _, err := rig.runWith(t.Context(), "in/a.jpg -o in/keep/a.PNG --protect in/keep"); err == nil || !strings.Contains(err.Error(), "is an input") {
		t.Errorf("writing over a mask gave %v", err)
	}
}

func TestTranslateReportsDriftThatTheLockLowers(t *testing.T) {
	picture, err := os.ReadFile("../../masks/testdata/before.png")
	enginetest.Must(t, err)
	rig := newTranslateRig(t)
	enginetest.Must(t, os.WriteFile("a.png", picture, 0o666))
	plain, locked := rig.report("a.png -o plain.png").Images[0].Drift, rig.report("a.png -o locked.png --lock 1").Images[0].Drift
	if *locked <= 0 || *locked >= *plain || *rig.report("a.png --mask-mode none").Images[0].Drift != 0 {
		t.Errorf("drift is %v, and %v when locked", *plain, *locked)
	}
}

func TestARerunDoesOnlyWhatChanged(t *testing.T) {
	other, err := os.ReadFile("../../model/cyclegan/testdata/cut.pth")
	enginetest.Must(t, err)
	rig := newTranslateRig(t, "in/a.png", "in/b.png", "in/c.png")
	for _, name := range []string{"a", "b", "c"} {
		rig.addMask("keep/"+name+".png", image.Rect(0, 0, 2, 2))
	}
	const line = "in -o out --protect keep --sheet sheet.png "
	first, sheet := rig.report(line), rig.bytesOf("sheet.png")
	again := rig.report(line + "--threads 1")
	if again.Kept != 3 || *again.Images[1].Drift != *first.Images[1].Drift || !bytes.Equal(sheet, rig.bytesOf("sheet.png")) {
		t.Fatalf("a rerun gave %+v, or another sheet", again)
	}
	for _, c := range []struct {
		what, flags string
		change      func()
		translated  int
	}{
		{"an input", "", func() { rig.add("in/a.png", 26, 18) }, 1},
		{"a mask", "", func() { rig.addMask("keep/b.png", image.Rect(0, 0, 3, 3)) }, 1},
		{"a result", "", func() { rig.add("out/c.png", 13, 9) }, 1},
		{"a missing result", "", func() { enginetest.Must(t, os.Remove("out/c.png")) }, 1},
		{"the model", "", func() { enginetest.Must(t, os.WriteFile("g.pth", other, 0o666)) }, 3},
		{"the lock", "--lock 0.5", func() {}, 3},
		{"the lock back", "", func() {}, 3},
		{"nothing", "--overwrite", func() {}, 3},
		{"the record", "", func() { enginetest.Must(t, os.WriteFile("out/"+ledgerName, []byte(`{"rec`), 0o666)) }, 3},
	} {
		c.change()
		if got := rig.report(line + c.flags); got.Translated != c.translated || got.Kept != 3-c.translated {
			t.Errorf("after changing %s: translated %d and kept %d", c.what, got.Translated, got.Kept)
		}
	}
}
