package train

import (
	"math/rand/v2"

	"frost/engine"
	"frost/model/vision"
)

// define lays out FROST's iteration: three updates of the generators, then two
// of the critics. Each sees the weights that the one before left.
func (r *turboRecipe) define(it *Iteration) {
	c := it.config
	r.network.Recompute = c.Turbo.Recompute
	generators, critics := it.optimiser(r.network.Trained()), it.optimiser(r.criticParams())
	for _, vector := range r.vectors() {
		it.keep(vector.Name, vector.Variable)
	}
	if c.LambdaCycle+c.Turbo.LambdaCycleLPIPS > 0 {
		r.update(it, generators, turboPass.cycle)
	}
	r.update(it, generators, turboPass.deceive)
	if c.LambdaIdentity+c.Turbo.LambdaIdentityLPIPS > 0 {
		r.update(it, generators, turboPass.identity)
	}
	r.update(it, critics, turboPass.spotFakes)
	r.update(it, critics, turboPass.spotPhotos)
}

// update steps o on each side's losses. The engine runs a chain's gradients
// before the next chain starts, so only one's activations are held.
func (r *turboRecipe) update(it *Iteration, o *optimiser, losses func(turboPass) func(batch)) {
	g := it.nextGraph()
	addA, addB := losses(turboPass{r, it, g, 0}), losses(turboPass{r, it, g, 1})
	it.updateInBatches(o, func(b batch) {
		addA(b)
		addB(b)
	})
}

// turboPass is one side's share of an update. Its losses draw what they need in
// g, and then return a function that adds them for one batch.
type turboPass struct {
	*turboRecipe
	it   *Iteration
	g    *engine.Graph
	side int
}

func (p turboPass) cycle() func(batch) {
	c, forth, back := p.it.config, p.noise("cycle"), p.noise("return")
	return func(b batch) {
		images := b.of(p.it.Images[p.side])
		returned := p.translate(p.translate(images, p.side, b.of(forth)), 1-p.side, b.of(back))
		p.compare("cycle", returned, images, b.share*c.LambdaCycle, b.share*c.Turbo.LambdaCycleLPIPS)
	}
}

func (p turboPass) identity() func(batch) {
	c, noise := p.it.config, p.noise("idt")
	return func(b batch) {
		images := b.of(p.it.Images[p.side])
		p.compare("idt", p.translate(images, 1-p.side, b.of(noise)), images, b.share*c.LambdaIdentity, b.share*c.Turbo.LambdaIdentityLPIPS)
	}
}

// deceive translates afresh, for the other domain's critic and for the structure loss.
func (p turboPass) deceive() func(batch) {
	c, other := p.it.config, 1-p.side
	verdict, noise, draws := p.critics[other].Step(p.g), p.noise("gan"), p.augmentation("gan")
	return func(b batch) {
		images := b.of(p.it.Images[p.side])
		fakes := p.translate(images, p.side, b.of(noise))
		p.it.addLoss("gan", p.side, b.share*c.LambdaGAN, verdict(vision.Augment(fakes, b.of(draws)), true))
		if masks := p.it.Masks[p.side]; masks != nil {
			p.it.addLoss("structure", p.side, b.share*c.LambdaMask, structureLoss(images, fakes, b.of(masks)))
		}
		if earlier := p.it.Fakes[other]; earlier != nil {
			fakes = b.g.Detach(earlier).Concat(fakes, 0)
		}
		p.it.Fakes[other] = fakes
	}
}

func (p turboPass) spotFakes() func(batch)  { return p.spot("fake", p.it.Fakes[p.side], false) }
func (p turboPass) spotPhotos() func(batch) { return p.spot("real", p.it.Images[p.side], true) }

func (p turboPass) spot(use string, images *engine.Value, asReal bool) func(batch) {
	verdict, draws := p.critics[p.side].Step(p.g), p.augmentation(use)
	return func(b batch) {
		p.it.addLoss("disc", p.side, b.share*p.it.config.LambdaGAN/2, verdict(vision.Augment(b.of(images), b.of(draws)), asReal))
	}
}

// translate takes images from a side's domain to the other, under that one's prompt.
func (p turboPass) translate(images *engine.Value, from int, noise *engine.Value) *engine.Value {
	return p.network.Forward(images, from, images.Graph().Read(p.texts[1-from]), noise)
}

// compare adds the L1 and LPIPS distances, at those weights.
func (p turboPass) compare(kind string, got, want *engine.Value, l1, lpips float64) {
	if l1 > 0 {
		p.it.addLoss(kind, p.side, l1, meanAbsoluteError(got, want))
	}
	if lpips > 0 {
		p.it.addLoss(kind, p.side, lpips, p.lpips.Distance(got, want))
	}
}

// noise samples the latents of one pass over all the side's images.
func (p turboPass) noise(use string) *engine.Value {
	shape := p.network.LatentShape(p.it.Images[p.side].Shape)
	return p.it.random(p.g, lossName("noise_"+use, p.side), shape, func(values []float32, random *rand.Rand) {
		for i := range values {
			values[i] = float32(random.NormFloat64())
		}
	})
}

func (p turboPass) augmentation(use string) *engine.Value {
	c := p.it.config
	return p.it.random(p.g, lossName("augment_"+use, p.side), engine.Shape{c.Pairs(), vision.AugmentDraws}, func(values []float32, random *rand.Rand) {
		vision.DrawAugment(values, c.CropSize, random)
	})
}
