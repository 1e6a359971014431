package config

import (
	"fmt"
	"iter"
)

// Smaller yields valid configs that need less and less memory, each with the
// overrides that make it. The batch shrinks first, then the crop.
func (c *Config) Smaller() iter.Seq2[[]string, *Config] {
	return func(yield func([]string, *Config) bool) {
		for batch, crop := c.BatchSize, c.CropSize; crop > 0; {
			const cropMultiple = 32
			if batch > 1 {
				batch /= 2
			} else {
				crop = crop * 3 / 4 / cropMultiple * cropMultiple
			}
			overrides := c.resized(batch, crop)
			flags, _ := parseOverrides(overrides) // each has its =
			if smaller, _, err := build(*c, "", nil, flags); err == nil && !yield(overrides, smaller) {
				return
			}
		}
	}
}

func (c *Config) resized(batch, crop int) (overrides []string) {
	if batch != c.BatchSize {
		overrides = append(overrides, fmt.Sprint("train_batch_size=", batch))
	}
	if crop == c.CropSize {
		return overrides
	}
	probe := *c
	probe.CropSize = crop
	if prep, _ := probe.Prep(); prep.Crop != crop {
		// This train_img_prep spells out its own sizes.
		overrides = append(overrides, "train_img_prep=resize_and_crop", fmt.Sprint("load_size=", c.LoadSize))
	}
	return append(overrides, fmt.Sprint("crop_size=", crop))
}
