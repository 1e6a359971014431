package turbo

import (
	"context"
	"math/rand/v2"

	"frost/engine"
	"frost/model/nn"
	"frost/model/weights"
)

// Generator is one direction of a turbo model.
type Generator interface {
	nn.Prompted
	// Ready opens the base, which is where OpenBase looks. Call it before a forward pass.
	Ready(base string) error
	// Tensors returns what a model file holds: both directions, without the base.
	Tensors() map[string]weights.Lazy
	// Adapters is nil for a network in training.
	Adapters() *Adapters
}

// generator has what all generators share.
type generator struct{}

func (generator) Grid() (multiple, minimum int) { return shrinkage, shrinkage }

func (generator) Forward(*engine.Value) *engine.Value {
	panic("turbo: a generator needs a prompt; call ForwardPrompted")
}

// drawNoise gives seed 0 zeros, which select the latent's mean.
func drawNoise(noise []float32, seed uint64) {
	if seed == 0 {
		clear(noise)
		return
	}
	random := rand.New(rand.NewPCG(seed, 0))
	for i := range noise {
		noise[i] = float32(random.NormFloat64())
	}
}

// merged runs stored adapters as a part of the base's weights.
type merged struct {
	generator
	adapters *Adapters
	side     int
}

func (m merged) Ready(base string) error          { return m.adapters.ready(base) }
func (m merged) Adapters() *Adapters              { return m.adapters }
func (m merged) Architecture() any                { return m.adapters.Tuning() }
func (m merged) Tensors() map[string]weights.Lazy { return lazily(m.adapters.tensors) }

// ForwardPrompted takes the prompt as the keys and values that each attention makes of it.
func (m merged) ForwardPrompted(x *engine.Value) (*engine.Value, nn.Fill) {
	n, g := m.adapters.network, x.Graph()
	noise, inputs := g.Input(n.LatentShape(x.Shape)...), map[*layer]*engine.Value{}
	y := n.forward(x, m.side, func(l *layer) *engine.Value {
		inputs[l] = g.Input(1, 1, n.base.Config.Text.Positions, l.Weight.Shape[0])
		return inputs[l]
	}, noise)
	return y, func(ctx context.Context, _ engine.Backend, feed *engine.Feed, prompt string, seed uint64) error {
		projected, err := m.adapters.prompts.get(prompt, func() (projections, error) { return n.project(ctx, prompt) })
		if err != nil {
			return err
		}
		for l, input := range inputs {
			copy(feed.Of(input), projected[l])
		}
		drawNoise(feed.Of(noise), seed)
		return nil
	}
}

// projections holds a prompt as each layer that reads it gives it back.
type projections map[*layer][]float32

func (n *Network) project(ctx context.Context, prompt string) (projections, error) {
	encoded, err := n.base.Encode(ctx, prompt)
	if err != nil {
		return nil, err
	}
	g, outputs := engine.NewGraph(), map[*layer]*engine.Value{}
	text := g.Constant(encoded.Data, encoded.Shape...)
	for _, block := range nn.Find[*transformer]("", n.UNet) {
		for _, l := range []*layer{block.Cross.Key, block.Cross.Value} {
			outputs[l] = l.once(text)
			g.Output(outputs[l])
		}
	}
	feed, err := evaluate(g)
	if err != nil {
		return nil, err
	}
	projected := projections{}
	for l, output := range outputs {
		projected[l] = feed.Of(output)
	}
	return projected, nil
}
