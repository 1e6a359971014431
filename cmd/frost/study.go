package main

import (
	"errors"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"frost/train"
	"frost/train/eval"
	"frost/train/study"
	"frost/train/study/report"
	"frost/train/study/results"
)

type studyFlags struct {
	study.Spec
	networks []string
	dryRun   bool
}

func newStudyCommand(global *globalFlags) *cobra.Command {
	f := &studyFlags{}
	cmd := &cobra.Command{
		Use:   "study CONFIG... -o DIR",
		Short: "Train and score several configs, and compare them in one report",
		Long: "Train and score each config for every seed and every combination of the sweeps, and write an HTML report\n" +
			"with CSV and JSON beside it. The same command skips what is finished and resumes what was stopped.",
		Example: "  frost study configs/frost/*.yaml -o studies/frost\n" +
			"  frost study my.yaml -o studies/masks --sweep granular_mode=none,binary,fuzzy,fuzzy_rough --seeds 1,2,3",
		RunE: func(cmd *cobra.Command, args []string) error { return f.run(cmd, global, args) },
	}
	flags := cmd.Flags()
	flags.StringVarP(&f.Dir, "output", "o", "study", "the `folder` for the runs and the report")
	flags.IntSliceVar(&f.Seeds, "seeds", nil, "train each method once per seed, as in `1,2,3` (default: each config's own)")
	flags.StringArrayVar(&f.Set, "set", nil, "override a setting in every config, as `key=value` (repeatable)")
	flags.StringArrayVar(&f.Sweeps, "sweep", nil, "try each value of a setting, as `key=a,b,c` (repeatable)")
	flags.StringVar(&f.Baseline, "baseline", "", "the `method` to compare the others with (default: the one without masks)")
	flags.IntVar(&f.Limit, "limit", 0, "translate only the first `N` test pictures of a domain")
	flags.StringSliceVar(&f.networks, "networks", nil, "score with some of inception, dino and dinov2 (default: all)")
	flags.BoolVar(&f.dryRun, "dry-run", false, "list the runs to do, with their time and disk, and stop")
	return cmd
}

func (f *studyFlags) run(cmd *cobra.Command, global *globalFlags, configs []string) error {
	if err := eval.CheckNetworks(f.networks); err != nil {
		return err
	}
	f.Configs = expandPatterns(configs)
	planned, err := study.Plan(f.Spec)
	if err != nil {
		return err
	}
	var (
		estimate study.Estimate
		all      *results.Study
	)
	err = global.withTasks(cmd, planned.Notes, func(training train.Options) (err error) {
		options := study.Options{Train: training}
		if options.Scorer, err = openScorer(cmd, training, f.networks); err != nil {
			return err
		}
		defer options.Scorer.Close()
		if f.dryRun {
			estimate, err = planned.Estimate(cmd.Context(), options)
		} else {
			all, err = planned.Run(cmd.Context(), options)
		}
		return err
	})
	if f.dryRun && err == nil {
		return global.report(cmd, estimate, strings.Join(append(estimate.Pending, estimate.String()), "\n"))
	}
	return errors.Join(err, f.print(cmd, global, all))
}

// print shows the results so far, if there are any.
func (f *studyFlags) print(cmd *cobra.Command, global *globalFlags, all *results.Study) error {
	if all == nil {
		return nil
	}
	page := filepath.Join(f.Dir, report.PageName)
	return global.report(cmd, struct {
		Report string `json:"report"`
		*results.Study
	}{page, all}, report.Text(all)+"the report is "+page)
}

// expandPatterns does what the shells of Windows do not.
func expandPatterns(patterns []string) (paths []string) {
	for _, pattern := range patterns {
		matches, _ := filepath.Glob(pattern)
		if len(matches) == 0 || !strings.Contains(pattern, "*") {
			matches = []string{pattern}
		}
		paths = append(paths, matches...)
	}
	return paths
}
