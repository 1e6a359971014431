package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"frost/internal/hub"
	"frost/masks"
	"frost/photo"
	"frost/train"
	"frost/train/config"
	"frost/train/dataset"
	"frost/train/dataset/audit"
)

// findingsShown of each kind are printed. --json has them all.
const findingsShown = 10

type dataCheckFlags struct {
	sheet     string
	overrides []string
}

func newDataCheckCommand(global *globalFlags) *cobra.Command {
	f := &dataCheckFlags{}
	cmd := &cobra.Command{
		Use:   "check DATASET | CONFIG | FOLDER_A FOLDER_B",
		Short: "Count a data set's pictures, find duplicates and unreadable files, and draw training samples",
		Example: "  frost data check data/horse2zebra\n" +
			"  frost data check configs/frost/horse2zebra_binary.yaml -o samples.png",
		Args: cobra.RangeArgs(1, 2),
		RunE: func(cmd *cobra.Command, args []string) error { return f.run(cmd, global, args) },
	}
	cmd.Flags().StringVarP(&f.sheet, "output", "o", "data-check.png", "the .png or .jpg `file` for the sheet of samples and masks; \"\" for none")
	cmd.Flags().StringArrayVar(&f.overrides, "set", nil, "override a training setting, as `key=value` (repeatable)")
	return cmd
}

func (f *dataCheckFlags) run(cmd *cobra.Command, global *globalFlags, args []string) error {
	c, err := f.config(args)
	if err != nil {
		return err
	}
	layout, layoutErr := train.Layout(c)
	prep, prepErr := c.Prep()
	if err := cmp.Or(layoutErr, prepErr, f.checkSheet(layout)); err != nil {
		return err
	}
	progress := newTaskBars(cmd)
	report, err := audit.Check(cmd.Context(), layout, prep, progress)
	if progress.bar.finish(); err != nil {
		return err
	}
	result := dataCheck{Report: report}
	if i := slices.IndexFunc(report.Folders, func(f *audit.Folder) bool { return f.Training && f.Pictures == 0 }); i >= 0 {
		err = fmt.Errorf("%s has no picture that can be trained on; put JPEG or PNG files in it", report.Folders[i].Path)
	} else if f.sheet != "" {
		options := dataset.Options{Layout: layout, Prep: prep, MaskMode: cmp.Or(c.MaskMode, masks.FuzzyRough), MaskParams: c.MaskParams(), MaskDir: c.MaskDir}
		if err = f.draw(options, c.Seed); err == nil {
			result.Sheet = f.sheet
		}
	}
	return cmp.Or(global.report(cmd, result, result.String()), err)
}

func (f *dataCheckFlags) config(args []string) (c *config.Config, err error) {
	// No run is made, so its folder is put where it cannot be in the way.
	overrides := append(slices.Clone(f.overrides), "output_dir="+string(filepath.Separator))
	if len(args) == 1 {
		if stat, err := os.Stat(args[0]); err == nil && !stat.IsDir() {
			c, _, err = config.Load(args[0], overrides)
			return c, err
		}
		layout, err := dataset.Find(args[0])
		if err != nil {
			return nil, err
		}
		args = []string{layout.TrainA, layout.TrainB}
	}
	c, _, err = config.ForFolders(args[0], args[1], overrides)
	return c, err
}

func (f *dataCheckFlags) checkSheet(layout dataset.Layout) error {
	if f.sheet == "" {
		return nil
	}
	path, err := filepath.Abs(f.sheet)
	for _, dir := range []string{layout.TrainA, layout.TrainB, layout.TestA, layout.TestB, layout.ValA, layout.ValB} {
		if inner, err := filepath.Rel(dir, path); dir != "" && err == nil && filepath.IsLocal(inner) {
			return fmt.Errorf("%s would become one of the pictures in %s; choose another file with -o", f.sheet, dir)
		}
	}
	_, formatErr := photo.ParseFormat(filepath.Ext(f.sheet))
	return cmp.Or(err, formatErr)
}

func (f *dataCheckFlags) draw(options dataset.Options, seed int) error {
	sheet, err := audit.Sheet(options, seed)
	if err != nil {
		return err
	}
	format, _ := photo.ParseFormat(filepath.Ext(f.sheet)) // checkSheet has
	return photo.Write(f.sheet, sheet, photo.Encoding{Format: format})
}

type dataCheck struct {
	*audit.Report
	Sheet string `json:"sheet,omitempty"`
}

func (d dataCheck) String() string {
	rows := []string{"FOLDER\tPICTURES\tGREY\tDISK\tSIZES"}
	var unreadable, ignored, duplicates []string
	for _, f := range d.Folders {
		rows = append(rows, fmt.Sprintf("%s\t%d\t%d\t%s\t%s", f.Name, f.Pictures, f.Grey, hub.Size(f.Bytes), describeSizes(f.Sizes)))
		unreadable = append(unreadable, f.Unreadable...)
		for _, name := range f.Ignored {
			ignored = append(ignored, f.Name+"/"+name)
		}
	}
	for _, group := range d.Duplicates {
		duplicates = append(duplicates, strings.Join(group, " = "))
	}
	text := aligned(rows) + "\n" + findings("unreadable or unusable", unreadable) + findings("ignored, as not named like pictures", ignored) +
		findings("groups of duplicates", duplicates) + findings("test pictures that are also in training", d.Leaks)
	if d.Sheet != "" {
		text += "\nsamples above their masks, A and then B: " + d.Sheet
	}
	return text
}

func findings(title string, items []string) string {
	text := fmt.Sprintf("\n%s: %d", title, len(items))
	for _, item := range items[:min(len(items), findingsShown)] {
		text += "\n  " + item
	}
	if len(items) > findingsShown {
		text += "\n  ... (--json lists them all)"
	}
	return text
}

func describeSizes(sizes []audit.Size) string {
	if len(sizes) == 0 {
		return "-"
	}
	spell := func(s audit.Size) string { return fmt.Sprintf("%d×%d", s.Width, s.Height) }
	if len(sizes) == 1 {
		return spell(sizes[0])
	}
	byArea := func(a, b audit.Size) int { return a.Width*a.Height - b.Width*b.Height }
	return fmt.Sprintf("%d sizes from %s to %s; %d of %s", len(sizes), spell(slices.MinFunc(sizes, byArea)), spell(slices.MaxFunc(sizes, byArea)), sizes[0].Count, spell(sizes[0]))
}
