package train

import (
	"context"
	"slices"

	"frost/engine"
	"frost/model"
	"frost/model/cyclegan"
	"frost/model/nn"
	"frost/train/config"
)

// cycleGAN is the recipe of Zhu et al.: one step for both generators, then one
// for both discriminators.
type cycleGAN struct {
	generators [2]*cyclegan.ResNet   // by the domain they take
	critics    [2]*cyclegan.PatchGAN // by the domain they judge
}

func newCycleGAN(_ context.Context, c *config.Config) (Recipe, error) {
	r := &cycleGAN{}
	for side := range sides {
		r.generators[side] = cyclegan.NewResNet(cyclegan.ResNetShape{Width: c.GeneratorWidth, Blocks: c.GeneratorBlocks})
		r.critics[side] = cyclegan.NewPatchGAN(c.DiscriminatorWidth, c.DiscriminatorLayers)
	}
	r.Params().Init(uint64(c.Seed))
	return r, nil
}

func (r *cycleGAN) generatorParams() nn.Params {
	return slices.Concat(nn.ParamsOf("a2b", r.generators[0]), nn.ParamsOf("b2a", r.generators[1]))
}

func (r *cycleGAN) criticParams() nn.Params {
	return slices.Concat(nn.ParamsOf("critic_a", r.critics[0]), nn.ParamsOf("critic_b", r.critics[1]))
}

func (r *cycleGAN) Params() nn.Params { return slices.Concat(r.generatorParams(), r.criticParams()) }

func (r *cycleGAN) Model(info model.Info) *model.Model {
	info.Family = cyclegan.Family
	return model.New(info, model.Generators{model.A2B: r.generators[0], model.B2A: r.generators[1]})
}

// define builds the loss one chain at a time. The engine runs each chain's
// gradients before the next chain starts, so only one's activations are held.
func (r *cycleGAN) define(it *Iteration) {
	for side := range sides {
		r.roundTrip(it, side)
	}
	for side, images := range it.Images {
		if weight := it.config.LambdaIdentity; weight > 0 {
			it.addLoss("idt", side, weight, meanAbsoluteError(r.generators[1-side].Forward(images), images))
		}
	}
	it.update(it.optimiser(r.generatorParams()))

	g := it.nextGraph()
	for side, critic := range r.critics {
		// Instance norm keeps images apart, so real and fake can share one pass.
		scores := critic.Forward(g.Detach(it.Images[side]).Concat(it.pooled(side, g.Detach(it.Fakes[side])), 0))
		n := it.config.BatchSize
		photos, fakes := scores.Slice(0, 0, n), scores.Slice(0, n, 2*n)
		it.addLoss("disc", side, 0.5, leastSquares(photos, 1).Add(leastSquares(fakes, 0)))
	}
	it.update(it.optimiser(r.criticParams()))
}

// roundTrip adds the losses of translating one side's images, and translating them back.
func (r *cycleGAN) roundTrip(it *Iteration, side int) {
	images, other := it.Images[side], 1-side
	fakes := r.generators[side].Forward(images)
	it.Fakes[other] = fakes
	it.addLoss("gan", side, it.config.LambdaGAN, leastSquares(r.critics[other].Forward(fakes), 1))
	it.addStructureLoss(side, fakes)
	if weight := it.config.LambdaCycle; weight > 0 {
		it.addLoss("cycle", side, weight, meanAbsoluteError(r.generators[other].Forward(fakes), images))
	}
}

func leastSquares(scores *engine.Value, target float32) *engine.Value {
	return scores.Affine(1, -target).Square().Mean()
}

func meanAbsoluteError(a, b *engine.Value) *engine.Value { return a.Sub(b).Abs().Mean() }
