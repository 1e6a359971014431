package blend

import (
	"bytes"
	"errors"
	"image"
	"image/color"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"frost/masks"
	"frost/photo/resize"
)

var photoSize, workingSize = image.Pt(403, 301), image.Pt(43, 32)

func drawn(size image.Point, colour func(x, y int) color.NRGBA) *image.NRGBA {
	img := image.NewNRGBA(image.Rectangle{Max: size})
	for i := range size.X * size.Y {
		img.SetNRGBA(i%size.X, i/size.X, colour(i%size.X, i/size.X))
	}
	return img
}

func grey(level int) color.NRGBA { return color.NRGBA{uint8(level), uint8(level), uint8(level), 255} }

func noise() *image.NRGBA {
	img := image.NewNRGBA(image.Rectangle{Max: photoSize})
	_, _ = rand.NewChaCha8([32]byte{}).Read(img.Pix)
	return img
}

// network stands in for one: it gives the translated pixel at a place.
type network func(working *image.NRGBA, x, y int) color.NRGBA

func dusk(working *image.NRGBA, x, y int) color.NRGBA {
	c := working.NRGBAAt(x, y)
	return color.NRGBA{c.R / 2, c.G / 2, c.B/2 + 20, 255}
}

func pairOf(photo *image.NRGBA, translate network) *Pair {
	working := resize.RGB(photo, workingSize.X, workingSize.Y, resize.Bicubic)
	return NewPair(photo.Rect.Size(), working, drawn(workingSize, func(x, y int) color.NRGBA { return translate(working, x, y) }))
}

func finish(t *testing.T, photo *image.NRGBA, translate network, settings Settings) *image.NRGBA {
	t.Helper()
	result, _, err := pairOf(photo, translate).Finish(photo, settings)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestANetworkThatChangesNothingGivesThePhotoBack(t *testing.T) {
	for _, lock := range []float64{0, 1} {
		settings := Defaults()
		settings.Lock = lock
		if !bytes.Equal(finish(t, noise(), (*image.NRGBA).NRGBAAt, settings).Pix, noise().Pix) {
			t.Errorf("with lock %v the photo changed", lock)
		}
	}
}

func TestHairlinesComeThroughInTheNewLight(t *testing.T) {
	photo := drawn(photoSize, func(x, _ int) color.NRGBA { return grey(180 - 120*(x%7/6)) })
	for _, detail := range []float64{0, 0.5, 1} {
		result := finish(t, photo, dusk, Settings{Detail: detail})
		contrast := float64(result.NRGBAAt(201, 150).G) - float64(result.NRGBAAt(202, 150).G)
		if want := 60 * detail; math.Abs(contrast-want) > 1+want/6 {
			t.Errorf("at detail %v a line stands out by %v, want about %v", detail, contrast, want)
		}
	}
}

func TestEdgesStayWhereThePhotoHasThem(t *testing.T) {
	shifting := func(working *image.NRGBA, x, y int) color.NRGBA { return dusk(working, max(x-1, 0), y) }
	for edge := 195; edge < 205; edge++ {
		photo := drawn(photoSize, func(x, _ int) color.NRGBA { return grey(60 + 140*min(x/edge, 1)) })
		for _, translate := range []network{dusk, shifting} {
			result, steps := finish(t, photo, translate, Defaults()), make([]int, photoSize.X)
			for x := 1; x < photoSize.X; x++ {
				steps[x] = int(result.NRGBAAt(x, 150).G) - int(result.NRGBAAt(x-1, 150).G)
			}
			if got := slices.Index(steps, slices.Max(steps)); got != edge || steps[got] < 30 {
				t.Errorf("the edge at %d is at %d, and %d high", edge, got, steps[got])
			}
		}
	}
}

func TestProtectedPixelsAreExactlyThePhotos(t *testing.T) {
	photo := noise()
	for _, size := range []image.Point{photoSize, workingSize, photoSize.Mul(2)} {
		protect := image.NewGray(image.Rectangle{Max: size})
		white := image.Rect(size.X/4, size.Y/4, size.X/2, size.Y/2)
		for i := range protect.Pix {
			if image.Pt(i%size.X, i/size.X).In(white) {
				protect.Pix[i] = 255
			}
		}
		got, plain := finish(t, photo, dusk, Settings{Detail: 1, Protect: protect}), finish(t, photo, dusk, Defaults())
		for i := range photoSize.X * photoSize.Y {
			x, y := i%photoSize.X, i/photoSize.X
			under := image.Pt((2*x+1)*size.X/(2*photoSize.X), (2*y+1)*size.Y/(2*photoSize.Y))
			outside := !under.In(white.Inset(-2)) || size == photoSize && !under.In(white)
			if under.In(white) && got.NRGBAAt(x, y) != photo.NRGBAAt(x, y) || outside && got.NRGBAAt(x, y) != plain.NRGBAAt(x, y) {
				t.Fatalf("under a %v mask, pixel %d,%d is %v", size, x, y, got.NRGBAAt(x, y))
			}
		}
	}
}

func TestAViewShowsItsPartOfTheResult(t *testing.T) {
	photo, part := noise(), image.Rect(101, 50, 260, 141)
	pair, settings := pairOf(photo, dusk), Settings{Lock: 1, Detail: 1}
	blend, err := pair.Blend(&masks.Mask{Width: workingSize.X, Height: workingSize.Y, Values: slices.Repeat([]float32{1}, workingSize.X*workingSize.Y)}, settings)
	if err != nil {
		t.Fatal(err)
	}
	box := resize.Box{Left: 101.0 / 403, Top: 50.0 / 301, Right: 260.0 / 403, Bottom: 141.0 / 301}
	whole, got := blend.Draw(View{Box: resize.Whole, Photo: photo}), blend.Draw(NewView(photo, pair.working, box, part.Size()))
	for y := range part.Dy() {
		for i, level := range row(got, y) {
			if want := row(whole, part.Min.Y+y)[4*part.Min.X+i]; max(level, want)-min(level, want) > 1 {
				t.Fatalf("byte %d of row %d is %d, want %d", i, y, level, want)
			}
		}
	}
}

func TestMasksAsPeopleSaveThem(t *testing.T) {
	for name, c := range map[string][2]color.NRGBA{
		"white on black":       {grey(255), grey(0)},
		"ones on zeros":        {grey(1), grey(0)},
		"red on black":         {{255, 0, 0, 255}, grey(0)},
		"white on transparent": {grey(255), {255, 255, 255, 0}},
	} {
		got, err := ToProtect(drawn(image.Pt(2, 1), func(x, _ int) color.NRGBA { return c[x] }))
		if err != nil || !bytes.Equal(got.Pix, []uint8{255, 0}) {
			t.Errorf("%s gave %v, %v", name, got, err)
		}
	}
	if _, err := ToProtect(drawn(image.Pt(19, 1), func(x, _ int) color.NRGBA { return grey(x) })); err == nil {
		t.Error("class numbers passed for protection")
	}
	if edits, _ := ToEdits(image.NewNRGBA(image.Rect(0, 0, 1, 1))); edits.Pix[0] != masks.Unedited {
		t.Errorf("a transparent pixel edits by %d", edits.Pix[0])
	}
	sideways := Settings{Protect: image.NewGray(image.Rect(0, 0, 32, 43))}
	if err := sideways.Check(photoSize); !errors.Is(err, ErrLayer) {
		t.Errorf("a mask on its side gave %v", err)
	}
}
