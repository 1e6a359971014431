package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"frost/internal/hub"
	"frost/model"
	"frost/model/library"
)

// maxScale is the largest training size that a config may have.
const maxScale = 8192

type importFlags struct {
	library.Labels
	name, direction string
	overwrite       bool
}

func newImportCommand(global *globalFlags) *cobra.Command {
	f := &importFlags{}
	cmd := &cobra.Command{
		Use:   "import FILE|RUN|URL",
		Short: "Store a checkpoint or a run's model under a name",
		Long:  "Store a .pth, .pkl or .safetensors file, or a run's model, under a name that -m and the server then find.",
		Example: "  frost models import latest_net_G.pth --name stripes --domain-a horse --domain-b zebra\n" +
			`  frost models import model_2000.pkl --name frost_horse --prompt-a "a horse" --prompt-b "a zebra"`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return f.run(cmd, global, args[0]) },
	}
	flags := cmd.Flags()
	flags.StringVar(&f.name, "name", "", "the model's name (default: the file's or the run's)")
	flags.StringVar(&f.Domains[0], "domain-a", "", "the `name` of what a2b takes")
	flags.StringVar(&f.Domains[1], "domain-b", "", "the `name` of what a2b makes")
	flags.StringVar(&f.Prompts[0], "prompt-a", "", "a turbo model's `prompt` for domain A, used by b2a")
	flags.StringVar(&f.Prompts[1], "prompt-b", "", "a turbo model's `prompt` for domain B, used by a2b")
	flags.StringVar(&f.Base, "base", "", "the repository or folder that a turbo model adapts (default: SD-Turbo)")
	flags.StringVar(&f.direction, "direction", "", "keep only a2b or b2a")
	flags.IntVar(&f.Scale, "scale", 0, "the short side, in `pixels`, that it was trained at (default: the file's, else 256)")
	flags.BoolVar(&f.overwrite, "overwrite", false, "replace a named model of the same name")
	return cmd
}

func (f *importFlags) run(cmd *cobra.Command, global *globalFlags, source string) error {
	name, models := cmp.Or(f.name, defaultModelName(source)), library.Default()
	_, taken := models.Vacancy(name, f.overwrite)
	if err := cmp.Or(f.settle(), taken); err != nil {
		return err
	}
	download := hub.FromURL(name, source)
	if strings.Contains(source, "://") {
		files, err := hub.Fetch(downloading(cmd), download)
		if err != nil {
			return err
		}
		source = files.Weights()
		// Loading is the only check of such a file, and a bad one must not be kept.
		if _, err := model.Open(source); err != nil {
			return cmp.Or(download.Discard(), err)
		}
	}
	if err := models.Import(name, source, f.Labels, f.overwrite); err != nil {
		return err
	}
	entry, err := models.Find(name)
	if err := cmp.Or(err, download.Discard()); err != nil {
		return err
	}
	return global.report(cmd, recordOf(entry), recordOf(entry).String())
}

func (f *importFlags) settle() (err error) {
	if f.Scale < 0 || f.Scale > maxScale {
		return fmt.Errorf("--scale is %d; it must be from 1 to %d", f.Scale, maxScale)
	}
	if f.direction != "" {
		f.Only = new(model.Direction)
		*f.Only, err = model.ParseDirection(f.direction)
	}
	if _, absent := os.Stat(f.Base); absent == nil && err == nil {
		f.Base, err = filepath.Abs(f.Base)
	}
	return err
}

func defaultModelName(source string) string {
	source, _, _ = strings.Cut(source, "?")
	path, _ := filepath.Abs(source) // fails only without a working directory
	if filepath.Base(path) == model.FileName {
		path = filepath.Dir(path)
	}
	if stat, err := os.Stat(path); err == nil && stat.IsDir() {
		return filepath.Base(path)
	}
	return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
}
