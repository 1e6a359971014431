package train

import (
	"context"
	"fmt"

	"frost/engine"
	"frost/internal/hub"
	"frost/model/fast"
	"frost/model/nn"
	"frost/model/vision"
	"frost/model/weights"
	"frost/train/config"
)

// verdicts picks, from a critic's scores, those of one group of a batch as one domain.
func (it *Iteration) verdicts(scores *engine.Value, group, domain int) *engine.Value {
	n := it.config.Pairs()
	return scores.Slice(0, group*n, (group+1)*n).Slice(3, domain, domain+1)
}

// addFoolingLoss takes the scores of the fakes of domain A, then of B.
func (it *Iteration) addFoolingLoss(kind string, weight float64, scores *engine.Value) {
	for side := range sides {
		it.addLoss(kind, side, weight, leastSquares(it.verdicts(scores, 1-side, 1-side), 1))
	}
}

// addJudgingLoss takes the scores of the photos of domains A and B, then of their fakes.
func (it *Iteration) addJudgingLoss(kind string, weight float64, scores *engine.Value) {
	for side := range sides {
		photos, fakes := it.verdicts(scores, side, side), it.verdicts(scores, len(sides)+side, side)
		it.addLoss(kind, side, weight/2, leastSquares(photos, 1).Add(leastSquares(fakes, 0)))
	}
}

// featureCritics judge pictures by what each stage of a frozen ResNet-18 sees in
// them. That knows animals and seasons already, which a critic of pixels takes
// tens of thousands of steps to learn.
type featureCritics struct {
	Critics []nn.Sequential `param:"critic"`
	network *vision.ResNet
}

func newFeatureCritics(ctx context.Context, c *config.Config) (*featureCritics, error) {
	files, err := hub.Fetch(ctx, hub.ResNet18)
	if err != nil {
		return nil, fmt.Errorf("lambda_features needs ResNet-18, and 0 does without: %w", err)
	}
	file, err := weights.Read(files.Weights())
	if err != nil {
		return nil, err
	}
	f := &featureCritics{network: vision.NewResNet()}
	if err := f.network.Load(file.Tensors); err != nil {
		return nil, fmt.Errorf("%s: %w", files.Weights(), err)
	}
	for _, channels := range vision.ResNetChannels {
		f.Critics = append(f.Critics, fast.NewFeatureCritic(channels, 2*c.DiscriminatorWidth))
	}
	return f, nil
}

// addFoolingLosses returns each stage's view of the photos and of the fakes,
// which the critics' own step uses again.
func (f *featureCritics) addFoolingLosses(it *Iteration, photos, fakes *engine.Value) (seen [][2]*engine.Value) {
	const toUnitSize = 0.4
	ofPhotos, ofFakes := f.network.Features(photos), f.network.Features(fakes)
	for stage, critic := range f.Critics {
		seen = append(seen, [2]*engine.Value{ofPhotos[stage].Scale(toUnitSize), ofFakes[stage].Scale(toUnitSize)})
		it.addFoolingLoss("gan_features", it.config.Fast.LambdaFeatures/float64(len(f.Critics)), critic.Forward(seen[stage][1]))
	}
	return seen
}

func (f *featureCritics) addJudgingLosses(it *Iteration, g *engine.Graph, seen [][2]*engine.Value) {
	for stage, critic := range f.Critics {
		both := g.Detach(seen[stage][0]).Concat(g.Detach(seen[stage][1]), 0)
		it.addJudgingLoss("disc_features", 1/float64(len(f.Critics)), critic.Forward(both))
	}
}
