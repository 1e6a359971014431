package main

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"image"
	"io"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"frost/internal/atomicfile"
	"frost/model"
	"frost/model/blend"
	"frost/photo"
)

// translation is one run of the command.
type translation struct {
	translatePlan
	translator *model.Translator
	options    model.Options
	settings   blend.Settings
	sheet      *contactSheet
	ledger     ledger
	// method spells out all that the results depend on, but for each picture's files.
	method string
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
			result, err := t.one(ctx, i)
			switch {
			case err == nil:
				picture.Drift, picture.Kept = &result.drift, result.pixels == nil
				return t.save(picture.Output, result)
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

// translated is a picture's result. It has no pixels if an earlier run's file is kept.
type translated struct {
	pixels *image.NRGBA
	drift  float64
	recipe string
}

func (t translation) one(ctx context.Context, i int) (result translated, err error) {
	picture := t.pictures[i]
	file, err := os.ReadFile(picture.Input)
	if err != nil {
		return result, err
	}
	edits, editsErr := t.edits.of(picture)
	protect, protectErr := t.protect.of(picture)
	if err := cmp.Or(editsErr, protectErr); err != nil {
		return result, fmt.Errorf("translate %s: %w", picture.Input, err)
	}
	result.recipe = digest([]byte(t.method), file, edits.file, protect.file)
	if drift, done := t.ledger.holds(picture.Output, result.recipe); done {
		return translated{drift: drift}, t.sheet.offerFiles(i, picture)
	}
	input, err := photo.Decode(file)
	if err != nil {
		return result, fmt.Errorf("read %s: %w", picture.Input, err)
	}
	t.settings.Edits, t.settings.Protect = edits.pixels, protect.pixels
	if result.pixels, result.drift, err = t.translator.Steer(ctx, input, t.options, t.settings); err != nil {
		return result, fmt.Errorf("translate %s: %w", picture.Input, err)
	}
	t.sheet.offer(i, input, result.pixels)
	return result, nil
}

func (t translation) save(path string, result translated) error {
	if result.pixels == nil {
		return nil
	}
	var file bytes.Buffer
	err := atomicfile.Write(path, func(w io.Writer) error { return photo.Encode(io.MultiWriter(w, &file), result.pixels, t.encoding) })
	if err != nil {
		return err
	}
	return t.ledger.add(ledgerEntry{result.recipe, digest(file.Bytes()), result.drift})
}
