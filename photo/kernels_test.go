package photo

import (
	"bytes"
	"testing"
)

func TestKernelsMatchTheirGoTwinsAndStayInBounds(t *testing.T) {
	const widest = 70
	pix := noise(widest, 3, false).Pix
	a, b, c := pix[:4*widest], pix[4*widest:8*widest], pix[8*widest:]
	for width := 1; width <= widest; width++ {
		compare := func(name string, length int, fast, plain func(out []uint8)) {
			got, want := make([]uint8, 5*widest), make([]uint8, 5*widest)
			fast(got[4:][:length])
			plain(want[4:][:length])
			if !bytes.Equal(got, want) {
				t.Errorf("%s differs at a width of %d", name, width)
			}
		}
		compare("interpolate", 2*(width-1),
			func(out []uint8) { interpolate(out, a[:width], b[:width]) },
			func(out []uint8) { interpolateGo(out, a[:width], b[:width]) })
		for _, colors := range []*colorRange{&fullRange, &videoRange} {
			compare("convertRow", 4*width,
				func(out []uint8) { convertRow(out, a[:width], b[:width], c[:width], colors) },
				func(out []uint8) { convertRowGo(out, a[:width], b[:width], c[:width], colors) })
		}
		for _, channels := range []int{3, 4} {
			compare("filterRow", channels*(width-1),
				func(out []uint8) { filterRow(out, a[:4*width], b[:4*width], channels) },
				func(out []uint8) { filterRowGo(out, a[:4*width], b[:4*width], channels) })
		}
	}
}
