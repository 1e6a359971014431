package config

import "frost/masks"

// Granular holds masks.Params under FROST's keys. Params.Validate knows their exact bounds.
type Granular struct {
	PersistenceScale int     `yaml:"granular_persistence_scale" range:"[2, 64]"`
	PersistenceGain  float64 `yaml:"granular_persistence_gain" range:"[0, 100]"`
	FinePatch        int     `yaml:"granular_fine_patch_size" range:"[2, 64]"`
	FineBalls        int     `yaml:"granular_fine_balls" range:"[1, 256]"`
	CoarsePatch      int     `yaml:"granular_coarse_patch_size" range:"[2, 64]"`
	CoarseBalls      int     `yaml:"granular_coarse_balls" range:"[1, 256]"`
	Iterations       int     `yaml:"granular_iterations" range:"[1, 1000]"`
	Seed             uint64  `yaml:"granular_seed" range:"[0, 4294967295]"`
	LowerPercentile  float64 `yaml:"granular_lower_percentile" range:"[0, 100]"`
	UpperPercentile  float64 `yaml:"granular_upper_percentile" range:"[0, 100]"`
	BallWeight       float64 `yaml:"granular_ball_weight" range:"[0, 1]"`
	BoundaryPenalty  float64 `yaml:"granular_boundary_penalty" range:"[0, 10]"`
	FineWeight       float64 `yaml:"granular_fine_weight" range:"[0, 1]"`
}

// MaskParams are the settings of the masks that a run computes.
func (c *Config) MaskParams() masks.Params { return masks.Params(c.Granular) }

// UsesMasks reports whether the structure loss is part of the run.
func (c *Config) UsesMasks() bool { return c.MaskMode != masks.None && c.LambdaMask > 0 }
