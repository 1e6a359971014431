package maskwire

import (
	"bytes"
	"math"
	"slices"
	"strings"
	"testing"

	"frost/masks"
)

func pack(t *testing.T, values ...float32) []byte {
	t.Helper()
	packed, err := Pack(Raw(&masks.Mask{Values: values}))
	if err != nil {
		t.Fatal(err)
	}
	return packed
}

func TestRawIsLittleEndianFloat32(t *testing.T) {
	got := Raw(&masks.Mask{Values: []float32{1, 0.5}})
	if want := []byte{0, 0, 0x80, 0x3f, 0, 0, 0, 0x3f}; !bytes.Equal(got, want) {
		t.Errorf("got % x, want % x", got, want)
	}
}

func TestRoundTripIsExact(t *testing.T) {
	values := []float32{0, 1, 0.1, 1e-7, 0.4, 0.6}
	mask, err := Unpack(pack(t, values...), 3, 2)
	if err != nil || mask.Width != 3 || mask.Height != 2 || !slices.Equal(mask.Values, values) {
		t.Errorf("got %+v, %v", mask, err)
	}
}

func TestUnpackRefusesBadMasks(t *testing.T) {
	long := pack(t, make([]float32, 1<<20)...)
	for name, c := range map[string]struct {
		packed []byte
		want   string
	}{
		"not compressed": {[]byte("\xff\xff\xff"), "DEFLATE"},
		"too short":      {pack(t, 0), "2x1"},
		// A reader that went on to the damaged end would complain of that instead.
		"too long":     {long[:len(long)-8], "2x1"},
		"above one":    {pack(t, 0, 2), "0 to 1"},
		"not a number": {pack(t, 0, float32(math.NaN())), "0 to 1"},
	} {
		if _, err := Unpack(c.packed, 2, 1); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want an error about %q", name, err, c.want)
		}
	}
}
