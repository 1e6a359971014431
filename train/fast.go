package train

import (
	"context"
	"slices"

	"frost/engine"
	"frost/model"
	"frost/model/fast"
	"frost/model/nn"
	"frost/train/config"
)

// fastRecipe takes one step for both generators, then one for the critics. Its
// model is a running average of the generators.
type fastRecipe struct {
	generators, averages generatorPair
	critics              fastCritics
	scale                int
}

// generatorPair holds generators by the domain they take.
type generatorPair [2]*fast.Generator

func newGeneratorPair(c *config.Config) (pair generatorPair) {
	for side := range pair {
		pair[side] = fast.NewGenerator(fast.Shape{Width: c.GeneratorWidth, Blocks: c.GeneratorBlocks})
		pair[side].Init(model.Direction(side).String(), uint64(c.Seed))
	}
	return pair
}

func (p generatorPair) params() nn.Params {
	return slices.Concat(nn.ParamsOf("a2b", p[0]), nn.ParamsOf("b2a", p[1]))
}

func (p generatorPair) model(info model.Info) *model.Model {
	info.Family = fast.Family
	return model.New(info, model.Generators{model.A2B: p[0], model.B2A: p[1]})
}

func newFast(ctx context.Context, c *config.Config) (_ Recipe, err error) {
	r := &fastRecipe{generators: newGeneratorPair(c), averages: newGeneratorPair(c)}
	if c.ImagePrep == "resize_and_crop" {
		// CycleGAN's habit of translating at the crop's size would shrink what it learned.
		r.scale = c.LoadSize
	}
	if r.critics, err = newFastCritics(ctx, c); err != nil {
		return nil, err
	}
	fast.Init(r.critics.params(), uint64(c.Seed))
	return r, nil
}

func (r *fastRecipe) Params() nn.Params {
	return slices.Concat(r.generators.params(), r.critics.params())
}

func (r *fastRecipe) Model(info model.Info) *model.Model {
	info.Scale = max(info.Scale, r.scale)
	return r.averages.model(info)
}

func (r *fastRecipe) startFrom(source *model.Model) error {
	if err := r.generators.model(model.Info{}).Adopt(source); err != nil {
		return err
	}
	return r.averages.model(model.Info{}).Adopt(source)
}

func (r *fastRecipe) define(it *Iteration) {
	for side := range sides {
		r.translate(it, side)
	}
	trainCritics := r.critics.addFoolingLosses(it)
	it.update(it.optimiser(r.generators.params()))

	g := it.nextGraph()
	trainCritics(g)
	it.average(g, r.generators.params(), r.averages.params(), it.config.Fast.AverageDecay)
}

// translate adds the losses that hold one side's translations to their inputs.
func (r *fastRecipe) translate(it *Iteration, side int) {
	c, images, other := it.config, it.Images[side], 1-side
	logits := r.generators[side].Logits(images)
	fakes := fast.Blend(images, logits)
	it.Fakes[other] = fakes
	it.addLoss("saturation", side, 1, saturation(logits))
	it.addStructureLoss(side, fakes)
	if weight := c.Fast.LambdaChange; weight > 0 {
		it.addLoss("change", side, weight, meanAbsoluteError(fakes, images))
	}
	if weight := c.LambdaCycle; weight > 0 {
		it.addLoss("cycle", side, weight, meanAbsoluteError(r.generators[other].Forward(fakes), images))
	}
	if weight := c.LambdaIdentity; weight > 0 {
		it.addLoss("idt", side, weight, meanAbsoluteError(r.generators[other].Forward(images), images))
	}
}

// saturation keeps logits where tanh still has a slope. Without it the gate
// shuts within 200 steps, before any colour is worth showing, and never opens again.
func saturation(logits *engine.Value) *engine.Value {
	const limit = 2
	return logits.Abs().Affine(1, -limit).ReLU().Square().Mean()
}
