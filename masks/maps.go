package masks

// Maps are the stages between an image and its masks, each of the image's size.
// The two gradients are in Sobel units; the others run from 0 to 1.
type Maps struct {
	Luminance, Gradient, PooledGradient, Persistence, Membership *Mask
	// The balls' approximations and their gap, blended over the scales like a mask.
	Lower, Upper, Boundary *Mask
}

// Maps draws the intermediate maps. The balls themselves are in Fine and Coarse.
func (a *Analysis) Maps() Maps {
	e := a.evidence
	return Maps{
		Luminance:      a.crop(e.luminance),
		Gradient:       a.crop(e.gradient),
		PooledGradient: a.fromGradients(func(_, pooled float64) float64 { return pooled }),
		Persistence:    a.fromGradients(e.persistence),
		Membership:     a.fromGradients(e.membership),
		Lower:          a.render(func(s *Scale, patch int) float64 { return s.ballOf(patch).Lower }),
		Upper:          a.render(func(s *Scale, patch int) float64 { return s.ballOf(patch).Upper }),
		Boundary:       a.render(func(s *Scale, patch int) float64 { return s.ballOf(patch).Boundary() }),
	}
}

func (a *Analysis) crop(padded plane) *Mask {
	m := newMask(a.Width, a.Height)
	for y := range m.Height {
		out := m.row(y)
		for x, v := range padded.row(y)[:m.Width] {
			out[x] = float32(v)
		}
	}
	return m
}

func (a *Analysis) fromGradients(value func(gradient, pooled float64) float64) *Mask {
	m, e := newMask(a.Width, a.Height), a.evidence
	for y := range m.Height {
		out, gradients, pooled := m.row(y), e.gradient.row(y), e.pooled.row(e.blockOfRow[y])
		for x := range out {
			out[x] = float32(value(gradients[x], pooled[e.blockOfColumn[x]]))
		}
	}
	return m
}
