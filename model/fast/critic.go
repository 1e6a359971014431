package fast

import (
	"frost/engine"
	"frost/model/nn"
)

// A critic serves both domains, which halves its weights and doubles its batch.
// It maps [n, h, w, c] to unbounded scores [n, h', w', 2]: how much each patch
// looks like a real one of domain A, and of domain B.

// PatchCritic judges pixels. Its norms hide how light a picture is, which is most
// of what tells night from day, so a branch without them judges each patch's colour.
type PatchCritic struct {
	Texture nn.Sequential `param:"texture"`
	Colour  nn.Sequential `param:"colour"`
	patch   int
}

// NewPatchCritic returns a critic that halves pictures layers times. Its parameters await Init.
func NewPatchCritic(width, layers int) *PatchCritic {
	colour := nn.Sequential{
		nn.NewConv(nn.ConvShape{In: 3, Out: width, Kernel: 1}), nn.LeakyReLU(slope),
		nn.NewConv(nn.ConvShape{In: width, Out: 2, Kernel: 1}),
	}
	return &PatchCritic{newTextureCritic(width, layers), colour, 1 << layers}
}

// Forward scores images [n, h, w, 3].
func (c *PatchCritic) Forward(x *engine.Value) *engine.Value {
	texture := c.Texture.Forward(x)
	colour := c.Colour.Forward(x.AvgPool(c.patch))
	if colour.Shape.Len() < texture.Shape.Len() { // pooling has dropped a part of a patch
		colour = colour.Nearest(texture.Shape[1], texture.Shape[2])
	}
	return texture.Add(colour)
}

func newTextureCritic(width, layers int) nn.Sequential {
	leaky := nn.LeakyReLU(slope)
	critic := nn.Sequential{nn.NewConv(nn.ConvShape{In: 3, Out: width, Kernel: 4, Stride: 2, Pad: 1}), leaky}
	in := width
	for layer := 1; layer <= layers; layer++ {
		conv := nn.ConvShape{In: in, Out: min(2*in, 4*width), Kernel: 3, Stride: 2, Pad: 1, NoBias: true}
		if layer == layers {
			conv.Stride = 1
		}
		critic, in = append(critic, nn.NewConv(conv), nn.InstanceNorm{}, leaky), conv.Out
	}
	return append(critic, nn.NewConv(nn.ConvShape{In: in, Out: 2, Kernel: 3, Pad: 1}))
}

// NewFeatureCritic returns a critic of a pretrained network's feature map, as
// in Projected GAN (Sauer et al., 2021). Its parameters await Init.
func NewFeatureCritic(channels, width int) nn.Sequential {
	leaky := nn.LeakyReLU(slope)
	return nn.Sequential{
		nn.NewConv(nn.ConvShape{In: channels, Out: width, Kernel: 1}), leaky,
		nn.NewConv(nn.ConvShape{In: width, Out: width, Kernel: 3, Pad: 1}), leaky,
		nn.NewConv(nn.ConvShape{In: width, Out: 2, Kernel: 1}),
	}
}
