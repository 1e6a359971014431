package model

import (
	"bytes"
	"context"
	"errors"
	"image"
	"math/rand/v2"
	"sync"
	"testing"

	"frost/engine"
	"frost/engine/enginetest"
	"frost/engine/reference"
	"frost/model/blend"
	"frost/photo"
)

func noise(size image.Point) *image.NRGBA {
	img := image.NewNRGBA(image.Rectangle{Max: size})
	_, _ = rand.NewChaCha8([32]byte{}).Read(img.Pix)
	return img
}

// reference/dump_translation.py writes the pictures in testdata.
func TestTranslateMatchesPillowAndPyTorch(t *testing.T) {
	m, err := Open(checkpoint)
	enginetest.Must(t, err)
	input, err := photo.Read("testdata/input.png")
	enginetest.Must(t, err)
	want, err := photo.Read("testdata/output.png")
	enginetest.Must(t, err)
	got, _, err := NewTranslator(m, reference.New()).Steer(t.Context(), photo.Picture{NRGBA: input}, Options{Size: 18}, blend.Settings{Detail: 0})
	enginetest.Must(t, err)
	differing := 0
	for i := range want.Pix {
		if got.Pix[i] != want.Pix[i] {
			differing++
		}
	}
	// Rounding noise may tip a rare value over a byte's edge.
	if got.Rect != want.Rect || differing > len(want.Pix)/200 {
		t.Errorf("%d of %d bytes differ in %v", differing, len(want.Pix), got.Rect)
	}
}

// copier returns its input, lifted by half a level so that truncation keeps each byte.
type copier struct{}

func (copier) Forward(x *engine.Value) *engine.Value { return x.Affine(1, 1.0/255) }
func (copier) Grid() (multiple, minimum int)         { return 16, 32 }
func (copier) Architecture() any                     { return nil }

func TestAnySizeComesBackUnshiftedWithItsAlpha(t *testing.T) {
	translator := NewTranslator(New(Info{}, Generators{A2B: copier{}}), reference.New())
	for _, size := range []image.Point{{1, 1}, {2, 1}, {7, 5}, {32, 48}, {257, 255}, {64, 1800}, {700, 500}} {
		input := noise(size)
		got, err := translator.Translate(t.Context(), input, Options{})
		enginetest.Must(t, err)
		if got.Rect != input.Rect || !bytes.Equal(got.Pix, input.Pix) {
			t.Errorf("%v came back changed, at %v", size, got.Rect)
		}
	}
}

func TestRealNetworksTakeTinyPictures(t *testing.T) {
	for _, name := range []string{"resnet", "cut", "unet"} {
		m, err := Open("cyclegan/testdata/" + name + ".pth")
		enginetest.Must(t, err)
		for _, size := range []image.Point{{1, 1}, {7, 5}, {3, 34}} {
			got, err := NewTranslator(m, reference.New()).Forward(t.Context(), noise(size), A2B)
			if err != nil || got.Rect.Size() != size {
				t.Errorf("%s at %v: %v", name, size, err)
			}
		}
	}
}

func TestWorkingSize(t *testing.T) {
	for _, c := range []struct {
		size          string
		picture, want image.Point
	}{
		{"auto", image.Pt(1280, 720), image.Pt(455, 256)},
		{"auto", image.Pt(3000, 4001), image.Pt(256, 341)},
		{"Auto", image.Pt(100, 900), image.Pt(100, 900)},
		{"native", image.Pt(1280, 720), image.Pt(1280, 720)},
		{"512", image.Pt(300, 200), image.Pt(768, 512)},
		{"1", image.Pt(300, 200), image.Pt(2, 1)},
	} {
		size, err := ParseSize(c.size)
		if got := size.of(c.picture, 256); err != nil || got != c.want {
			t.Errorf("%s of %v = %v, %v; want %v", c.size, c.picture, got, err, c.want)
		}
	}
	for _, text := range []string{"", "0", "-1", "256x256", "4097"} {
		_, err := ParseSize(text)
		wantError(t, err, "auto, native or")
	}
}

func TestBytesAreTruncatedAndClamped(t *testing.T) {
	got := toPixels([]float32{-1, 0, 1, -3, 0.999, 3}, 2, image.Pt(2, 1))
	if want := []byte{0, 127, 255, 255, 0, 254, 255, 255}; !bytes.Equal(got.Pix, want) {
		t.Errorf("got %v, want %v", got.Pix, want)
	}
}

// countingBackend counts the programs it has compiled, and those still open.
type countingBackend struct {
	engine.Backend
	compiled, open int
}

type countedProgram struct {
	engine.Program
	backend *countingBackend
}

func (b *countingBackend) Compile(graphs ...*engine.Graph) (engine.Program, error) {
	program, err := b.Backend.Compile(graphs...)
	b.compiled, b.open = b.compiled+1, b.open+1
	return countedProgram{program, b}, err
}

func (p countedProgram) Close() error {
	p.backend.open--
	return p.Program.Close()
}

func TestPlansAreReusedBoundedAndClosed(t *testing.T) {
	backend := &countingBackend{Backend: reference.New()}
	translator := NewTranslator(New(Info{}, Generators{A2B: copier{}}), backend)
	const grids = cachedPlans + 3
	for i := range 2 * grids {
		_, err := translator.Forward(t.Context(), noise(image.Pt(33+8*i, 1)), A2B)
		enginetest.Must(t, err)
	}
	if backend.compiled != grids || backend.open != cachedPlans {
		t.Errorf("compiled %d and kept %d, want %d and %d", backend.compiled, backend.open, grids, cachedPlans)
	}
	if translator.Close(); backend.open != 0 {
		t.Errorf("%d programs outlive Close", backend.open)
	}
}

func TestConcurrentCallsKeepTheirOwnResults(t *testing.T) {
	translator, input := NewTranslator(tinyModel(), reference.New()), noise(image.Pt(20, 24))
	results := make([][]byte, 8)
	var group sync.WaitGroup
	for i := range results {
		group.Go(func() {
			if got, err := translator.Translate(t.Context(), input, Options{Direction: Direction(i % 2)}); err == nil {
				results[i] = got.Pix
			}
		})
	}
	group.Wait()
	for i, result := range results {
		if result == nil || !bytes.Equal(result, results[i%2]) || bytes.Equal(result, results[1-i%2]) {
			t.Errorf("call %d did not get its direction's result", i)
		}
	}
}

func TestTranslateRefusals(t *testing.T) {
	translator := NewTranslator(tinyModel(), reference.New())
	if _, err := translator.Translate(t.Context(), noise(image.Pt(1, 1800)), Options{Size: 4096}); !errors.Is(err, photo.ErrTooLarge) {
		t.Errorf("a huge working size gave %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := translator.Translate(ctx, noise(image.Pt(8, 8)), Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled call gave %v", err)
	}
}
