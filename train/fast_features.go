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

// featureCritics judge pictures by what each stage of a frozen ResNet-18 sees in
// them. That knows animals and seasons already, which a critic of pixels takes
// tens of thousands of steps to learn.
type featureCritics struct {
	network *vision.ResNet
	critics []nn.Sequential // by stage
}

func newFeatureCritics(ctx context.Context, c *config.Config) (*featureCritics, error) {
	files, err := hub.Fetch(ctx, hub.ResNet18)
	if err != nil {
		return nil, fmt.Errorf("pretrained_critic needs ResNet-18, and false does without: %w", err)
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
		f.critics = append(f.critics, fast.NewFeatureCritic(channels, 2*c.DiscriminatorWidth))
	}
	return f, nil
}

func (f *featureCritics) params() nn.Params { return nn.ParamsOf("critic", f.critics) }

// addFoolingLosses runs the network once for both steps, so there is no pool.
func (f *featureCritics) addFoolingLosses(it *Iteration) func(*engine.Graph) {
	const criticSpeed = 3 // they are small, and their input does not change under them
	share := 1 / float64(len(f.critics))
	photos, fakes := f.see(joined(it.Images)), f.see(joined(it.Fakes))
	for stage, critic := range f.critics {
		it.addFoolingLoss(share, critic.Forward(fakes[stage]))
	}
	return func(g *engine.Graph) {
		for stage, critic := range f.critics {
			it.addJudgingLoss(share, critic.Forward(g.Detach(photos[stage]).Concat(g.Detach(fakes[stage]), 0)))
		}
		o := it.optimiser(f.params())
		o.rateScale = criticSpeed
		it.update(o)
	}
}

func (f *featureCritics) see(images *engine.Value) [3]*engine.Value {
	const toUnitSize = 0.4
	features := f.network.Features(images)
	for stage := range features {
		features[stage] = features[stage].Scale(toUnitSize)
	}
	return features
}
