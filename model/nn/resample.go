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

// BlurDown halves an image through the filter (1, 2, 1), mirrored at the edges.
func BlurDown(x *engine.Value) *engine.Value {
	return x.Resample(func(extent int) engine.Taps {
		taps := make(engine.Taps, (extent+1)/2)
		for i := range taps {
			for offset, weight := range []float32{0.25, 0.5, 0.25} {
				taps[i] = append(taps[i], engine.Tap{Source: engine.Reflect(2*i+offset-1, extent), Weight: weight})
			}
		}
		return taps
	})
}
