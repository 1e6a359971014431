package resize

import (
	"bytes"
	"math/rand/v2"
	"testing"
)

func TestKernelsMatchTheirGoTwinsAndStayInBounds(t *testing.T) {
	const stride, rows = 4 * 45, 45
	source := make([]uint8, stride*rows)
	_, _ = rand.NewChaCha8([32]byte{}).Read(source) // never fails
	for width := 1; width <= 41; width++ {
		for _, w := range Lanczos.windows(rows, width) {
			got, want := make([]uint8, stride), make([]uint8, stride)
			weigh(got[4:][:4*width], source, stride, w.weights[:min(len(w.weights), rows-1)])
			weighGo(want[4:][:4*width], source, stride, w.weights[:min(len(w.weights), rows-1)])
			if !bytes.Equal(got, want) {
				t.Fatalf("weighing %d pixels with %v differs", width, w.weights)
			}
		}
		for height := 1; height <= 13; height++ {
			got, want := make([]uint8, len(source)), make([]uint8, len(source))
			transpose(got[4:], stride-8, source, stride, width, height)
			transposeGo(want[4:], stride-8, source, stride, width, height)
			if !bytes.Equal(got, want) {
				t.Fatalf("transposing %dx%d differs", width, height)
			}
		}
	}
}
