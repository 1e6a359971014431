package masks

import "slices"

// Scale is the padded image cut into Columns x Rows square patches, in row-major
// order, and those patches grouped into balls.
type Scale struct {
	PatchSize, Columns, Rows int
	Memberships              []float64 // of each patch: the mean over its pixels
	Labels                   []int     // of each patch: its index in Balls
	Balls                    []Ball
	MedianMean               float64 // of the balls' means: the binary mask's threshold

	params Params
}

// Ball summarises the memberships of a group of similar patches. An empty ball is all zeros.
type Ball struct {
	Size               int
	Lower, Upper, Mean float64
}

// Boundary is the gap between the approximations: how much the members disagree.
func (b Ball) Boundary() float64 { return b.Upper - b.Lower }

func newScale(grid *patchGrid, balls int, params Params) *Scale {
	s := &Scale{PatchSize: grid.side, Columns: grid.columns, Rows: grid.rows, params: params}
	s.Memberships = slices.Clone(grid.feature(structure))
	grid.standardize()
	s.Labels = cluster(grid, balls, params.Iterations, params.Seed)
	s.summarize(balls)
	return s
}

func (s *Scale) summarize(balls int) {
	members, sizes, room := make([][]float64, balls), make([]int, balls), make([]float64, len(s.Labels))
	for _, ball := range s.Labels {
		sizes[ball]++
	}
	for ball, size := range sizes {
		members[ball], room = room[:0], room[size:]
	}
	for patch, ball := range s.Labels {
		members[ball] = append(members[ball], s.Memberships[patch])
	}
	s.Balls = make([]Ball, balls)
	means := make([]float64, balls)
	for ball, memberships := range members {
		if len(memberships) == 0 {
			continue
		}
		slices.Sort(memberships)
		means[ball] = total(memberships) / float64(len(memberships))
		s.Balls[ball] = Ball{
			Size: len(memberships), Mean: means[ball],
			Lower: percentile(memberships, s.params.LowerPercentile),
			Upper: percentile(memberships, s.params.UpperPercentile),
		}
	}
	slices.Sort(means)
	s.MedianMean = percentile(means, 50)
}

// percentile interpolates linearly between ranks, as NumPy does.
func percentile(sorted []float64, percent float64) float64 {
	rank := float64(percent / 100 * float64(len(sorted)-1))
	below := int(rank)
	return lerp(sorted[below], sorted[min(below+1, len(sorted)-1)], rank-float64(below))
}

// Value is the mask value of one patch at this scale alone.
func (s *Scale) Value(mode Mode, patch int) float64 {
	membership, ball := s.Memberships[patch], s.ballOf(patch)
	switch {
	case mode == Binary && ball.Mean >= s.MedianMean:
		return 1
	case mode == Fuzzy:
		return clip(lerp(membership, ball.Mean, s.params.BallWeight))
	case mode == FuzzyRough:
		return clip(membership*ball.Lower/(ball.Upper+epsilon) - float64(s.params.BoundaryPenalty*ball.Boundary()))
	default:
		return 0
	}
}

func (s *Scale) ballOf(patch int) Ball { return s.Balls[s.Labels[patch]] }
