package masks

import (
	"cmp"
	"fmt"
	"math/bits"
)

// Params are the settings of an analysis. Start from DefaultParams.
type Params struct {
	// PersistenceScale is the side of the blocks that gradients are averaged
	// over. An edge persists if it survives that average.
	PersistenceScale int     `json:"persistence_scale" yaml:"persistence_scale"`
	PersistenceGain  float64 `json:"persistence_gain" yaml:"persistence_gain"`

	// Each scale cuts the image into square patches and groups them into balls.
	FinePatch   int    `json:"fine_patch" yaml:"fine_patch"`
	FineBalls   int    `json:"fine_balls" yaml:"fine_balls"`
	CoarsePatch int    `json:"coarse_patch" yaml:"coarse_patch"`
	CoarseBalls int    `json:"coarse_balls" yaml:"coarse_balls"`
	Iterations  int    `json:"iterations" yaml:"iterations"`
	Seed        uint64 `json:"seed" yaml:"seed"`

	// A ball's lower and upper approximations are percentiles of its memberships.
	LowerPercentile float64 `json:"lower_percentile" yaml:"lower_percentile"`
	UpperPercentile float64 `json:"upper_percentile" yaml:"upper_percentile"`

	// BallWeight is the ball's share, against the patch's, of a fuzzy value.
	BallWeight float64 `json:"ball_weight" yaml:"ball_weight"`
	// BoundaryPenalty is the share of the ball's boundary width taken off a fuzzy-rough value.
	BoundaryPenalty float64 `json:"boundary_penalty" yaml:"boundary_penalty"`
	// FineWeight is the fine scale's share, against the coarse one's, of a mask.
	FineWeight float64 `json:"fine_weight" yaml:"fine_weight"`
}

// DefaultParams returns FROST's settings.
func DefaultParams() Params {
	return Params{
		PersistenceScale: 8, PersistenceGain: 4,
		FinePatch: 8, FineBalls: 16, CoarsePatch: 16, CoarseBalls: 4, Iterations: 25, Seed: 42,
		LowerPercentile: 10, UpperPercentile: 90,
		BallWeight: 0.5, BoundaryPenalty: 0.25, FineWeight: 0.6,
	}
}

// Validate names the first setting that is out of range.
func (p Params) Validate() error {
	return cmp.Or(
		checkSide("persistence scale", p.PersistenceScale),
		checkRange("persistence gain", p.PersistenceGain, 0, 100),
		checkSide("fine patch", p.FinePatch),
		checkRange("fine balls", p.FineBalls, 1, 256),
		checkSide("coarse patch", p.CoarsePatch),
		checkRange("coarse balls", p.CoarseBalls, 1, 256),
		checkRange("iterations", p.Iterations, 1, 1000),
		checkRange("upper percentile", p.UpperPercentile, 0, 100),
		checkRange("lower percentile", p.LowerPercentile, 0, p.UpperPercentile),
		checkRange("ball weight", p.BallWeight, 0, 1),
		checkRange("boundary penalty", p.BoundaryPenalty, 0, 10),
		checkRange("fine weight", p.FineWeight, 0, 1),
	)
}

// padded rounds length up so that blocks and patches tile it.
func (p Params) padded(length int) int {
	multiple := max(16, p.PersistenceScale, p.FinePatch, p.CoarsePatch)
	return (length + multiple - 1) / multiple * multiple
}

func checkRange[T int | float64](name string, value, low, high T) error {
	if value >= low && value <= high { // false for NaN too
		return nil
	}
	return fmt.Errorf("mask setting %q is %v; it must be from %v to %v", name, value, low, high)
}

func checkSide(name string, side int) error {
	if side >= 2 && side <= 64 && bits.OnesCount(uint(side)) == 1 {
		return nil
	}
	return fmt.Errorf("mask setting %q is %d; it must be 2, 4, 8, 16, 32 or 64", name, side)
}
