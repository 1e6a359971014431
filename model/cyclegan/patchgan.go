package cyclegan

import (
	"frost/engine"
	"frost/model/nn"
)

// PatchGAN scores how real each overlapping patch of an image looks.
type PatchGAN struct {
	Layers nn.Sequential `param:"model"`
}

// NewPatchGAN returns a discriminator with the given number of stride-2 layers;
// three see patches of 70×70. Images need sides of at least 3·2^layers. Its
// parameters await Init or Load.
func NewPatchGAN(width, layers int) *PatchGAN {
	chain := nn.Sequential{nn.NewConv(conv4(3, width, 2)), leakyReLU}
	for level := 1; level <= layers; level++ {
		conv := conv4(widthAt(width, level-1), widthAt(width, level), 2)
		if level == layers {
			conv.Stride = 1
		}
		chain = append(chain, nn.NewConv(conv), nn.InstanceNorm{}, leakyReLU)
	}
	return &PatchGAN{append(chain, nn.NewConv(conv4(widthAt(width, layers), 1, 1)))}
}

// Forward maps images [n, h, w, 3] to unbounded scores [n, h', w', 1].
func (p *PatchGAN) Forward(x *engine.Value) *engine.Value { return p.Layers.Forward(x) }
