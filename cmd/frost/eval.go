package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"frost/model"
	"frost/train"
	"frost/train/eval"
)

type evalFlags struct {
	folders                           eval.Folders
	dataset, direction, size, samples string
	output                            string
	limit                             int
	networks                          []string
}

// modelOnlyFlags mean nothing for plain folders.
var modelOnlyFlags = []string{"dataset", "direction", "size", "samples", "limit"}

func newEvalCommand(global *globalFlags) *cobra.Command {
	f := &evalFlags{}
	cmd := &cobra.Command{
		Use:   "eval RUN|CHECKPOINT|MODEL | --real DIR --generated DIR [--inputs DIR]",
		Short: "Score a model, or any tool's pictures, for realism and structure",
		Long: "Score a model on a data set's test pictures, or a folder of any tool's translations.\n" +
			"FID and KID come from Inception-v3, DINO-Struct from DINO, and a second set of scores from DINOv2.\n" +
			"The networks are fetched on first use. Lower is better for every score.",
		Example: "  frost eval runs/horse2zebra\n" +
			"  frost eval latest_net_G.pth --dataset data/horse2zebra --networks dinov2\n" +
			"  frost eval --real data/horse2zebra/testB --generated out --inputs data/horse2zebra/testA",
		RunE: func(cmd *cobra.Command, args []string) error { return f.run(cmd, global, args) },
	}
	flags := cmd.Flags()
	flags.StringVar(&f.folders.Real, "real", "", "a `folder` of real pictures of the target domain")
	flags.StringVar(&f.folders.Generated, "generated", "", "a `folder` of translations")
	flags.StringVar(&f.folders.Inputs, "inputs", "", "the `folder` of their inputs, for the structure scores")
	flags.StringVar(&f.dataset, "dataset", "", "a `folder` with test_A and test_B (default: the run's)")
	flags.StringVar(&f.direction, "direction", "", "score only a2b or b2a")
	flags.StringVar(&f.size, "size", "", "auto, native or a short side, as for translate (default: the run's val_img_prep, else auto)")
	flags.IntVar(&f.limit, "limit", 0, "translate only the first `N` test pictures of a domain")
	flags.StringVar(&f.samples, "samples", "", "write the translations below this `folder`")
	flags.StringSliceVar(&f.networks, "networks", nil, "some of inception, dino and dinov2 (default: all)")
	flags.StringVarP(&f.output, "output", "o", "", "write the scores to this JSON `file` (default for a run: its metrics.json)")
	return cmd
}

func (f *evalFlags) run(cmd *cobra.Command, global *globalFlags, args []string) error {
	if err := eval.CheckNetworks(f.networks); err != nil {
		return err
	}
	switch plain := f.folders != (eval.Folders{}); {
	case len(args) == 1 && !plain:
		return f.scoreModel(cmd, global, args[0])
	case len(args) == 0 && f.folders.Generated != "" && f.folders.Real+f.folders.Inputs != "":
		return f.scoreFolders(cmd, global)
	}
	return errors.New("eval takes either one run or model, or --generated with --real, --inputs or both; see frost eval --help")
}

func (f *evalFlags) withScorer(cmd *cobra.Command, global *globalFlags, score func(*eval.Scorer) error) error {
	return global.withTasks(cmd, nil, func(options train.Options) error {
		scorer, err := openScorer(cmd, options, f.networks)
		if err != nil {
			return err
		}
		defer scorer.Close()
		if err = score(scorer); errors.Is(err, context.Canceled) {
			return fmt.Errorf("stopped before the scores were complete (%w); the real pictures done so far are cached", context.Canceled)
		}
		return err
	})
}

func openScorer(cmd *cobra.Command, options train.Options, networks []string) (*eval.Scorer, error) {
	return eval.Open(cmd.Context(), eval.Options{Backend: options.Backend, Networks: networks, Progress: options.Progress})
}

func (f *evalFlags) scoreFolders(cmd *cobra.Command, global *globalFlags) error {
	for _, name := range modelOnlyFlags {
		if cmd.Flags().Changed(name) {
			return fmt.Errorf("--%s is for scoring a model; leave it out with --generated", name)
		}
	}
	if err := f.folders.Check(); err != nil {
		return err
	}
	var result struct {
		*eval.Scores
		eval.Provenance
	}
	err := f.withScorer(cmd, global, func(scorer *eval.Scorer) (err error) {
		result.Provenance = scorer.Provenance()
		result.Scores, err = scorer.Folders(cmd.Context(), f.folders)
		return err
	})
	if err != nil {
		return err
	}
	return f.publish(cmd, global, result, scoreTable([]string{""}, []*eval.Scores{result.Scores}))
}

func (f *evalFlags) scoreModel(cmd *cobra.Command, global *globalFlags, target string) error {
	saved, err := train.OpenSaved(cmd.Context(), target)
	if err != nil {
		return err
	}
	job, err := f.job(saved)
	if err != nil {
		return err
	}
	var metrics *eval.Metrics
	err = f.withScorer(cmd, global, func(scorer *eval.Scorer) (err error) {
		metrics, err = scorer.Model(cmd.Context(), job)
		return err
	})
	if err != nil {
		return err
	}
	saved.Label(metrics, job.Layout)
	// A glance at part of the test set must not replace the run's record.
	if saved.Run != "" && f.limit == 0 && f.direction == "" {
		f.output = cmp.Or(f.output, saved.MetricsPath())
	}
	return f.publish(cmd, global, metrics, scoreTable([]string{"a2b", "b2a"}, []*eval.Scores{metrics.A2B, metrics.B2A}))
}

func (f *evalFlags) job(saved *train.Saved) (job eval.Job, err error) {
	job = eval.Job{Model: saved.Model, Limit: f.limit, SampleDir: f.samples}
	if f.limit < 0 || f.limit == 1 {
		return job, fmt.Errorf("--limit is %d; a score needs at least 2 pictures", f.limit)
	}
	if f.direction != "" {
		direction, err := model.ParseDirection(f.direction)
		if err != nil {
			return job, err
		}
		job.Directions = []model.Direction{direction}
	}
	if job.Size, err = model.ParseSize(cmp.Or(f.size, saved.EvalSize())); err != nil {
		return job, err
	}
	if job.Layout, err = saved.Layout(f.dataset); err != nil {
		return job, err
	}
	return job, job.Check()
}

// publish prints first, so that a file that cannot be written does not lose the scores.
func (f *evalFlags) publish(cmd *cobra.Command, global *globalFlags, result any, table string) error {
	if err := global.report(cmd, result, table); err != nil || f.output == "" {
		return err
	}
	if err := eval.WriteJSON(f.output, result); err != nil {
		return err
	}
	newProgress(cmd, 0, "").say("wrote %s", f.output)
	return nil
}
