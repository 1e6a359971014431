package bdd

import (
	"slices"
	"testing"
)

// The sizes and quotas are those that FROST published for its night test pictures.
func TestQuotasAreFROSTs(t *testing.T) {
	scenes := []string{"city street", "gas stations", "highway", "parking lot", "residential", "tunnel", "undefined"}
	published := map[string][2][7]int{
		"clear":         {{2133, 2, 883, 12, 219, 1, 24}, {76, 0, 32, 1, 8, 0, 1}},
		"foggy":         {{4, 0, 3}},
		"overcast":      {{11, 0, 3, 0, 4}},
		"partly cloudy": {{3, 0, 0, 1, 1}},
		"rainy":         {{196, 0, 70, 0, 12, 0, 8}, {7, 0, 3, 0, 1}},
		"snowy":         {{200, 0, 30, 2, 39, 0, 2}, {7, 0, 1, 0, 1}},
		"undefined":     {{35, 1, 18, 0, 4, 2, 6}, {1, 0, 1}},
	}
	sizes := map[stratum]int{}
	for weather, counts := range published {
		for i, scene := range scenes {
			sizes[stratum{weather, scene}] = counts[0][i]
		}
	}
	for s, quota := range apportion(sizes, 3929, 140) {
		if want := published[s.weather][1][slices.Index(scenes, s.scene)]; quota != want {
			t.Errorf("%v has the quota %d, want %d", s, quota, want)
		}
	}
}

func TestTheOrderIsFROSTs(t *testing.T) {
	p := &Part{Target: 2}
	p.choose([]frame{{Name: "b1c66a42-6f7d68ca.jpg"}, {Name: "c7140eaa-eb9d0128.jpg"}, {Name: "c192dc69-59bbb54c.jpg"}}, DefaultSeed)
	if want := []string{"c192dc69-59bbb54c.jpg", "c7140eaa-eb9d0128.jpg"}; !slices.Equal(p.names, want) {
		t.Errorf("got %q, want %q", p.names, want)
	}
}
