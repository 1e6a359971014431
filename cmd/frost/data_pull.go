package main

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"frost/train/dataset"
	"frost/train/dataset/bdd"
	"frost/train/dataset/standard"
)

// dataDir is where the configs look for their data sets.
const dataDir = "data"

type dataPullFlags struct{ output, from string }

func newDataPullCommand(global *globalFlags) *cobra.Command {
	f := &dataPullFlags{}
	cmd := &cobra.Command{
		Use:     "pull [NAME]",
		Short:   "Download one of CycleGAN's data sets, or list them",
		Example: "  frost data pull horse2zebra\n  frost data pull maps --from ~/Downloads/maps.zip -o /data/maps",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return listDataSets(cmd, global)
			}
			return f.run(cmd, global, args[0])
		},
	}
	cmd.Flags().StringVarP(&f.output, "output", "o", "", "the data set's `folder` (default: data/NAME)")
	cmd.Flags().StringVar(&f.from, "from", "", "take the zip from this file or URL instead")
	return cmd
}

func listDataSets(cmd *cobra.Command, global *globalFlags) error {
	rows := []string{"NAME\tA\tB\tPICTURES FROM"}
	for _, set := range standard.Sets {
		rows = append(rows, fmt.Sprintf("%s\t%s\t%s\t%s", set.Name, set.Prompts[0], set.Prompts[1], set.Terms))
	}
	return global.report(cmd, standard.Sets, aligned(rows))
}

func (f *dataPullFlags) run(cmd *cobra.Command, global *globalFlags, name string) error {
	set, err := standard.Find(name)
	if err != nil {
		return err
	}
	dir := cmp.Or(f.output, filepath.Join(dataDir, set.Name))
	text := fmt.Sprintf("%s is in %s (%s)", set.Name, dir, set.Terms)
	if _, err := dataset.Find(dir); err == nil && filepath.Base(dir) == set.Name {
		text = dir + " already holds a data set, so nothing was fetched"
	} else if err := set.Pull(downloading(cmd), dir, f.from); err != nil {
		return err
	}
	return global.report(cmd, map[string]string{"name": set.Name, "folder": dir, "terms": set.Terms}, text)
}

type bddFlags struct {
	bdd.Options
	output string
	counts []int
}

func newDataBDDCommand(global *globalFlags) *cobra.Command {
	f := &bddFlags{}
	cmd := &cobra.Command{
		Use:   "bdd IMAGES [LABELS]",
		Short: "Build FROST's day and night data set from your copy of BDD100K",
		Long: "Build FROST's day and night data set from your copy of BDD100K.\n" +
			"IMAGES holds the 100k images' train and val folders. LABELS, if they lie elsewhere, holds a JSON file per image or per split.",
		Example: "  frost data bdd ~/bdd100k\n  frost data bdd bdd100k/images/100k bdd100k/labels --counts 200,200,50,50 -o data/small",
		Args:    cobra.RangeArgs(1, 2),
		RunE:    func(cmd *cobra.Command, args []string) error { return f.run(cmd, global, args) },
	}
	flags := cmd.Flags()
	flags.StringVarP(&f.output, "output", "o", filepath.Join(dataDir, "bdd100k_day_night"), "the data set's `folder`, new or empty")
	flags.IntVar(&f.Seed, "seed", bdd.DefaultSeed, "another seed takes other pictures")
	flags.IntSliceVar(&f.counts, "counts", bdd.DefaultTargets[:], "the `sizes` of train_A, train_B, test_A and test_B")
	flags.BoolVar(&f.Copy, "copy", false, "copy the pictures, in place of linking to them")
	return cmd
}

func (f *bddFlags) run(cmd *cobra.Command, global *globalFlags, args []string) error {
	if len(f.counts) != len(f.Targets) || slices.Min(f.counts) < 1 {
		return fmt.Errorf("--counts is %v; give four numbers from 1 up, such as 1067,1334,120,140", f.counts)
	}
	f.Images, f.Labels, f.Targets = args[0], args[len(args)-1], [4]int(f.counts)
	progress := newTaskBars(cmd)
	parts, err := bdd.Build(cmd.Context(), f.output, f.Options, progress)
	if progress.bar.finish(); err != nil {
		return err
	}
	rows := []string{"FOLDER\tPICTURES\tOUT OF\tFROST'S LIST"}
	for _, p := range parts {
		rows = append(rows, fmt.Sprintf("%s\t%d\t%d\t%s", filepath.Join(f.output, p.Folder), p.Target, p.Pool, yesOrNo(p.SameAsFROST)))
	}
	return global.report(cmd, map[string]any{"folder": f.output, "parts": parts}, aligned(rows))
}
