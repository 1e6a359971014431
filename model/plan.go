package model

import (
	"cmp"
	"context"
	"image"

	"frost/engine"
	"frost/model/nn"
)

// statisticsUse says where a plan's normalisations get their statistics.
type statisticsUse int

const (
	ownStatistics  statisticsUse = iota // from the picture
	giveStatistics                      // from the picture, and they are returned too
	takeStatistics                      // from the caller
)

type planKey struct {
	direction Direction
	grid      image.Point
	use       statisticsUse
}

// plan is a network compiled for one size.
type plan struct {
	graph         *engine.Graph
	input, output *engine.Value
	statistics    []*engine.Value
	fill          nn.Fill // nil without a prompt
	program       engine.Program
}

// pass is what one run reads: a plan's grid of a picture, from origin on.
type pass struct {
	picture    *image.NRGBA
	origin     image.Point
	options    Options
	statistics [][]float32
}

func (t *Translator) run(ctx context.Context, key planKey, in pass) (values []float32, statistics [][]float32, err error) {
	select {
	case t.turn <- struct{}{}:
		defer func() { <-t.turn }()
	case <-ctx.Done():
		return nil, nil, ctx.Err()
	}
	p, err := t.planFor(key)
	if err != nil {
		return nil, nil, err
	}
	feed := engine.NewFeed(p.graph)
	fromPixels(feed.Of(p.input), in.picture, image.Rectangle{Max: key.grid}.Add(in.origin))
	for i, given := range in.statistics {
		copy(feed.Of(p.statistics[i]), given)
	}
	if p.fill != nil {
		prompt := cmp.Or(in.options.Prompt, t.model.Info.Prompts[key.direction])
		if err := p.fill(ctx, t.backend, feed, prompt, in.options.Seed); err != nil {
			return nil, nil, err
		}
	}
	for _, moments := range p.statistics {
		statistics = append(statistics, feed.Of(moments))
	}
	return feed.Of(p.output), statistics, p.program.Run(ctx, feed)
}

func (t *Translator) planFor(key planKey) (p *plan, err error) {
	if cached, ok := t.plans.Get(key); ok {
		return cached, nil
	}
	p = newPlan(t.model.generators[key.direction], key)
	if p.program, err = t.backend.Compile(p.graph); err != nil {
		return nil, err
	}
	t.plans.Add(key, p)
	return p, nil
}

func newPlan(generator nn.Generator, key planKey) *plan {
	p := &plan{graph: engine.NewGraph()}
	if key.use != ownStatistics {
		p.graph.ReplaceMoments(func(moments *engine.Value) *engine.Value {
			if key.use == takeStatistics {
				moments = p.graph.Input(moments.Shape...)
			} else {
				p.graph.Output(moments)
			}
			p.statistics = append(p.statistics, moments)
			return moments
		})
	}
	p.input = p.graph.Input(1, key.grid.Y, key.grid.X, 3)
	if prompted, ok := generator.(nn.Prompted); ok {
		p.output, p.fill = prompted.ForwardPrompted(p.input)
	} else {
		p.output = generator.Forward(p.input)
	}
	p.graph.Output(p.output)
	return p
}
