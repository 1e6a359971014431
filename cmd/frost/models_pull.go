package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"frost/internal/hub"
	"frost/model"
	"frost/model/library"
	"frost/model/turbo"
)

type pullFlags struct {
	from      string
	overwrite bool
}

// pulled says where something now is.
type pulled struct {
	Name    string   `json:"name"`
	Licence string   `json:"licence"`
	Files   []string `json:"files"`
}

// puller fetches one thing.
type puller = func(ctx context.Context) (pulled, error)

func newPullCommand(global *globalFlags) *cobra.Command {
	f := &pullFlags{}
	cmd := &cobra.Command{
		Use:   "pull NAME...",
		Short: "Download published models, or the networks that training and scoring need",
		Long: "Download any of what frost models list shows, or the base of a turbo model.\n" +
			"A broken download resumes. Hugging Face's cache is shared, and HF_HOME, HF_ENDPOINT and HF_TOKEN are honoured.",
		Example: "  frost models pull day_to_night style_monet\n  frost models pull sd-turbo clip vgg16 lpips\n" +
			"  frost models pull dino --from ~/Downloads/dino-vitb8",
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, names []string) error { return f.run(cmd, global, names) },
	}
	cmd.Flags().StringVar(&f.from, "from", "", "take it from this file, folder, URL or repository instead")
	cmd.Flags().BoolVar(&f.overwrite, "overwrite", false, "replace a named model of the same name")
	return cmd
}

func (f *pullFlags) run(cmd *cobra.Command, global *globalFlags, names []string) (err error) {
	if f.from != "" && len(names) > 1 {
		return errors.New("--from is the location of one thing; pull the others without it")
	}
	pullers := make([]puller, len(names))
	for i, name := range names {
		if pullers[i], err = f.pullerOf(name); err != nil {
			return err
		}
	}
	var all []pulled
	var lines []string
	for _, pull := range pullers {
		p, err := pull(downloading(cmd))
		if err != nil {
			return err
		}
		all, lines = append(all, p), append(lines, fmt.Sprintf("%s is in %s (licence: %s)", p.Name, commonFolder(p.Files), p.Licence))
	}
	return global.report(cmd, all, strings.Join(lines, "\n"))
}

// downloading shows the downloads of a command on its standard error.
func downloading(cmd *cobra.Command) context.Context {
	return hub.WithProgress(cmd.Context(), hub.PrintTo(cmd.ErrOrStderr()))
}

func (f *pullFlags) pullerOf(name string) (puller, error) {
	if p, ok := library.FindPublished(name); ok {
		return func(ctx context.Context) (pulled, error) {
			entry, err := library.Default().Pull(ctx, p, f.from, f.overwrite)
			return pulled{p.Name, p.Licence, []string{entry.Path}}, err
		}, nil
	}
	source, ok := library.FindNetwork(name)
	if !ok {
		m, err := model.Open(name)
		if err != nil || m.Info.Family != turbo.Family {
			return nil, fmt.Errorf("%s is nothing that can be pulled; frost models list shows the names, and frost models import takes a file or a URL", name)
		}
		source = turbo.Source(m.Info.Base)
	}
	return func(ctx context.Context) (pulled, error) {
		files, err := hub.Supply(ctx, source, f.from)
		return pulled{source.Name, source.Licence, files.All()}, err
	}, nil
}

func commonFolder(paths []string) string {
	dir := filepath.Dir(paths[0])
	if !strings.HasPrefix(paths[len(paths)-1], dir) {
		return filepath.Dir(dir) // a base has a subfolder for each of its parts
	}
	return dir
}
