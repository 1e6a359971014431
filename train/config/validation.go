package config

import (
	"fmt"
	"slices"
	"strings"
)

// ValidationKeys steer the scoring of held-out pictures during training.
type ValidationKeys struct {
	Steps int `yaml:"validation_steps" range:"[0, 1000000000]"`
	// Pictures is for each domain. As in FROST, 0 turns validation off; -1 leaves the number to frost.
	Pictures int    `yaml:"validation_num_images" range:"[-1, 1000000]"`
	Metric   string `yaml:"validation_metric"`
}

var (
	defaultValidation = ValidationKeys{Pictures: -1, Metric: "fd_dinov2"}
	validationMetrics = []string{"fd_dinov2", "kid_dinov2", "fid", "kid"}
)

// On reports whether the run validates.
func (v ValidationKeys) On() bool { return v.Steps > 0 && v.Pictures != 0 }

func (v *ValidationKeys) check() error {
	if v.Metric = strings.ToLower(v.Metric); !slices.Contains(validationMetrics, v.Metric) {
		return fmt.Errorf("validation_metric is %q; use one of %s", v.Metric, strings.Join(validationMetrics, ", "))
	}
	if v.Pictures == 1 {
		return fmt.Errorf("validation_num_images is %d; a score needs at least 2, and 0 turns validation off", v.Pictures)
	}
	return nil
}
