package maskwire

import (
	"bytes"
	"compress/flate"
	"io"
	"testing"

	"frost/masks"
)

func FuzzUnpack(f *testing.F) {
	packed, _ := Pack(Raw(&masks.Mask{Values: []float32{0, 1, 0.5, 0.5, 0.5, 0.1}}))
	f.Add(packed, uint8(3), uint8(2))
	f.Add(packed, uint8(0), uint8(2))
	f.Fuzz(func(t *testing.T, packed []byte, width, height uint8) {
		mask, err := Unpack(packed, int(width), int(height))
		if err != nil {
			return
		}
		raw, _ := io.ReadAll(flate.NewReader(bytes.NewReader(packed)))
		if mean := mask.Mean(); !bytes.Equal(Raw(mask), raw) || len(mask.Values) != int(width)*int(height) || !(mean >= 0 && mean <= 1) {
			t.Errorf("%dx%d of % x gave %+v", width, height, raw, mask)
		}
	})
}
