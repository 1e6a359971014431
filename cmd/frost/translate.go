package main

import (
	"cmp"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"frost/masks"
	"frost/model"
	"frost/model/blend"
	"frost/photo"
)

// maxPicturesInFlight bounds the memory that decoded photos take.
const maxPicturesInFlight = 8

type translateFlags struct {
	model, direction, size, prompt string
	seed                           uint64
	lock, detail                   float64
	maskMode, edits, protect       string
	output, format, sheet          string
	quality                        int
	overwrite                      bool
}

func newTranslateCommand(global *globalFlags) *cobra.Command {
	var f translateFlags
	cmd := &cobra.Command{
		Use:   "translate INPUT...",
		Short: "Translate pictures or folders of pictures with a model",
		Example: `  frost translate photo.jpg -o result.png
  frost translate frames -m day2night --lock 0.7 --protect signs -o night --json
  frost translate photos -m runs/horse2zebra --direction b2a -o results --sheet sheet.jpg`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, inputs []string) error { return f.run(cmd, global, inputs) },
	}
	flags := cmd.Flags()
	flags.StringVarP(&f.model, "model", "m", "", "a name from frost models list, a run folder, or a .safetensors, .pth or .pkl file (default: the first bundled model)")
	flags.StringVarP(&f.output, "output", "o", "translated", "the folder for the results, or a .png, .jpg or .tiff file for one picture")
	flags.StringVar(&f.direction, "direction", "", "a2b or b2a (default: a2b, or the only one that the model has)")
	flags.StringVar(&f.size, "size", "auto", "the short side that the network sees: auto, native or a number of pixels")
	flags.StringVar(&f.prompt, "prompt", "", "what a turbo model should make (default: the model's own prompt)")
	flags.Uint64Var(&f.seed, "seed", 0, "makes a turbo model sample; 0 takes the mean")
	defaults := blend.Defaults()
	flags.Float64Var(&f.lock, "lock", defaults.Lock, "how firmly the input's structure is put back where the mask trusts it, from 0 to 1")
	flags.Float64Var(&f.detail, "detail", defaults.Detail, "how much of the photo's fine detail is carried over, from 0 to 1")
	flags.StringVar(&f.maskMode, "mask-mode", defaults.MaskMode.String(), "the mask behind the lock and the drift: binary, fuzzy, fuzzy_rough or none")
	flags.StringVar(&f.edits, "edits", "", "a picture whose white raises the mask and whose black lowers it, or a folder with one for each input")
	flags.StringVar(&f.protect, "protect", "", "a picture whose white keeps the input's own pixels, or a folder with one for each input")
	flags.BoolVar(&f.overwrite, "overwrite", false, "translate again what the output folder already holds from the same model and settings")
	flags.StringVar(&f.format, "format", "", "png, jpeg or tiff (default: by the output file's extension, else png)")
	flags.IntVar(&f.quality, "quality", photo.DefaultQuality, "JPEG quality, from 1 to 100")
	flags.StringVar(&f.sheet, "sheet", "", "also write a contact sheet of inputs over outputs to this .png or .jpg file")
	return cmd
}

func (f translateFlags) run(cmd *cobra.Command, global *globalFlags, inputs []string) error {
	started := time.Now()
	settings, err := f.settings()
	if err != nil {
		return err
	}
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
	run := translation{translatePlan: plan, translator: translator, options: options, settings: settings, sheet: newContactSheet(f.sheet, len(plan.pictures))}
	if !namesFile(f.output) {
		device := backend.Describe()
		run.ledger = openLedger(f.output, f.overwrite)
		run.method = fmt.Sprintf("%s %s %s %#v %+v %+v", loaded.Fingerprint(), device.Device, device.Precision, options, settings, plan.encoding)
	}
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

func (f translateFlags) settings() (blend.Settings, error) {
	mode, err := masks.ParseMode(f.maskMode)
	if err != nil {
		return blend.Settings{}, err
	}
	settings := blend.Settings{Lock: f.lock, Detail: f.detail, MaskMode: mode}
	return settings, settings.Validate()
}

func (f translateFlags) openModel() (loaded *model.Model, options model.Options, err error) {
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
	if options.Direction, err = model.ParseDirection(cmp.Or(f.direction, loaded.Info.Directions[0].String())); err != nil {
		return nil, options, err
	}
	options.Prompt, options.Seed = f.prompt, f.seed
	return loaded, options, loaded.Check(options)
}

// interruption is the error of a command over many pictures that was asked to stop, or nil.
func interruption(cmd *cobra.Command) error {
	if cause := cmd.Context().Err(); cause != nil {
		return fmt.Errorf("interrupted; the finished results are kept (%w)", cause)
	}
	return nil
}
