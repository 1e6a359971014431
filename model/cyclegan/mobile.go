package cyclegan

import (
	"frost/engine"
	"frost/model/nn"
)

// mobileShape describes the generator of Li et al.'s GAN Compression: a ResNet
// with separable convolutions in its blocks, and a width searched for each layer.
type mobileShape struct {
	Widths [5]int `json:"widths"` // at each resolution in turn
	Inner  []int  `json:"inner"`  // in the middle of each block
	Variant
}

type mobileResNet struct {
	Layers nn.Sequential `param:"model"`
	shape  mobileShape
}

func newMobileResNet(s mobileShape) *mobileResNet {
	trunk, blocks := s.Widths[2], make(nn.Sequential, len(s.Inner))
	for i, inner := range s.Inner {
		blocks[i] = residual{nn.Sequential{
			nn.ReflectPad(1), s.separable(trunk, inner), s.norm(inner), nn.ReLU, nn.Identity,
			nn.ReflectPad(1), s.separable(inner, trunk), s.norm(trunk),
		}}
	}
	return &mobileResNet{ResNetShape{Variant: s.Variant}.around(blocks, s.Widths), s}
}

func (m *mobileResNet) Forward(x *engine.Value) *engine.Value { return m.shape.inColour(m.Layers, x) }
func (*mobileResNet) Grid() (multiple, minimum int)           { return (*ResNet)(nil).Grid() }
func (m *mobileResNet) Architecture() any                     { return architecture{Mobile: &m.shape} }

type separable struct {
	Layers nn.Sequential `param:"conv"`
}

func (s mobileShape) separable(in, out int) separable {
	return separable{nn.Sequential{
		(*depthwise)(nn.NewConv(nn.ConvShape{In: 1, Out: in, Kernel: 3, NoBias: s.NoBias})),
		s.norm(in),
		nn.NewConv(nn.ConvShape{In: in, Out: out, Kernel: 1, NoBias: s.NoBias}),
	}}
}

func (s separable) Forward(x *engine.Value) *engine.Value { return s.Layers.Forward(x) }

// depthwise convolves each channel with a kernel of its own.
type depthwise nn.Conv

func (d *depthwise) Forward(x *engine.Value) *engine.Value {
	var bias *engine.Value
	if d.Bias != nil {
		bias = x.Graph().Read(d.Bias)
	}
	return x.Depthwise(x.Graph().Read(d.Weight), bias, engine.Window{Stride: 1})
}
