package masks

import (
	"image"
	"math"
	"strings"
	"testing"
)

func TestDriftMatchesPyTorch(t *testing.T) {
	before, after := readImage(t, "testdata/before.png"), readImage(t, "testdata/after.png")
	heat, score, err := Drift(before, after, mustAnalyze(t, before, unusualParams).Mask(Fuzzy))
	if err != nil {
		t.Fatal(err)
	}
	wantArray(t, dumps, "drift", heat.Values, 1e-5)
	terms := readArray(t, dumps, "drift")
	if want := total(terms) / float64(len(terms)); math.Abs(score-want) > 1e-6 {
		t.Errorf("the score is %v, want %v", score, want)
	}
}

func TestDriftRefusesMismatches(t *testing.T) {
	img, wider := image.NewNRGBA(image.Rect(0, 0, 2, 1)), image.NewNRGBA(image.Rect(0, 0, 3, 1))
	for message, c := range map[string]struct {
		output *image.NRGBA
		mask   *Mask
	}{
		"output is 3x1": {wider, newMask(2, 1)},
		"mask is 1x2":   {img, newMask(1, 2)},
		"1 values":      {img, &Mask{2, 1, []float32{0}}},
		"holds NaN":     {img, &Mask{2, 1, []float32{0, float32(math.NaN())}}},
	} {
		if _, _, err := Drift(img, c.output, c.mask); err == nil || !strings.Contains(err.Error(), message) {
			t.Errorf("got the error %v, want %q", err, message)
		}
	}
}
