package photo

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"io"
	"math/rand/v2"
	"path/filepath"
	"testing"

	"github.com/kovidgoyal/imaging"
)

func noise(width, height int, opaque bool) *image.NRGBA {
	img, random := image.NewNRGBA(image.Rect(0, 0, width, height)), rand.New(rand.NewPCG(1, 2))
	for i := range img.Pix {
		img.Pix[i] = uint8(random.Uint32())
		if opaque && i%4 == 3 {
			img.Pix[i] = 255
		}
	}
	return img
}

func TestPNGIsLossless(t *testing.T) {
	crop := noise(9, 9, false).SubImage(image.Rect(2, 3, 9, 8)).(*image.NRGBA)
	for _, img := range []*image.NRGBA{noise(1, 1, true), noise(7, 5, false), noise(401, 303, true), crop} {
		var file bytes.Buffer
		if err := Encode(&file, img, Encoding{}); err != nil {
			t.Fatal(err)
		}
		decoded, err := png.Decode(&file)
		if err != nil {
			t.Fatal(err)
		}
		wantPixels(t, toNRGBA(decoded), toNRGBA(img), 0)
	}
}

func TestJPEGLaysTransparencyOverWhite(t *testing.T) {
	path := filepath.Join(t.TempDir(), "out.jpg")
	if err := Write(path, imaging.New(9, 9, color.NRGBA{200, 0, 0, 128}), Encoding{Format: JPEG}); err != nil {
		t.Fatal(err)
	}
	got, err := Read(path)
	if err != nil {
		t.Fatal(err)
	}
	wantPixels(t, got, imaging.New(9, 9, color.NRGBA{227, 127, 127, 255}), 2)
}

func TestJPEGQualitySetsTheSize(t *testing.T) {
	var low, standard bytes.Buffer
	for file, quality := range map[*bytes.Buffer]int{&low: 30, &standard: 0} {
		if err := Encode(file, noise(64, 64, true), Encoding{JPEG, quality}); err != nil {
			t.Fatal(err)
		}
	}
	if low.Len() >= standard.Len() {
		t.Errorf("quality 30 takes %d bytes and the default %d", low.Len(), standard.Len())
	}
}

func TestBadEncodingsAreRefused(t *testing.T) {
	for _, encoding := range []Encoding{{Format: "webp"}, {JPEG, 101}, {JPEG, -1}} {
		if err := Encode(io.Discard, noise(1, 1, true), encoding); err == nil {
			t.Errorf("%+v was accepted", encoding)
		}
	}
}

func TestParseFormat(t *testing.T) {
	for name, want := range map[string]Format{"png": PNG, ".JPG": JPEG, "jpeg": JPEG, "TIF": TIFF, "gif": ""} {
		if got, err := ParseFormat(name); got != want || (err == nil) != (want != "") {
			t.Errorf("ParseFormat(%q) = %q, %v; want %q", name, got, err, want)
		}
	}
}
