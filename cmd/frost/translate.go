package main

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"frost/model"
	"frost/photo"
)

// maxPicturesInFlight bounds the memory that decoded photos take.
const maxPicturesInFlight = 8

type translateFlags struct {
	model, output, direction, size, format, sheet string
	prompt                                        string
	seed                                          uint64
	quality                                       int
}

func newTranslateCommand(global *globalFlags) *cobra.Command {
	var f translateFlags
	cmd := &cobra.Command{
		Use:   "translate INPUT...",
		Short: "Translate pictures or folders of pictures with a model",
		Example: `  frost translate photo.jpg -o result.png
  frost translate photos -m runs/horse2zebra --direction b2a -o results --sheet sheet.jpg`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, inputs []string) error { return f.run(cmd, global, inputs) },
	}
	flags := cmd.Flags()
	flags.StringVarP(&f.model, "model", "m", "", "a bundled model's name, a run folder, or a .safetensors or .pth file (default: the first bundled model)")
	flags.StringVarP(&f.output, "output", "o", "translated", "the folder for the results, or a .png or .jpg file for one picture")
	flags.StringVar(&f.direction, "direction", "a2b", "a2b or b2a")
	flags.StringVar(&f.size, "size", "auto", "the short side that the network sees: auto, native or a number of pixels")
	flags.StringVar(&f.prompt, "prompt", "", "what a turbo model should make (default: the model's own prompt)")
	flags.Uint64Var(&f.seed, "seed", 0, "makes a turbo model sample; 0 takes the mean")
	flags.StringVar(&f.format, "format", "", "png or jpeg (default: by the output file's extension, else png)")
	flags.IntVar(&f.quality, "quality", photo.DefaultQuality, "JPEG quality, from 1 to 100")
	flags.StringVar(&f.sheet, "sheet", "", "also write a contact sheet of inputs over outputs to this .png or .jpg file")
	return cmd
}

func (f translateFlags) run(cmd *cobra.Command, global *globalFlags, inputs []string) error {
	started := time.Now()
	plan, err := f.plan(inputs)
	if err != nil {
		return err
	}
	loaded, options, err := f.openModel()
	if err != nil {
		return err
	}
	backend, err := global.openBackend()
	if err != nil {
		return err
	}
	defer func() { _ = backend.Close() }() // the results are already on disk
	translator := model.NewTranslator(loaded, backend)
	defer translator.Close()
	run := translation{plan, translator, options, newContactSheet(f.sheet, len(plan.pictures))}
	if err := run.all(cmd, min(global.threads+1, maxPicturesInFlight)); err != nil {
		return err
	}
	report := newTranslateReport(loaded.Info.Name, options.Direction, plan.pictures)
	if report.Sheet, err = run.sheet.write(f.quality); err != nil {
		return err
	}
	report.Seconds = time.Since(started).Seconds()
	return report.print(cmd, global, f.output)
}

func (f translateFlags) openModel() (loaded *model.Model, options model.Options, err error) {
	if options.Direction, err = model.ParseDirection(f.direction); err != nil {
		return nil, options, err
	}
	if options.Size, err = model.ParseSize(f.size); err != nil {
		return nil, options, err
	}
	if f.model == "" {
		loaded, err = model.Default()
	} else {
		loaded, err = model.Open(f.model)
	}
	if err != nil {
		return nil, options, err
	}
	options.Prompt, options.Seed = f.prompt, f.seed
	return loaded, options, loaded.Check(options)
}

// translation is one run of the command.
type translation struct {
	translatePlan
	translator *model.Translator
	options    model.Options
	sheet      *contactSheet
}

// all keeps several pictures in flight, so that decoding and encoding overlap
// with the network. A picture that cannot be read or translated is skipped; a
// failed write would repeat for every picture, so it ends the run.
func (t translation) all(cmd *cobra.Command, inFlight int) error {
	bar := newProgress(cmd, len(t.pictures), "translating")
	defer bar.finish()
	defer holdHeap()()
	group, ctx := errgroup.WithContext(cmd.Context())
	group.SetLimit(inFlight)
	for i := 0; i < len(t.pictures) && ctx.Err() == nil; i++ {
		group.Go(func() error {
			defer bar.advance("")
			picture := &t.pictures[i]
			input, output, err := t.one(ctx, picture.Input)
			switch {
			case err == nil:
				t.sheet.offer(i, input, output)
				return photo.Write(picture.Output, output, t.encoding)
			case ctx.Err() != nil:
				return ctx.Err()
			case len(t.pictures) > 1:
				bar.say("skipped: %v", err)
			}
			picture.Output, picture.Error = "", err.Error()
			return nil
		})
	}
	err := group.Wait()
	return cmp.Or(interruption(cmd), err)
}

// interruption is the error of a command over many pictures that was asked to stop, or nil.
func interruption(cmd *cobra.Command) error {
	if cause := cmd.Context().Err(); cause != nil {
		return fmt.Errorf("interrupted; the finished results are kept (%w)", cause)
	}
	return nil
}

func (t translation) one(ctx context.Context, path string) (input, output *image.NRGBA, err error) {
	if input, err = photo.Read(path); err != nil {
		return nil, nil, err
	}
	if output, err = t.translator.Translate(ctx, input, t.options); err != nil {
		return nil, nil, fmt.Errorf("translate %s: %w", path, err)
	}
	return input, output, nil
}
