// Package traintest holds what the tests of training's packages share.
package traintest

import (
	"fmt"
	"image"
	"image/color"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"frost/engine/enginetest"
	"frost/photo"
)

// Picture draws a test card: red is x, green is y, and blue is a checkerboard
// of id and 255, so that any crop of it tells where it came from.
func Picture(id, width, height int) *image.NRGBA {
	img := image.NewNRGBA(image.Rect(0, 0, width, height))
	for y := range height {
		for x := range width {
			blue := max(id, 255*((x/8+y/8)%2))
			img.SetNRGBA(x, y, color.NRGBA{R: uint8(x), G: uint8(y), B: uint8(blue), A: 255})
		}
	}
	return img
}

// Folder writes count test cards into a new folder, as 0.png and onward, with
// ids from first.
func Folder(t *testing.T, first, count, width, height int) string {
	t.Helper()
	dir := t.TempDir()
	for i := range count {
		enginetest.Must(t, photo.Write(filepath.Join(dir, fmt.Sprint(i, ".png")), Picture(first+i, width, height), photo.Encoding{}))
	}
	return dir
}

// Progress records messages.
type Progress struct {
	// OnStep, if set, is called with the count of training iterations so far.
	OnStep func(done int)

	mutex    sync.Mutex
	training bool
	done     int
	said     strings.Builder
}

// Begin notes whether training has begun.
func (p *Progress) Begin(label string, _ int) { p.training = label == "train" }

// Advance counts training iterations.
func (p *Progress) Advance(string) {
	if p.training && p.OnStep != nil {
		p.done++
		p.OnStep(p.done)
	}
}

// Say records a message.
func (p *Progress) Say(message string) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.said.WriteString(message + "\n")
}

// WantSaid fails unless each text was part of a message.
func (p *Progress) WantSaid(t *testing.T, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if !strings.Contains(p.said.String(), text) {
			t.Errorf("no message has %q in:\n%s", text, &p.said)
		}
	}
}

// WantError fails unless err mentions text.
func WantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Fatalf("got %v, want an error with %q", err, text)
	}
}
