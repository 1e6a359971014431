package model_test

import (
	"image"
	"math"
	"path/filepath"
	"testing"

	"frost/engine"
	"frost/engine/cpu"
	"frost/engine/enginetest"
	"frost/model"
	"frost/photo"
)

func TestAutoStaysWithin40DecibelsOfFP32(t *testing.T) {
	wantBundledNearFP32(t, cpuIn(t, "auto"), "*.jpg", 40)
}

func cpuIn(t *testing.T, precision string) engine.Backend {
	backend, err := cpu.New(cpu.Options{Precision: precision})
	enginetest.Must(t, err)
	t.Cleanup(func() { enginetest.Must(t, backend.Close()) })
	return backend
}

// wantBundledNearFP32 translates the sample photos with every bundled model, and
// wants a PSNR of at least floor against the CPU's fp32.
func wantBundledNearFP32(t *testing.T, backend engine.Backend, samples string, floor float64) {
	models, err := model.Bundled()
	enginetest.Must(t, err)
	photos, _ := filepath.Glob("../frontend/samples/" + samples)
	if len(models) == 0 || len(photos) == 0 {
		t.Fatalf("found %d bundled models and %d photos", len(models), len(photos))
	}
	for _, m := range models {
		worst := worstPSNR(t, model.NewTranslator(m, backend), model.NewTranslator(m, cpuIn(t, "fp32")), m.Info.Directions, photos)
		t.Logf("%s in %s: at least %.1f dB", m.Info.Name, backend.Describe().Precision, worst)
		if math.IsNaN(worst) || worst < floor {
			t.Errorf("that is below %v dB", floor)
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

// psnr compares the colours of two pictures of one size, in decibels.
func psnr(a, b *image.NRGBA) float64 {
	var squares float64
	for i := range a.Pix {
		difference := float64(a.Pix[i]) - float64(b.Pix[i])
		squares += difference * difference
	}
	return 10 * math.Log10(255*255*float64(len(a.Pix)/4*3)/squares)
}
