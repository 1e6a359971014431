package main

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/sync/errgroup"

	"frost/internal/atomicfile"
	"frost/masks"
	"frost/masks/maskfile"
	"frost/photo"
)

// fewestBatchedImages spares a short run the wait for other programs' unsynced files.
const fewestBatchedImages = 32

// masksCommand is one run of frost masks.
type masksCommand struct {
	global *globalFlags
	output string
	params masks.Params
}

// maskTask is one image and what became of it.
type maskTask struct {
	source, image string // a folder, and the image's path in it
	split         string
	folder        *maskfile.Folder
	record        maskfile.Record
	unreadable    error
}

type masksReport struct {
	Output  string                 `json:"output"`
	Images  int                    `json:"images"`
	Means   map[masks.Mode]float64 `json:"means"`
	Skipped []skippedMask          `json:"skipped"`
}

type skippedMask struct {
	Input string `json:"input"`
	Error string `json:"error"`
}

func newMasksCommand(global *globalFlags) *cobra.Command {
	c := &masksCommand{global: global, params: masks.DefaultParams()}
	cmd := &cobra.Command{
		Use:   "masks IMAGE|FOLDER|DATASET -o DIR",
		Short: "Write FROST's granular masks as NumPy files",
		Long: "Write each image's binary, fuzzy and fuzzy-rough masks and ball statistics as .npz files,\n" +
			"with a manifest. Of a data set, the two training folders are done.",
		Example: "  frost masks horse2zebra -o masks",
		Args:    cobra.ExactArgs(1),
		RunE:    func(cmd *cobra.Command, args []string) error { return c.run(cmd, args[0]) },
	}
	cmd.Flags().SortFlags = false
	cmd.Flags().StringVarP(&c.output, "output", "o", "", "folder for the files (required)")
	addMaskParamFlags(cmd.Flags(), &c.params)
	return cmd
}

func addMaskParamFlags(flags *pflag.FlagSet, p *masks.Params) {
	flags.IntVar(&p.PersistenceScale, "persistence-scale", p.PersistenceScale, "side of the blocks that gradients are averaged over")
	flags.Float64Var(&p.PersistenceGain, "persistence-gain", p.PersistenceGain, "factor on the averaged gradient; higher keeps more edges")
	flags.IntVar(&p.FinePatch, "fine-patch", p.FinePatch, "side of a fine patch")
	flags.IntVar(&p.FineBalls, "fine-balls", p.FineBalls, "number of fine balls")
	flags.IntVar(&p.CoarsePatch, "coarse-patch", p.CoarsePatch, "side of a coarse patch")
	flags.IntVar(&p.CoarseBalls, "coarse-balls", p.CoarseBalls, "number of coarse balls")
	flags.IntVar(&p.Iterations, "iterations", p.Iterations, "most rounds of k-means")
	flags.Uint64Var(&p.Seed, "seed", p.Seed, "seed of k-means")
	flags.Float64Var(&p.LowerPercentile, "lower-percentile", p.LowerPercentile, "percentile that is a ball's lower approximation")
	flags.Float64Var(&p.UpperPercentile, "upper-percentile", p.UpperPercentile, "percentile that is a ball's upper approximation")
	flags.Float64Var(&p.BallWeight, "ball-weight", p.BallWeight, "the ball's share of a fuzzy value")
	flags.Float64Var(&p.BoundaryPenalty, "boundary-penalty", p.BoundaryPenalty, "share of the boundary width taken off a fuzzy-rough value")
	flags.Float64Var(&p.FineWeight, "fine-weight", p.FineWeight, "the fine scale's share of a mask")
}

func (c *masksCommand) run(cmd *cobra.Command, input string) error {
	if c.output == "" {
		return errors.New("no folder for the masks; name one with -o DIR")
	}
	if err := c.params.Validate(); err != nil {
		return err
	}
	tasks, err := c.plan(input)
	if err != nil {
		return err
	}
	if err := c.writeAll(cmd, tasks); err != nil {
		return err
	}
	return c.conclude(cmd, tasks)
}

// writeAll goes on past an unreadable image, but stops when it cannot write.
func (c *masksCommand) writeAll(cmd *cobra.Command, tasks []*maskTask) error {
	bar := newProgress(cmd, len(tasks), "masks")
	defer bar.finish()
	defer holdHeap()()
	var batch atomicfile.Batch
	save := atomicfile.Write
	if len(tasks) >= fewestBatchedImages {
		save = batch.Write
	}
	group, ctx := errgroup.WithContext(cmd.Context())
	group.SetLimit(c.global.threads + 2) // spares keep the cores busy while others wait for the disk
	for _, task := range tasks {
		if ctx.Err() != nil {
			break
		}
		group.Go(func() error {
			defer bar.advance("")
			return task.write(c.params, save, bar)
		})
	}
	return cmp.Or(group.Wait(), batch.Flush(), interruption(cmd))
}

func (t *maskTask) path() string { return filepath.Join(t.source, t.image) }

func (t *maskTask) write(params masks.Params, save maskfile.Saver, bar *progress) error {
	img, err := photo.Read(t.path())
	if err != nil {
		t.unreadable = err
		bar.say("skipped: %v", err)
		return nil
	}
	analysis, err := masks.AnalyzeFROST(img, params)
	if err != nil {
		return err
	}
	t.record, err = t.folder.Write(t.image, analysis, save)
	t.record.Split = t.split
	return err
}

// conclude writes the manifest and the report, and fails if an image was skipped.
func (c *masksCommand) conclude(cmd *cobra.Command, tasks []*maskTask) error {
	var records []maskfile.Record
	skipped := []skippedMask{}
	for _, task := range tasks {
		if task.unreadable != nil {
			skipped = append(skipped, skippedMask{task.path(), task.unreadable.Error()})
		} else {
			records = append(records, task.record)
		}
	}
	if len(records) > 0 {
		if err := maskfile.WriteManifest(c.output, records, c.params); err != nil {
			return err
		}
	}
	report := masksReport{c.output, len(records), meanMasks(records), skipped}
	if err := c.global.report(cmd, report, report.text()); err != nil {
		return err
	}
	if len(skipped) > 0 {
		return fmt.Errorf("skipped %d of %d images", len(skipped), len(tasks))
	}
	return nil
}

func meanMasks(records []maskfile.Record) map[masks.Mode]float64 {
	means := map[masks.Mode]float64{}
	for _, record := range records {
		for mode, mean := range record.Means {
			means[mode] += mean / float64(len(records))
		}
	}
	return means
}

func (r masksReport) text() string {
	if r.Images == 0 {
		return "Wrote no masks."
	}
	return fmt.Sprintf("Wrote the masks of %d image(s) to %s. Mean values: binary %.4f, fuzzy %.4f, fuzzy_rough %.4f.",
		r.Images, r.Output, r.Means[masks.Binary], r.Means[masks.Fuzzy], r.Means[masks.FuzzyRough])
}
