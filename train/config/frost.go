package config

import (
	"fmt"
	"regexp"
)

// ignoredKeys appear in FROST's files and flags, but steer only its launcher or nothing at all.
var ignoredKeys = []string{
	"protocol", "dataset", "method", "tmux_session", "report_to", "tracker_project_name",
	"allow_tf32", "enable_xformers_memory_efficient_attention", "dataloader_num_workers",
	"lr_warmup_steps",
	"granular_coarse_weight", "granular_max_fine_balls", "granular_max_coarse_balls",
	"granular_binary_threshold", "granular_purity_threshold",
}

// outputPlaceholder is the output_dir that FROST's files leave to its launcher.
const outputPlaceholder = "OUTPUT_DIR_PLACEHOLDER"

var evalPrepName = regexp.MustCompile(`^(?:resize|resized_crop)_([1-9]\d{1,3})(?:x\d+)?$`)

// EvalSize returns val_img_prep as a working size: auto, native or a short side.
// It is "" for a name that has none.
func (c *Config) EvalSize() string {
	if m := evalPrepName.FindStringSubmatch(c.EvalPrep); m != nil {
		return m[1]
	}
	return map[string]string{"auto": "auto", "no_resize": "native"}[c.EvalPrep]
}

func (c *Config) checkEvalPrep() error {
	if c.EvalSize() == "" {
		return fmt.Errorf("val_img_prep is %q; use auto, no_resize or a size such as resize_256", c.EvalPrep)
	}
	return nil
}
