package bdd

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

// FuzzReadCombined holds the streaming reader to what reading the whole file gives.
func FuzzReadCombined(f *testing.F) {
	const two = `[{"name": "a.jpg", "attributes": {"timeofday": "night", "weather": "clear"}, "labels": [{}]}, {"name": "b.jpg"}]`
	for _, seed := range []string{two, two[:len(two)-1], two + two, "[]", "{}", "null"} {
		f.Add([]byte(seed))
	}
	path := filepath.Join(f.TempDir(), "labels.json")
	f.Fuzz(func(t *testing.T, data []byte) {
		if err := os.WriteFile(path, data, 0o666); err != nil {
			t.Fatal(err)
		}
		var want []frame
		valid := json.Unmarshal(data, &want) == nil && want != nil
		if got, err := readCombined(t.Context(), path); valid != (err == nil) || valid && !slices.Equal(got, want) {
			t.Errorf("got %v and %v, want %v", got, err, want)
		}
	})
}
