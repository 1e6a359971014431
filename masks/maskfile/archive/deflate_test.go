package archive

import (
	"bytes"
	"compress/flate"
	"io"
	"math/rand/v2"
	"testing"
)

func TestDeflaterIsReadByTheStandardLibrary(t *testing.T) {
	random, stream := rand.NewChaCha8([32]byte{}), newDeflater(nil)
	var want []byte
	add := func(length, copies int) {
		unit := make([]byte, length)
		_, _ = random.Read(unit)
		stream.literals(unit)
		stream.repeat(unit, copies)
		want = append(want, bytes.Repeat(unit, 1+copies)...)
	}
	for n := range 2*longestMatch + shortestMatch {
		add(1, n) // every length, and every way to split one
		add(n+1, 2)
	}
	for length := 1 << 10; length <= farthestMatch; length *= 2 {
		add(length, 1)
		add(length+1, 1)
	}
	if got, err := io.ReadAll(flate.NewReader(bytes.NewReader(stream.finish()))); err != nil || !bytes.Equal(got, want) {
		t.Errorf("the stream inflates to %d bytes that differ from the %d written", len(got), len(want))
	}
}
