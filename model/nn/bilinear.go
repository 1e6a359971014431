package nn

import "frost/engine"

// DoubleBilinear doubles an image bilinearly, with half-pixel centres and clamped edges.
func DoubleBilinear(x *engine.Value) *engine.Value {
	return x.Resample(func(extent int) engine.Taps {
		taps := make(engine.Taps, 2*extent)
		for i := range taps {
			neighbour := min(max(i/2+2*(i%2)-1, 0), extent-1)
			taps[i] = []engine.Tap{{Source: i / 2, Weight: 0.75}, {Source: neighbour, Weight: 0.25}}
		}
		return taps
	})
}
