package model

import (
	"image"
	"slices"
	"testing"

	"frost/engine"
	"frost/engine/cpu"
	"frost/engine/enginetest"
	"frost/model/fast"
	"frost/model/nn"
	"frost/photo"
	"frost/photo/resize"
)

func largestDifference(a, b *image.NRGBA) (largest uint8) {
	for i, level := range a.Pix {
		largest = max(largest, max(level, b.Pix[i])-min(level, b.Pix[i]))
	}
	return largest
}

func tinyFast() *Model {
	generator := fast.NewGenerator(fast.Shape{Width: 2, Blocks: 1})
	fast.Init(nn.ParamsOf("", generator), 1)
	return New(Info{}, Generators{A2B: generator})
}

func TestTilesOfAnySizeGiveTheWholePass(t *testing.T) {
	backend, err := cpu.New(cpu.Options{Threads: 1})
	enginetest.Must(t, err)
	defer func() { enginetest.Must(t, backend.Close()) }()
	models := map[string]*Model{"fast": tinyFast()}
	for name, size := range map[string]image.Point{"resnet": {301, 222}, "cut": {301, 222}, "unet": {701, 33}, "fast": {1501, 45}} {
		m := models[name]
		if m == nil {
			m, err = Open("cyclegan/testdata/" + name + ".pth")
			enginetest.Must(t, err)
		}
		translator, input := NewTranslator(m, backend), noise(size)
		whole, err := translator.Forward(t.Context(), input, A2B)
		enginetest.Must(t, err)
		halo, local := reachOf(m.generators[A2B])
		if !local || 3*halo > size.X {
			t.Fatalf("%s reaches %d pixels (local: %v), so this picture has no inner tile", name, halo, local)
		}
		// At this limit the statistics come from the picture at its own size.
		for _, side := range []int{40, 100} {
			translator.tiling = tiling{wholePixels: size.X * size.Y, side: side}
			tiled, err := translator.forwardTiled(t.Context(), input, Options{}, halo)
			enginetest.Must(t, err)
			if got := largestDifference(whole, tiled); got > 1 {
				t.Errorf("%s in tiles of %d is %d levels from its whole pass", name, side, got)
			}
		}
	}
}

// 16-bit products share their scales differently in each size of tile.
func TestTileSizesAgreeInTheDefaultPrecision(t *testing.T) {
	backend, err := cpu.New(cpu.Options{Precision: "auto"})
	enginetest.Must(t, err)
	defer func() { enginetest.Must(t, backend.Close()) }()
	m, err := Open("horse2zebra")
	enginetest.Must(t, err)
	horse, err := photo.Read("../frontend/samples/horse.jpg")
	enginetest.Must(t, err)
	translator, input := NewTranslator(m, backend), resize.RGB(horse, 2400, 160, resize.Bicubic)
	var results []*image.NRGBA
	for _, side := range []int{500, 1024} {
		translator.tiling = tiling{wholePixels: 200_000, side: side}
		tiled, err := translator.Forward(t.Context(), input, A2B)
		enginetest.Must(t, err)
		results = append(results, tiled)
	}
	if got := largestDifference(results[0], results[1]); got > 1 {
		t.Errorf("two sizes of tile are %d levels apart", got)
	}
}

func TestALargePictureNeverRunsWhole(t *testing.T) {
	backend, err := cpu.New(cpu.Options{Threads: 1})
	enginetest.Must(t, err)
	defer func() { enginetest.Must(t, backend.Close()) }()
	translator := NewTranslator(tinyModel(), backend)
	translator.tiling = tiling{wholePixels: 150 * 150, side: 64}
	var reports []float64
	_, err = translator.Forward(engine.WithProgress(t.Context(), func(done float64) { reports = append(reports, done) }), noise(image.Pt(400, 300)), A2B)
	enginetest.Must(t, err)
	for _, key := range translator.plans.Keys() {
		if key.grid.X*key.grid.Y > 160*160 {
			t.Errorf("a pass ran at %v", key.grid)
		}
	}
	if last := reports[len(reports)-1]; !slices.IsSorted(reports) || last < 0.9 || last > 1 {
		t.Errorf("progress ended at %v, or went back", last)
	}
}

// meanSubtractor makes every pixel depend on all.
type meanSubtractor struct{ copier }

func (meanSubtractor) Forward(x *engine.Value) *engine.Value {
	return x.Add(x.Sum(1, 3).Affine(-1e-6, 0).Broadcast(x.Shape, 1, 3))
}

func TestReach(t *testing.T) {
	for generator, want := range map[nn.Generator]bool{copier{}: true, meanSubtractor{}: false} {
		if pixels, local := reachOf(generator); pixels != 0 || local != want {
			t.Errorf("%T reaches %d pixels, local: %v", generator, pixels, local)
		}
	}
}
