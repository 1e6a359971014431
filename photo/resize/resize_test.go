package resize

import (
	"bytes"
	"fmt"
	"image"
	"math/rand/v2"
	"runtime"
	"testing"

	"codeberg.org/sbinet/npyio/npz"
)

func TestMatchesPillowByteForByte(t *testing.T) {
	dumps, err := npz.Open("testdata/pillow.npz")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = dumps.Close() }()
	read := func(key string) (pix []uint8) {
		if err := dumps.Read(key, &pix); err != nil {
			t.Fatal(err)
		}
		return pix
	}
	source := &image.NRGBA{Pix: read("source.npy"), Stride: 4 * 37, Rect: image.Rect(0, 0, 37, 29)}
	filters := map[string]Filter{"lanczos": Lanczos, "bicubic": Bicubic, "bilinear": Bilinear}
	resizers := map[string]func(*image.NRGBA, int, int, Filter) *image.NRGBA{"RGB": RGB, "RGBA": Image}
	for _, key := range dumps.Keys()[1:] {
		var mode, filter string
		var width, height int
		if _, err := fmt.Sscanf(key, "%s %s %d %d.npy", &mode, &filter, &width, &height); err != nil {
			t.Fatal(err)
		}
		if got := resizers[mode](source, width, height, filters[filter]); !bytes.Equal(got.Pix, read(key)) {
			t.Errorf("%s differs from Pillow", key)
		}
	}
}

func noise(size image.Point) *image.NRGBA {
	img, random := image.NewNRGBA(image.Rectangle{Max: size}), rand.New(rand.NewPCG(1, 2))
	for i := range img.Pix {
		img.Pix[i] = uint8(96 + random.IntN(64))
	}
	return img
}

func TestCoresDoNotChangeTheResult(t *testing.T) {
	img := noise(image.Pt(1801, 1403))
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	want := Image(img, 1777, 1001, Lanczos)
	runtime.GOMAXPROCS(3)
	if !bytes.Equal(Image(img, 1777, 1001, Lanczos).Pix, want.Pix) {
		t.Error("three cores and one give different pixels")
	}
}

func TestCropResizesLikeItsCopy(t *testing.T) {
	crop := noise(image.Pt(40, 30)).SubImage(image.Rect(9, 7, 40, 30)).(*image.NRGBA)
	for _, width := range []int{31, 12} {
		if !bytes.Equal(Image(crop, width, 9, Bicubic).Pix, Image(clone(crop), width, 9, Bicubic).Pix) {
			t.Errorf("width %d: a crop and its copy give different pixels", width)
		}
	}
}

func BenchmarkLanczos(b *testing.B) {
	for _, c := range []struct{ from, to image.Point }{
		{image.Pt(256, 256), image.Pt(286, 286)},
		{image.Pt(4032, 3024), image.Pt(341, 256)},
		{image.Pt(341, 256), image.Pt(4032, 3024)},
	} {
		img := noise(c.from)
		b.Run(fmt.Sprint(c.from, c.to), func(b *testing.B) {
			for b.Loop() {
				RGB(img, c.to.X, c.to.Y, Lanczos)
			}
		})
	}
}
