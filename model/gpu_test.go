//go:build gpu

package model_test

import (
	"image"
	"math"
	"path/filepath"
	"testing"

	"frost/engine"
	"frost/engine/cpu"
	"frost/engine/enginetest"
	"frost/gpu"
	"frost/gpu/gputest"
	"frost/model"
	"frost/photo"
)

// psnr compares the colours of two pictures of one size, in decibels.
func psnr(a, b *image.NRGBA) float64 {
	var squares float64
	for i := range a.Pix {
		difference := float64(a.Pix[i]) - float64(b.Pix[i])
		squares += difference * difference
	}
	return 10 * math.Log10(255*255*float64(len(a.Pix)/4*3)/squares)
}

// This is what lets --precision auto mean bf16.
func TestBundledModelsMatchTheCPUOnGPU(t *testing.T) {
	models, err := model.Bundled()
	enginetest.Must(t, err)
	photos, _ := filepath.Glob("../frontend/samples/*.jpg")
	if len(models) == 0 || len(photos) == 0 {
		t.Fatalf("found %d bundled models and %d photos", len(models), len(photos))
	}
	exact, err := cpu.New(cpu.Options{Precision: "fp32"})
	enginetest.Must(t, err)
	defer func() { enginetest.Must(t, exact.Close()) }()
	floors := map[engine.Backend]float64{gputest.Open(t, gpu.Options{}): 70, gputest.Open(t, gpu.Options{BF16: true}): 40}
	for _, m := range models {
		for backend, floor := range floors {
			worst := worstPSNR(t, model.NewTranslator(m, backend), model.NewTranslator(m, exact), m.Info.Directions, photos)
			t.Logf("%s in %s: at least %.1f dB", m.Info.Name, backend.Describe().Precision, worst)
			if !(worst >= floor) {
				t.Errorf("that is below %v dB", floor)
			}
		}
	}
}

func worstPSNR(t *testing.T, got, want *model.Translator, directions []model.Direction, photos []string) float64 {
	defer got.Close()
	defer want.Close()
	worst := math.Inf(1)
	for _, path := range photos {
		picture, err := photo.Read(path)
		enginetest.Must(t, err)
		var results [2]*image.NRGBA
		for _, direction := range directions {
			for i, translator := range []*model.Translator{got, want} {
				results[i], err = translator.Forward(t.Context(), translator.Working(picture, model.Options{}), direction)
				enginetest.Must(t, err)
			}
			worst = min(worst, psnr(results[0], results[1]))
		}
	}
	return worst
}
