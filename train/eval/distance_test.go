package eval

import (
	"encoding/json"
	"math"
	"os"
	"testing"

	"frost/engine/enginetest"
	"frost/internal/pcg64"
)

// reference/dump_scores.py writes testdata.

type expectations struct {
	Folders Scores
	Sets    []struct {
		N, M, Width, Subset int
		Frechet, KID        float64
	}
}

func expected(t *testing.T) (e expectations) {
	t.Helper()
	data, err := os.ReadFile("testdata/expected.json")
	enginetest.Must(t, err)
	enginetest.Must(t, json.Unmarshal(data, &e))
	return e
}

func wantNear(t *testing.T, name string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got/want-1) <= tolerance) {
		t.Errorf("%s is %v, want %v", name, got, want)
	}
}

func uniformRows(random *pcg64.Generator, rows, width int, scale float64) [][]float32 {
	features := make([][]float32, rows)
	for i := range features {
		for range width {
			features[i] = append(features[i], float32(scale*random.Uniform()))
		}
	}
	return features
}

func TestDistancesMatchCleanFID(t *testing.T) {
	for _, c := range expected(t).Sets {
		random := pcg64.New(uint64(c.N))
		x := uniformRows(random, c.N, c.Width, 1)
		y := uniformRows(random, c.M, c.Width, 1.5)
		distance, err := frechet(x, y)
		enginetest.Must(t, err)
		wantNear(t, "the Fréchet distance", distance, c.Frechet, 1e-6)
		wantNear(t, "KID", kid(x, y, c.Subset), c.KID, 1e-9)
	}
}

func TestASetIsAtNoDistanceFromItself(t *testing.T) {
	withConstant := uniformRows(pcg64.New(1), 50, 6, 1)
	for _, row := range withConstant {
		row[2] = 7
	}
	for name, x := range map[string][][]float32{
		"wide": uniformRows(pcg64.New(1), 5, 300, 100), "tall": uniformRows(pcg64.New(1), 300, 20, 1),
		"a constant feature": withConstant, "all alike": {{1, 2}, {1, 2}, {1, 2}},
	} {
		if distance, err := frechet(x, x); distance != 0 || err != nil {
			t.Errorf("%s: got %v, %v", name, distance, err)
		}
	}
}
