package masks

// Maps are the stages between an image and its masks, each of the image's size.
// The two gradients are in Sobel units; the others run from 0 to 1.
type Maps struct {
	Luminance, Gradient, PooledGradient, Persistence, Membership *Mask
	// The balls' approximations and their gap, blended over the scales like a mask.
	Lower, Upper, Boundary *Mask
}

// Maps draws the intermediate maps. It reads the analysed image again, so that
// must not have changed. The balls themselves are in Fine and Coarse.
func (a *Analysis) Maps() Maps {
	e := newEvidence(a.source, a.params)
	defer e.release()
	ofBalls := func(value func(Ball) float64) *Mask {
		return a.render(func(s *Scale, patch int) float64 { return value(s.ballOf(patch)) }).expand()
	}
	ofGradients := func(value func(gradient, pooled float64) float64) *Mask {
		return a.draw(func(x, y int) float64 {
			return value(e.gradient.row(y)[x], e.pooled.row(e.blockOfRow[y])[e.blockOfColumn[x]])
		})
	}
	return Maps{
		Luminance:      a.draw(func(x, y int) float64 { return e.luminance(y)[x] }),
		Gradient:       a.draw(func(x, y int) float64 { return e.gradient.row(y)[x] }),
		PooledGradient: ofGradients(func(_, pooled float64) float64 { return pooled }),
		Persistence:    ofGradients(func(gradient, pooled float64) float64 { return persistence(gradient, pooled, e.gain) }),
		Membership:     ofGradients(func(gradient, pooled float64) float64 { return membership(gradient, pooled, e.gain, e.edgeScale) }),
		Lower:          ofBalls(func(b Ball) float64 { return b.Lower }),
		Upper:          ofBalls(func(b Ball) float64 { return b.Upper }),
		Boundary:       ofBalls(Ball.Boundary),
	}
}

func (a *Analysis) draw(value func(x, y int) float64) *Mask {
	m := newMask(a.Width, a.Height)
	for y := range m.Height {
		out := m.row(y)
		for x := range out {
			out[x] = float32(value(x, y))
		}
	}
	return m
}
