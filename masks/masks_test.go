package masks

import (
	"fmt"
	"image"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

const dumps = "testdata/dumps.npz"

// unusualParams are the settings that the dumps were made with.
var unusualParams = Params{
	PersistenceScale: 4, PersistenceGain: 1.5,
	FinePatch: 4, FineBalls: 9, CoarsePatch: 32, CoarseBalls: 3, Iterations: 4, Seed: 7,
	LowerPercentile: 25, UpperPercentile: 70,
	BallWeight: 0.3, BoundaryPenalty: 0.1, FineWeight: 0.8,
}

func mustAnalyze(t *testing.T, img *image.NRGBA, params Params) *Analysis {
	t.Helper()
	analysis, err := Analyze(img, params)
	if err != nil {
		t.Fatal(err)
	}
	return analysis
}

func filled(width, height int, level func() uint8) *image.NRGBA {
	img := image.NewNRGBA(image.Rect(0, 0, width, height))
	for i := range img.Pix {
		img.Pix[i] = level()
	}
	return img
}

func TestEveryStageMatchesNumPyAtAnotherSizeAndSettings(t *testing.T) {
	analysis := mustAnalyze(t, readImage(t, "testdata/before.png"), unusualParams)
	maps := analysis.Maps()
	for name, got := range map[string]*Mask{
		"luminance": maps.Luminance, "gradient": maps.Gradient, "pooled": maps.PooledGradient,
		"persistence": maps.Persistence, "membership": maps.Membership,
		"lower": maps.Lower, "upper": maps.Upper, "boundary": maps.Boundary,
		"binary": analysis.Mask(Binary), "fuzzy": analysis.Mask(Fuzzy), "fuzzy_rough": analysis.Mask(FuzzyRough),
	} {
		wantArray(t, dumps, name, got.Values, 1e-6)
	}
}

func TestAwkwardImagesGiveValidRepeatableMasks(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for name, level := range map[string]func() uint8{
		"black": func() uint8 { return 0 },
		"white": func() uint8 { return 255 },
		"noise": func() uint8 { return uint8(random.Uint32()) },
	} {
		for _, size := range []image.Point{{1, 1}, {7, 5}, {1, 40}, {257, 255}, {64, 1800}} {
			t.Run(fmt.Sprint(name, size), func(t *testing.T) {
				img := filled(size.X, size.Y, level)
				first, second := mustAnalyze(t, img, DefaultParams()), mustAnalyze(t, img, DefaultParams())
				for _, mode := range Modes() {
					mask := first.Mask(mode)
					if _, score, err := Drift(img, img, mask); err != nil || score != 0 {
						t.Errorf("%s: an image drifts %v from itself (%v)", mode, score, err)
					}
					if !slices.Equal(mask.Values, second.Mask(mode).Values) {
						t.Errorf("%s: two runs differ", mode)
					}
				}
			})
		}
	}
}

func TestFlatImageIsNotDecidedByRounding(t *testing.T) {
	analysis, err := AnalyzeFROST(filled(50, 30, func() uint8 { return 77 }), DefaultParams())
	if err != nil {
		t.Fatal(err)
	}
	for mode, want := range map[Mode]float64{None: 0, Binary: 1, Fuzzy: 0, FuzzyRough: 0} {
		if got := analysis.Mask(mode).Mean(); got != want {
			t.Errorf("the mean of %s is %v, want %v", mode, got, want)
		}
	}
}

func TestAlphaIsIgnored(t *testing.T) {
	img := readImage(t, "testdata/golden/shapes_200x150.png")
	for i := 3; i < len(img.Pix); i += 4 {
		img.Pix[i] = uint8(i)
	}
	analysis, err := AnalyzeFROST(img, DefaultParams())
	if err != nil {
		t.Fatal(err)
	}
	wantArray(t, "testdata/golden/shapes_200x150_steps.npz", "fine_a_p", analysis.Fine.Memberships, 1e-9)
}

func TestBadSettingsAreNamed(t *testing.T) {
	for name, spoil := range map[string]func(*Params){
		"persistence scale": func(p *Params) { p.PersistenceScale = 0 },
		"fine patch":        func(p *Params) { p.FinePatch = 12 },
		"coarse balls":      func(p *Params) { p.CoarseBalls = 0 },
		"lower percentile":  func(p *Params) { p.LowerPercentile = 95 },
		"fine weight":       func(p *Params) { p.FineWeight = math.NaN() },
	} {
		params := DefaultParams()
		spoil(&params)
		if _, err := Analyze(image.NewNRGBA(image.Rect(0, 0, 1, 1)), params); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("got the error %v, want one that names %q", err, name)
		}
	}
}

func TestModeNames(t *testing.T) {
	for text, want := range map[string]Mode{"none": None, "Binary": Binary, "fuzzy": Fuzzy, "fuzzy-rough": FuzzyRough} {
		var got Mode
		if err := got.UnmarshalText([]byte(text)); err != nil || got != want {
			t.Errorf("%q is %v (%v), want %v", text, got, err, want)
		}
	}
	if _, err := ParseMode("rough"); err == nil {
		t.Error("an unknown mode was accepted")
	}
}
