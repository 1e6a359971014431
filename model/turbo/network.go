// Package turbo is CycleGAN-Turbo: SD-Turbo's VAE and UNet, adapted with LoRA
// and run for one step. A Base is the frozen model, Adapters are what training
// adds to it, and a Network is the two together.
package turbo

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"frost/engine"
	"frost/model/nn"
	"frost/model/weights"
)

// Family names these networks in configs and model files.
const Family = "turbo"

// vaeAlpha is peft's default, which the VAE's adapters were left with. The UNet's alpha is its rank.
const vaeAlpha = 8

// Network translates both ways, with one UNet and a VAE for each direction.
type Network struct {
	UNet *unet `param:"unet"`
	A2B  *vae  `param:"vae"`
	B2A  *vae  `param:"vae_b2a"`
	// Recompute keeps only each block's result for the gradient, in the passes built from now on.
	Recompute bool

	base   *Base
	tuning Tuning
	// own has the frozen tensors that come before the base's.
	own map[string]weights.Stored
}

// newNetwork returns a network without values. rank gives a layer's by its name; 0 means no adapter.
func newNetwork(base *Base, rank func(layer string) int) *Network {
	c := base.Config
	n := &Network{UNet: newUNet(c.UNet, c.VAE.Latent), A2B: newVAE(c.VAE).withSkips(c.VAE), B2A: newVAE(c.VAE).withSkips(c.VAE), base: base}
	for name, l := range nn.Find[*layer]("", n) {
		switch r := rank(name); {
		case l.plain || r < 1:
		case inUNet(name):
			l.adapt(r, 1)
		default:
			l.adapt(r, vaeAlpha/float32(r))
		}
	}
	return n
}

func inUNet(name string) bool { return strings.HasPrefix(name, "unet.") }

// bind sets every parameter from own or else from the base, and returns where each came from.
// Matrices and kernels that do not train stay in their files until a back end asks for them.
func (n *Network) bind(own map[string]weights.Stored, trained nn.Params) (map[string]weights.Stored, error) {
	tensors := n.base.tensors()
	maps.Copy(tensors, own)
	params := nn.ParamsOf("", n)
	if err := params.Fit(tensors); err != nil {
		return nil, err
	}
	for _, param := range params {
		if len(param.Shape) > 1 && !slices.Contains(trained, param) {
			param.Fill = source{tensor: tensors[param.Name]}.fill
		} else {
			param.Data = nn.FromTorch(tensors[param.Name].Tensor())
			param.Touch()
		}
	}
	if err := n.UNet.foldTime(n.base.Config.Scheduler.Steps - 1); err != nil {
		return nil, fmt.Errorf("embed the timestep: %w", err)
	}
	return tensors, nil
}

// merge makes each adapter a part of its layer's weight.
func (n *Network) merge(tensors map[string]weights.Stored) {
	for name, l := range maps.Collect(nn.Find[*layer]("", n)) {
		if l.Down != nil {
			l.Weight.Fill = source{tensors[name+".weight"], tensors[name+downSuffix], tensors[name+upSuffix], l.scale}.fill
			l.Down, l.Up = nil, nil
		}
	}
}

// shrinkage is how many pixels a side of one latent stands for.
const shrinkage = 1 << (levels - 1)

// LatentShape is the shape of the noise for pictures of the given shape.
func (n *Network) LatentShape(pictures engine.Shape) engine.Shape {
	return engine.Shape{pictures[0], pictures[1] / shrinkage, pictures[2] / shrinkage, n.base.Config.VAE.Latent}
}

// Forward translates pictures whose sides are multiples of 8, from domain A if
// side is 0 and from B if it is 1. Text is the other domain's encoded prompt.
// Noise is standard normal, or nil to take the latent's mean.
func (n *Network) Forward(x *engine.Value, side int, text, noise *engine.Value) *engine.Value {
	return n.forward(x, side, func(l *layer) *engine.Value { return l.Forward(text) }, noise)
}

func (n *Network) forward(x *engine.Value, side int, text func(*layer) *engine.Value, noise *engine.Value) *engine.Value {
	p, autoencoder := pass{text, n.Recompute}, n.vaes()[side]
	scaling, signal := n.base.Config.VAE.Scaling, n.base.Config.Scheduler.signal()
	latent, skips := autoencoder.encode(p, x, noise)
	noisy := latent.Scale(scaling)
	clean := noisy.Sub(n.UNet.forward(p, noisy).Scale(float32(math.Sqrt(1 - signal))))
	return autoencoder.decode(p, clean.Scale(1/(scaling*float32(math.Sqrt(signal)))), skips).Clamp(-1, 1)
}

func (n *Network) vaes() []*vae { return []*vae{n.A2B, n.B2A} }

func (n *Network) skips() []*layer { return slices.Concat(n.A2B.skips(), n.B2A.skips()) }
