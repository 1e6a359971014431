package study

import (
	"fmt"
	"slices"
	"strings"
)

func splitSetting(setting string) (key, value string) {
	key, value, _ = strings.Cut(setting, "=")
	return strings.ToLower(strings.TrimSpace(key)), strings.TrimSpace(value)
}

// combinations expands the sweeps, with the last changing fastest.
func (spec Spec) combinations() ([][]string, error) {
	if err := spec.checkKeys(); err != nil {
		return nil, err
	}
	all := [][]string{nil}
	for _, sweep := range spec.Sweeps {
		key, list := splitSetting(sweep)
		values := strings.Split(list, ",")
		if slices.ContainsFunc(values, func(value string) bool { return strings.TrimSpace(value) == "" }) {
			return nil, fmt.Errorf("--sweep %s: write it as key=a,b,c", sweep)
		}
		if err := spec.checkCount(len(all) * len(values)); err != nil {
			return nil, err
		}
		var longer [][]string
		for _, earlier := range all {
			for _, value := range values {
				longer = append(longer, append(slices.Clone(earlier), key+"="+strings.TrimSpace(value)))
			}
		}
		all = longer
	}
	return all, spec.checkCount(len(all))
}

func (spec Spec) checkCount(combinations int) error {
	if runs := combinations * len(spec.Configs) * max(len(spec.Seeds), 1); runs > maxRuns {
		return fmt.Errorf("that is at least %d runs, and a study holds up to %d; use fewer sweeps or seeds", runs, maxRuns)
	}
	return nil
}

// checkKeys refuses settings that the study would override without a word.
func (spec Spec) checkKeys() error {
	given := map[string]bool{}
	for i, setting := range slices.Concat(spec.Set, spec.Sweeps) {
		key, _ := splitSetting(setting)
		switch isSweep := i >= len(spec.Set); {
		case key == "output_dir":
			return fmt.Errorf("%s: a study keeps its runs below -o; leave output_dir out", setting)
		case key == "seed" && (isSweep || len(spec.Seeds) > 0):
			return fmt.Errorf("%s: give the seeds with --seeds alone", setting)
		case isSweep && given[key]:
			return fmt.Errorf("--sweep %s: %s is already set or swept; keep one of them", setting, key)
		}
		given[key] = true
	}
	return nil
}
