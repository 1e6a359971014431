package pcg64

import "testing"

// The values are NumPy's: integers(n), random(), integers(n) of default_rng(seed).
func TestDrawsMatchNumPy(t *testing.T) {
	for _, c := range []struct {
		seed           uint64
		n, first, last int
		uniform        float64
	}{
		{0, 1296, 1102, 825, 0.2697867137638703},
		{7, 1296, 1224, 810, 0.8972138009695755},
		{42, 1296, 115, 1003, 0.4388784397520523},
		{1099511627782, 1500000000, 148455263, 7494150, 0.43986785025684627}, // a wide seed, and a rejected draw
	} {
		g := New(c.seed)
		if first, uniform, last := g.Integer(c.n), g.Uniform(), g.Integer(c.n); first != c.first || uniform != c.uniform || last != c.last {
			t.Errorf("seed %d drew %d, %v, %d; want %d, %v, %d", c.seed, first, uniform, last, c.first, c.uniform, c.last)
		}
	}
}
