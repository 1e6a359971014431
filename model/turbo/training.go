package turbo

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"frost/engine"
	"frost/model/nn"
	"frost/model/weights"
)

// firstSkipWeight is every weight of a new skip convolution.
const firstSkipWeight = 1e-5

// Tuning says what trains, besides the UNet's first convolution.
type Tuning struct {
	UNetRank int `json:"unet_rank"`
	VAERank  int `json:"vae_rank"`
	// TrainSkips trains the skip convolutions whole, and not only their adapters.
	TrainSkips bool `json:"-"`
}

// NewNetwork returns a network to train, which awaits Init or Load.
func NewNetwork(base *Base, tuning Tuning) (*Network, error) {
	if !counts(tuning.UNetRank, tuning.VAERank) {
		return nil, fmt.Errorf("the LoRA ranks are %d and %d; both must be from 1 to 65536", tuning.UNetRank, tuning.VAERank)
	}
	n := newNetwork(base, func(layer string) int {
		if inUNet(layer) {
			return tuning.UNetRank
		}
		return tuning.VAERank
	})
	n.tuning = tuning
	own := map[string]weights.Stored{}
	for _, param := range n.added() {
		own[param.Name] = blank(param)
	}
	return n, n.startFrom(own)
}

// startFrom binds the parameters, and keeps those of own that no variable has taken over.
func (n *Network) startFrom(own map[string]weights.Stored) error {
	trained := n.Trained()
	if _, err := n.bind(own, trained); err != nil {
		return err
	}
	n.own = maps.Clone(own)
	for _, param := range trained {
		delete(n.own, param.Name)
	}
	return nil
}

// blank returns zeros for an adapter, and a new skip's weights for a skip.
func blank(param nn.Param) weights.Stored {
	value := float32(firstSkipWeight)
	if isAdapter(param.Name) {
		value = 0
	}
	return weights.Store(weights.Tensor{Shape: nn.TorchShape(param.Shape), Data: slices.Repeat([]float32{value}, param.Shape.Len())})
}

func isAdapter(name string) bool {
	return strings.HasSuffix(name, downSuffix) || strings.HasSuffix(name, upSuffix)
}

// added lists the parameters that the base does not have.
func (n *Network) added() nn.Params {
	return slices.DeleteFunc(nn.ParamsOf("", n), func(p nn.Param) bool { return !isAdapter(p.Name) && !n.isSkip(p.Variable) })
}

func (n *Network) isSkip(v *engine.Variable) bool {
	return slices.ContainsFunc(n.skips(), func(l *layer) bool { return l.Weight == v })
}

// Trained lists each parameter that trains, once.
func (n *Network) Trained() nn.Params {
	return slices.DeleteFunc(nn.ParamsOf("", n), func(p nn.Param) bool {
		first := p.Variable == n.UNet.In.Weight || p.Variable == n.UNet.In.Bias
		return !first && !isAdapter(p.Name) && (!n.tuning.TrainSkips || !n.isSkip(p.Variable))
	})
}

// Init draws each adapter's first matrix from N(0, 1/rank²). Its second is
// zero, so a new network starts as the base.
func (n *Network) Init(seed uint64) {
	for _, param := range n.Trained() {
		if strings.HasSuffix(param.Name, downSuffix) {
			random, rank := param.Random(seed), float64(param.Shape[0])
			for i := range param.Data {
				param.Data[i] = float32(random.NormFloat64() / rank)
			}
			param.Touch()
		}
	}
}

// Load continues from a model's adapters. Call it before any graph is compiled.
func (n *Network) Load(adapters *Adapters) error {
	if got := adapters.Tuning(); got.UNetRank != n.tuning.UNetRank || got.VAERank != n.tuning.VAERank {
		return fmt.Errorf("has LoRA ranks of %d in the UNet and %d in the VAE, not %d and %d; set lora_rank_unet and lora_rank_vae to match",
			got.UNetRank, got.VAERank, n.tuning.UNetRank, n.tuning.VAERank)
	}
	if err := adapters.checkFinite(); err != nil {
		return err
	}
	return n.startFrom(adapters.tensors)
}

// Generator returns one direction of the network, which follows its training.
func (n *Network) Generator(side int) Generator { return live{network: n, side: side} }

// live runs a network with its adapters apart.
type live struct {
	generator
	network *Network
	side    int
}

func (live) Ready(string) error  { return nil }
func (live) Adapters() *Adapters { return nil }
func (l live) Architecture() any { return l.network.tuning }

func (l live) Tensors() map[string]weights.Lazy {
	tensors := lazily(l.network.own)
	for _, param := range l.network.Trained() {
		values := func() []float32 { return nn.ToTorch(param.Shape, param.Data).Data }
		tensors[param.Name] = weights.Lazy{Shape: nn.TorchShape(param.Shape), Values: values}
	}
	return tensors
}

func (l live) ForwardPrompted(x *engine.Value) (*engine.Value, nn.Fill) {
	n, g := l.network, x.Graph()
	text, noise := g.Input(n.base.textShape()...), g.Input(n.LatentShape(x.Shape)...)
	return n.Forward(x, l.side, text, noise), func(ctx context.Context, _ engine.Backend, feed *engine.Feed, prompt string, seed uint64) error {
		encoded, err := n.base.Encode(ctx, prompt)
		if err != nil {
			return err
		}
		copy(feed.Of(text), encoded.Data)
		drawNoise(feed.Of(noise), seed)
		return nil
	}
}
