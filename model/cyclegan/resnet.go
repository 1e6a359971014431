// Package cyclegan has the networks of Zhu et al.'s CycleGAN: the ResNet and
// U-Net generators and the PatchGAN discriminator. Their layers sit at the
// indices of the published checkpoints, so parameter names agree with those.
package cyclegan

import (
	"slices"

	"frost/engine"
	"frost/model/nn"
)

// Family names these networks in configs and model files.
const Family = "cyclegan"

// ResNetShape describes a ResNet generator. Width and Blocks alone give the
// standard one; the rest covers what other people's checkpoints contain.
type ResNetShape struct {
	Width  int `json:"width"`
	Blocks int `json:"blocks"`
	Variant
	// Dropout leaves room for a dropout layer in each block. It is never applied.
	Dropout bool `json:"dropout,omitempty"`
	// ZeroPad pads with zeros inside the blocks instead of mirroring.
	ZeroPad bool `json:"zero_pad,omitempty"`
	// BlurDown and BlurUp replace strides by CUT's antialiasing filters.
	BlurDown bool `json:"blur_down,omitempty"`
	BlurUp   bool `json:"blur_up,omitempty"`
}

// ResNet halves an image twice, refines it in residual blocks and doubles it twice.
type ResNet struct {
	Layers nn.Sequential `param:"model"`
	shape  ResNetShape
}

// NewResNet returns a generator whose parameters await Init or Load.
func NewResNet(s ResNetShape) *ResNet {
	w := s.Width
	return &ResNet{Layers: s.around(s.blocks(4*w), [5]int{w, 2 * w, 4 * w, 2 * w, w}), shape: s}
}

// around puts the blocks between the halvings and the doublings. The widths are
// those at each resolution in turn.
func (s ResNetShape) around(blocks nn.Sequential, widths [5]int) nn.Sequential {
	return slices.Concat(
		nn.Sequential{nn.ReflectPad(3), nn.NewConv(nn.ConvShape{In: s.inputs(), Out: widths[0], Kernel: 7, NoBias: s.NoBias}), s.norm(widths[0]), nn.ReLU},
		s.down(widths[0], widths[1]),
		s.down(widths[1], widths[2]),
		blocks,
		s.up(widths[2], widths[3]),
		s.up(widths[3], widths[4]),
		nn.Sequential{nn.ReflectPad(3), nn.NewConv(nn.ConvShape{In: widths[4], Out: s.outputs(), Kernel: 7}), nn.Tanh},
	)
}

// Forward translates images [n, h, w, 3].
func (r *ResNet) Forward(x *engine.Value) *engine.Value { return r.shape.inColour(r.Layers, x) }

// Grid implements nn.Generator. The blocks need two pixels to mirror one.
func (*ResNet) Grid() (multiple, minimum int) { return 4, 8 }

// Architecture implements nn.Generator.
func (r *ResNet) Architecture() any { return architecture{ResNet: &r.shape} }

func (s ResNetShape) conv3(in, out, stride int) nn.ConvShape {
	return nn.ConvShape{In: in, Out: out, Kernel: 3, Stride: stride, Pad: 1, NoBias: s.NoBias}
}

func (s ResNetShape) down(in, out int) nn.Sequential {
	if s.BlurDown {
		return nn.Sequential{nn.NewConv(s.conv3(in, out, 1)), s.norm(out), nn.ReLU, nn.Func(nn.BlurDown)}
	}
	return nn.Sequential{nn.NewConv(s.conv3(in, out, 2)), s.norm(out), nn.ReLU}
}

func (s ResNetShape) up(in, out int) nn.Sequential {
	if s.BlurUp {
		return nn.Sequential{nn.Func(nn.DoubleBilinear), nn.NewConv(s.conv3(in, out, 1)), s.norm(out), nn.ReLU}
	}
	return nn.Sequential{nn.NewConvTranspose(s.conv3(in, out, 2)), s.norm(out), nn.ReLU}
}

func (s ResNetShape) blocks(channels int) nn.Sequential {
	half := func() nn.Sequential {
		conv := s.conv3(channels, channels, 1)
		if s.ZeroPad {
			return nn.Sequential{nn.NewConv(conv), s.norm(channels)}
		}
		conv.Pad = 0
		return nn.Sequential{nn.ReflectPad(1), nn.NewConv(conv), s.norm(channels)}
	}
	between := nn.Sequential{nn.ReLU}
	if s.Dropout {
		between = append(between, nn.Identity)
	}
	blocks := make(nn.Sequential, s.Blocks)
	for i := range blocks {
		blocks[i] = residual{slices.Concat(half(), between, half())}
	}
	return blocks
}

// residual refines a feature map without changing its shape.
type residual struct {
	Layers nn.Sequential `param:"conv_block"`
}

func (r residual) Forward(x *engine.Value) *engine.Value { return x.Add(r.Layers.Forward(x)) }
