package train

import (
	"context"

	"frost/engine"
	"frost/model/fast"
	"frost/model/nn"
	"frost/train/config"
)

// fastCritics tell photos from fakes. Each serves both domains, and so takes
// them in one batch: A's pictures, then B's.
type fastCritics interface {
	params() nn.Params
	// addFoolingLosses adds the generators' losses. The function that it returns
	// adds the critics' own losses and update to a later graph.
	addFoolingLosses(it *Iteration) (train func(g *engine.Graph))
}

func newFastCritics(ctx context.Context, c *config.Config) (fastCritics, error) {
	if c.Fast.PretrainedCritic {
		return newFeatureCritics(ctx, c)
	}
	return pixelCritic{fast.NewPatchCritic(c.DiscriminatorWidth, c.DiscriminatorLayers)}, nil
}

func joined(domains [2]*engine.Value) *engine.Value { return domains[0].Concat(domains[1], 0) }

// verdicts picks, from a critic's scores, those of one group of a batch as one domain.
func (it *Iteration) verdicts(scores *engine.Value, group, domain int) *engine.Value {
	n := it.config.Pairs()
	return scores.Slice(0, group*n, (group+1)*n).Slice(3, domain, domain+1)
}

// addFoolingLoss takes a critic's share of the loss, and its scores of the fakes.
func (it *Iteration) addFoolingLoss(share float64, scores *engine.Value) {
	for side := range sides {
		it.addLoss("gan", side, share*it.config.LambdaGAN, leastSquares(it.verdicts(scores, 1-side, 1-side), 1))
	}
}

// addJudgingLoss takes the scores of the photos, then of the fakes.
func (it *Iteration) addJudgingLoss(share float64, scores *engine.Value) {
	for side := range sides {
		photos, fakes := it.verdicts(scores, side, side), it.verdicts(scores, len(sides)+side, side)
		it.addLoss("disc", side, share/2, leastSquares(photos, 1).Add(leastSquares(fakes, 0)))
		// Once most horses are striped, fakes alone no longer teach that a plain one is wrong.
		if weight := it.config.Fast.LambdaSource; weight > 0 {
			it.addLoss("source", side, weight*share/2, leastSquares(it.verdicts(scores, 1-side, side), 0))
		}
	}
}

// pixelCritic learns from nothing but the training pictures.
type pixelCritic struct{ network *fast.PatchCritic }

func (p pixelCritic) params() nn.Params { return nn.ParamsOf("critic", p.network) }

func (p pixelCritic) addFoolingLosses(it *Iteration) func(*engine.Graph) {
	it.addFoolingLoss(1, p.network.Forward(joined(it.Fakes)))
	return func(g *engine.Graph) {
		photos := g.Detach(it.Images[0]).Concat(g.Detach(it.Images[1]), 0)
		fakes := it.pooled(0, g.Detach(it.Fakes[0])).Concat(it.pooled(1, g.Detach(it.Fakes[1])), 0)
		it.addJudgingLoss(1, p.network.Forward(photos.Concat(fakes, 0)))
		it.update(it.optimiser(p.params()))
	}
}
