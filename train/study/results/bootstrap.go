package results

import (
	"slices"

	"gonum.org/v1/gonum/stat"

	"frost/internal/pcg64"
)

const (
	resamples     = 10_000
	bootstrapSeed = 42
)

// Interval is a mean difference with its 95% paired bootstrap interval, under FROST's keys.
type Interval struct {
	Pairs        int     `json:"n_pairs"`
	Mean         float64 `json:"mean_delta"`
	Low          float64 `json:"ci95_low"`
	High         float64 `json:"ci95_high"`
	ExcludesZero bool    `json:"ci_excludes_zero"`
	Resamples    int     `json:"n_resamples"`
	Seed         int     `json:"seed"`
}

// Bootstrap resamples at least two differences. It draws as a new
// default_rng(42) does, so no interval depends on the others in a study.
func Bootstrap(differences []float64) *Interval {
	random, n := pcg64.New(bootstrapSeed), len(differences)
	means := make([]float64, resamples)
	for i := range means {
		for range n {
			means[i] += differences[random.Integer(n)]
		}
		means[i] /= float64(n)
	}
	slices.Sort(means)
	at := func(rank int) float64 { return means[rank] }
	low, high := quantile(0.025, resamples, at), quantile(0.975, resamples, at)
	return &Interval{n, stat.Mean(differences, nil), low, high, low > 0 || high < 0, resamples, bootstrapSeed}
}

// quantile interpolates at rank q·(n−1) of n sorted values, as NumPy does.
func quantile(q float64, n int, at func(rank int) float64) float64 {
	position := q * float64(n-1)
	below := int(position)
	return at(below) + (position-float64(below))*(at(min(below+1, n-1))-at(below))
}
