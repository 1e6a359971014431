package main

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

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
	// room counts the pixels in flight, so that huge photos take turns.
	room *semaphore.Weighted
}

// all keeps several pictures in flight, so that decoding and encoding overlap
// with the network. A picture that cannot be read or translated is skipped; a
// failed write would repeat for every picture, so it ends the run.
func (t translation) all(cmd *cobra.Command, inFlight int) error {
	bar := newProgress(cmd, len(t.pictures), "translating")
	defer bar.finish()
	defer holdHeap()()
	t.room = semaphore.NewWeighted(photo.MaxPixels)
	group, ctx := errgroup.WithContext(cmd.Context())
	group.SetLimit(inFlight)
	for i := 0; i < len(t.pictures) && ctx.Err() == nil; i++ {
		group.Go(func() error {
			defer bar.advance("")
			picture := &t.pictures[i]
			result, err := t.one(ctx, i)
			defer t.room.Release(result.room)
			switch {
			case err == nil:
				picture.Drift, picture.Kept = &result.drift, result.pixels.NRGBA == nil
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
	pixels photo.Picture
	room   int64 // taken, and still to be given back
	drift  float64
	recipe string
}

func (t translation) one(ctx context.Context, i int) (result translated, err error) {
	picture := t.pictures[i]
	file, err := photo.ReadFile(picture.Input)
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
	if result.room, err = t.takeRoom(ctx, file); err != nil {
		return result, err
	}
	input, err := photo.DecodePicture(file)
	if err != nil {
		return result, fmt.Errorf("read %s: %w", picture.Input, err)
	}
	t.settings.Edits, t.settings.Protect = edits.pixels, protect.pixels
	if result.pixels, result.drift, err = t.translator.Steer(ctx, input, t.options, t.settings); err != nil {
		return result, fmt.Errorf("translate %s: %w", picture.Input, err)
	}
	t.sheet.offer(i, input.NRGBA, result.pixels.NRGBA)
	return result, nil
}

func (t translation) takeRoom(ctx context.Context, file []byte) (int64, error) {
	size, _ := photo.Size(file) // decoding will say what is wrong
	pixels := min(max(int64(size.X)*int64(size.Y), 0), photo.MaxPixels)
	if err := t.room.Acquire(ctx, pixels); err != nil {
		return 0, err
	}
	return pixels, nil
}

func (t translation) save(path string, result translated) error {
	if result.pixels.NRGBA == nil {
		return nil
	}
	var file bytes.Buffer
	err := atomicfile.Write(path, func(w io.Writer) error { return result.pixels.Encode(io.MultiWriter(w, &file), t.encoding) })
	if err != nil {
		return err
	}
	return t.ledger.add(ledgerEntry{result.recipe, digest(file.Bytes()), result.drift})
}
