package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"frost/train"
	"frost/train/config"
	"frost/train/runfolder"
)

type trainFlags struct {
	overrides         []string
	time, from        string
	resume, overwrite bool
}

func newTrainCommand(global *globalFlags) *cobra.Command {
	flags := &trainFlags{}
	cmd := &cobra.Command{
		Use:   "train CONFIG | FOLDER_A FOLDER_B",
		Short: "Train a model from a config file, or on two folders of pictures",
		Long: "Train a model from a config file, or on two folders of pictures with a small default recipe.\n" +
			"Ctrl-C finishes the iteration and saves; --resume goes on exactly from there.",
		Example: "  frost train photos/apples photos/oranges --time 20m\n" +
			"  frost train photos/limes photos/lemons --from apple2orange --time 5m\n" +
			"  frost train configs/horse2zebra_cyclegan.yaml --set granular_mode=fuzzy_rough",
		RunE: func(cmd *cobra.Command, args []string) error { return flags.run(cmd, global, args) },
	}
	cmd.Flags().StringArrayVar(&flags.overrides, "set", nil, "override a setting, as `key=value` (repeatable)")
	cmd.Flags().StringVar(&flags.time, "time", "", "train for this `long`, such as 90s, 20m or 1h30m")
	cmd.Flags().StringVar(&flags.from, "from", "", "start from this `MODEL`'s weights")
	cmd.Flags().BoolVar(&flags.resume, "resume", false, "continue the run in output_dir from its newest checkpoint")
	cmd.Flags().BoolVar(&flags.overwrite, "overwrite", false, "replace the run in output_dir")
	return cmd
}

func (f *trainFlags) run(cmd *cobra.Command, global *globalFlags, args []string) error {
	mode, err := f.mode()
	if err != nil {
		return err
	}
	settings, notes, err := f.config(args)
	if err != nil {
		return err
	}
	var result train.Result
	err = global.withTasks(cmd, notes, func(options train.Options) (err error) {
		options.Mode = mode
		result, err = train.Run(cmd.Context(), settings, options)
		return err
	})
	if err != nil {
		return err
	}
	text := fmt.Sprintf("trained %d steps; the model is %s", result.Steps, result.Model)
	if result.Best != "" {
		text += fmt.Sprintf(", and that of step %d, which validated best, is %s", result.BestStep, result.Best)
	}
	return global.report(cmd, result, text)
}

func (f *trainFlags) mode() (runfolder.Mode, error) {
	switch {
	case f.resume && f.overwrite:
		return runfolder.Fresh, errors.New("--resume keeps the run and --overwrite replaces it; pass only one")
	case f.resume:
		return runfolder.Resume, nil
	case f.overwrite:
		return runfolder.Overwrite, nil
	}
	return runfolder.Fresh, nil
}

func (f *trainFlags) config(args []string) (*config.Config, []string, error) {
	overrides := slices.Clone(f.overrides)
	if f.time != "" {
		overrides = append(overrides, "max_train_time="+f.time)
	}
	if f.from != "" {
		overrides = append(overrides, "from_model="+f.from)
	}
	switch len(args) {
	case 1:
		return config.Load(args[0], overrides)
	case 2:
		return config.ForFolders(args[0], args[1], overrides)
	}
	return nil, nil, fmt.Errorf("train takes a config file or two folders of pictures, not %d arguments; see frost train --help", len(args))
}
