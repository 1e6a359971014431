package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"frost/engine"
	"frost/model/nn"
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
	// turn guards plans. It is a channel so that waiting can be cancelled.
	turn  chan struct{}
	plans *simplelru.LRU[planKey, *plan]
}

type planKey struct {
	direction Direction
	grid      image.Point
}

type plan struct {
	graph         *engine.Graph
	input, output *engine.Value
	fill          nn.Fill // nil without a prompt
	program       engine.Program
}

// NewTranslator returns a translator. The back end stays the caller's to close.
func NewTranslator(m *Model, backend engine.Backend) *Translator {
	// NewLRU fails only for a size below 1, and nothing can be done about a failed Close.
	plans, _ := simplelru.NewLRU(cachedPlans, func(_ planKey, p *plan) { _ = p.program.Close() })
	return &Translator{model: m, backend: backend, turn: make(chan struct{}, 1), plans: plans}
}

// Close frees the compiled plans.
func (t *Translator) Close() {
	t.turn <- struct{}{}
	defer func() { <-t.turn }()
	t.plans.Purge()
}

// Translate returns img translated, at its own size and with its own alpha.
func (t *Translator) Translate(ctx context.Context, img *image.NRGBA, options Options) (*image.NRGBA, error) {
	if size := t.WorkingSize(img.Rect.Size(), options); size.X*size.Y > photo.MaxPixels {
		return nil, tooLarge(size, photo.ErrTooLarge)
	}
	translated, err := t.ForwardWith(ctx, t.Working(img, options), options)
	if err != nil {
		return nil, err
	}
	return Restore(translated, img), nil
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
	multiple, minimum := t.model.generators[options.Direction].Grid()
	padded := func(side int) int { return max((side+multiple-1)/multiple*multiple, minimum) }
	size := working.Rect.Size()
	grid := image.Pt(padded(size.X), padded(size.Y))
	values, err := t.run(ctx, planKey{options.Direction, grid}, working, options)
	if errors.Is(err, engine.ErrMemory) {
		return nil, tooLarge(size, err)
	}
	if err != nil {
		return nil, err
	}
	return toPixels(values, grid.X, size), nil
}

func tooLarge(size image.Point, cause error) error {
	return fmt.Errorf("cannot run the network at %dx%d (%w); choose a smaller size", size.X, size.Y, cause)
}

func (t *Translator) run(ctx context.Context, key planKey, working *image.NRGBA, options Options) ([]float32, error) {
	select {
	case t.turn <- struct{}{}:
		defer func() { <-t.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	p, err := t.planFor(key)
	if err != nil {
		return nil, err
	}
	feed := engine.NewFeed(p.graph)
	fromPixels(feed.Of(p.input), working, key.grid)
	if p.fill != nil {
		prompt := cmp.Or(options.Prompt, t.model.Info.Prompts[key.direction])
		if err := p.fill(ctx, t.backend, feed, prompt, options.Seed); err != nil {
			return nil, err
		}
	}
	return feed.Of(p.output), p.program.Run(ctx, feed)
}

func (t *Translator) planFor(key planKey) (p *plan, err error) {
	if cached, ok := t.plans.Get(key); ok {
		return cached, nil
	}
	p = &plan{graph: engine.NewGraph()}
	p.input = p.graph.Input(1, key.grid.Y, key.grid.X, 3)
	switch generator := t.model.generators[key.direction].(type) {
	case nn.Prompted:
		p.output, p.fill = generator.ForwardPrompted(p.input)
	default:
		p.output = generator.Forward(p.input)
	}
	p.graph.Output(p.output)
	if p.program, err = t.backend.Compile(p.graph); err != nil {
		return nil, err
	}
	t.plans.Add(key, p)
	return p, nil
}
