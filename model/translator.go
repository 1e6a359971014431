package model

import (
	"context"
	"errors"
	"fmt"
	"image"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"frost/engine"
	"frost/model/blend"
	"frost/photo"
	"frost/photo/resize"
)

// cachedPlans is how many picture sizes a translator keeps compiled.
const cachedPlans = 32

// Translator runs a model on a back end. It is safe for concurrent use: the
// network's runs take turns, and everything around them overlaps.
type Translator struct {
	model   *Model
	backend engine.Backend
	tiling  tiling
	// turn guards plans. It is a channel so that waiting can be cancelled.
	turn  chan struct{}
	plans *simplelru.LRU[planKey, *plan]
}

// NewTranslator returns a translator. The back end stays the caller's to close.
func NewTranslator(m *Model, backend engine.Backend) *Translator {
	// NewLRU fails only for a size below 1, and nothing can be done about a failed Close.
	plans, _ := simplelru.NewLRU(cachedPlans, func(_ planKey, p *plan) { _ = p.program.Close() })
	return &Translator{model: m, backend: backend, tiling: defaultTiling, turn: make(chan struct{}, 1), plans: plans}
}

// Close frees the compiled plans.
func (t *Translator) Close() {
	t.turn <- struct{}{}
	defer func() { <-t.turn }()
	t.plans.Purge()
}

// Translate returns img translated, at its own size and with its own detail and alpha.
func (t *Translator) Translate(ctx context.Context, img *image.NRGBA, options Options) (*image.NRGBA, error) {
	result, _, err := t.Steer(ctx, photo.Picture{NRGBA: img}, options, blend.Defaults())
	return result.NRGBA, err
}

// Steer is Translate with a lock, edits or protection. The result has the picture's depth, and comes with its drift.
func (t *Translator) Steer(ctx context.Context, picture photo.Picture, options Options, settings blend.Settings) (result photo.Picture, drift float64, err error) {
	if size := t.WorkingSize(picture.Rect.Size(), options); size.X*size.Y > photo.MaxPixels {
		return result, 0, tooLarge(size, photo.ErrTooLarge)
	}
	if err := settings.Check(picture.Rect.Size()); err != nil {
		return result, 0, err
	}
	working := t.Working(picture.NRGBA, options)
	translated, err := t.ForwardWith(ctx, working, options)
	if err != nil {
		return result, 0, err
	}
	return finish(blend.NewPair(picture.Rect.Size(), working, translated), picture, settings)
}

func finish(pair *blend.Pair, picture photo.Picture, settings blend.Settings) (result photo.Picture, drift float64, err error) {
	if picture.Deep == nil {
		result.NRGBA, drift, err = pair.Finish(picture.NRGBA, settings)
		return result, drift, err
	}
	deep, drift, err := pair.FinishDeep(picture.Deep, settings)
	if err != nil {
		return result, 0, err
	}
	return photo.FromDeep(deep), drift, nil
}

// WorkingSize is the size at which the network sees a picture of the given size.
func (t *Translator) WorkingSize(size image.Point, options Options) image.Point {
	return options.Size.of(size, t.model.Info.Scale)
}

// Working returns an opaque copy of img at the working size.
func (t *Translator) Working(img *image.NRGBA, options Options) *image.NRGBA {
	size := t.WorkingSize(img.Rect.Size(), options)
	return resize.RGB(img, size.X, size.Y, resize.Bicubic)
}

// Forward runs the network on a picture of any size, and returns an opaque one
// on the same pixel grid.
func (t *Translator) Forward(ctx context.Context, working *image.NRGBA, direction Direction) (*image.NRGBA, error) {
	return t.ForwardWith(ctx, working, Options{Direction: direction})
}

// ForwardWith is Forward with a prompt and a seed.
func (t *Translator) ForwardWith(ctx context.Context, working *image.NRGBA, options Options) (*image.NRGBA, error) {
	if err := t.model.Check(options); err != nil {
		return nil, err
	}
	translated, err := t.forward(ctx, working, options)
	if errors.Is(err, engine.ErrMemory) {
		return nil, tooLarge(working.Rect.Size(), err)
	}
	return translated, err
}

func tooLarge(size image.Point, cause error) error {
	return fmt.Errorf("cannot run the network at %dx%d (%w); choose a smaller size", size.X, size.Y, cause)
}

func (t *Translator) forward(ctx context.Context, working *image.NRGBA, options Options) (*image.NRGBA, error) {
	size := working.Rect.Size()
	if size.X*size.Y > t.tiling.wholePixels {
		if halo, local := reachOf(t.model.generators[options.Direction]); local {
			return t.forwardTiled(ctx, working, options, halo)
		}
	}
	key := planKey{options.Direction, t.gridFor(size, options.Direction), ownStatistics}
	values, _, err := t.run(ctx, key, pass{picture: working, options: options})
	if err != nil {
		return nil, err
	}
	return toPixels(values, key.grid.X, size), nil
}

// gridFor pads a size to one that the network accepts.
func (t *Translator) gridFor(size image.Point, direction Direction) image.Point {
	multiple, minimum := t.model.generators[direction].Grid()
	return image.Pt(max(roundUp(size.X, multiple), minimum), max(roundUp(size.Y, multiple), minimum))
}
