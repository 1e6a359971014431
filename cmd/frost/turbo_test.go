package main

import (
	"bytes"
	"testing"

	"frost/model/turbo/seeded"
)

func TestTranslatePassesPromptsAndSeedsToATurboModel(t *testing.T) {
	r := newTranslateRig(t, "a.png")
	turbo := "a.png -m " + seeded.Folder(t)
	for _, flags := range []string{" -o plain.png", " -o again.png", " -o snow.png --prompt snow", " -o seeded.png --seed 3"} {
		r.run(turbo + flags)
	}
	for name, same := range map[string]bool{"again.png": true, "snow.png": false, "seeded.png": false} {
		if bytes.Equal(r.bytesOf("plain.png"), r.bytesOf(name)) != same {
			t.Errorf("%s: want same as the plain result = %v", name, same)
		}
	}
}
