package main

import (
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/spf13/cobra"

	"frost/internal/atomicfile"
	"frost/server/datasets"
	"frost/server/jobs"
	"frost/server/store"
)

type dataAddFlags struct {
	storageFlags
	names datasets.Names
	copy  bool
}

func newDataAddCommand(global *globalFlags) *cobra.Command {
	f := &dataAddFlags{}
	cmd := &cobra.Command{
		Use:   "add DIR",
		Short: "Offer a folder of pictures to the server's jobs",
		Long: "Offer a folder of pictures to the server's jobs, as if it had been uploaded. It may hold trainA and trainB, or any two folders.\n" +
			"The data set links to the pictures and never changes them.",
		Example: "  frost data add data/horse2zebra\n  frost data add photos --domain-a day --domain-b night --data /mnt/frost",
		Args:    cobra.ExactArgs(1),
		RunE:    func(cmd *cobra.Command, args []string) error { return f.run(cmd, global, args[0]) },
	}
	flags := cmd.Flags()
	f.register(flags)
	flags.StringVar(&f.names.Name, "name", "", "what to call it (default: the folder's name)")
	flags.StringVar(&f.names.DomainA, "domain-a", "", "what to call the first domain (default: its folder's name)")
	flags.StringVar(&f.names.DomainB, "domain-b", "", "what to call the second domain")
	flags.BoolVar(&f.copy, "copy", runtime.GOOS == "windows", "copy the pictures, as workers need that cannot see DIR under this path")
	return cmd
}

func (f *dataAddFlags) run(cmd *cobra.Command, global *globalFlags, dir string) (err error) {
	source := datasets.Source{Names: f.names, Place: os.Symlink, Decoders: min(global.threads, maxPicturesInFlight)}
	if source.Dir, err = filepath.Abs(dir); err != nil {
		return err
	}
	if !isDirectory(dir) {
		return fmt.Errorf("%s is not a folder; give one that holds two folders of pictures, and upload or unpack a zip", dir)
	}
	if source.Name == "" {
		source.Name = datasets.Tidy(filepath.Base(source.Dir))
	}
	if f.copy {
		source.Place = func(from, to string) error { return atomicfile.Copy(to, from) }
	}
	bar := newProgress(cmd, 0, "")
	source.Progress = func(total int) func() {
		bar = newProgress(cmd, total, "checking pictures")
		return func() { bar.advance("") }
	}
	return f.with(cmd.Context(), slog.New(slog.DiscardHandler), func(service *jobs.Service) error {
		dataset, err := service.AddDataset(cmd.Context(), source)
		if bar.finish(); err != nil {
			return fmt.Errorf("%s: %w", dir, err)
		}
		return global.report(cmd, dataset, describeAdded(dataset))
	})
}

func describeAdded(dataset store.Dataset) string {
	lines := []string{fmt.Sprintf("added %s as data set %s", dataset.Name, dataset.ID)}
	for _, domain := range []datasets.Domain{dataset.A, dataset.B} {
		line := fmt.Sprintf("  %s: %d pictures to train on, %d to test", domain.Name, domain.Train, domain.Test)
		if domain.HeldOut {
			line += " (held out)"
		}
		lines = append(lines, line)
	}
	for _, skipped := range dataset.Skipped {
		lines = append(lines, fmt.Sprintf("  skipped %q: %s", skipped.Name, skipped.Reason))
	}
	if more := dataset.SkippedCount - len(dataset.Skipped); more > 0 {
		lines = append(lines, fmt.Sprintf("  and skipped %d more", more))
	}
	return strings.Join(lines, "\n")
}
