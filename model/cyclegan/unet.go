package cyclegan

import (
	"frost/engine"
	"frost/model/nn"
)

type unetShape struct {
	Width  int `json:"width"`
	Levels int `json:"levels"`
	Variant
}

// unet is pix2pix's generator: each level halves the image, runs the next
// level, and doubles the result.
type unet struct {
	Layers nn.Sequential `param:"model.model"`
	shape  unetShape
}

func newUNet(s unetShape) *unet {
	down := conv4(s.inputs(), s.Width, 2)
	down.NoBias = s.NoBias
	up := nn.NewConvTranspose(conv4(2*s.Width, s.outputs(), 2))
	return &unet{Layers: nn.Sequential{nn.NewConv(down), s.level(1), nn.ReLU, up, nn.Tanh}, shape: s}
}

func (u *unet) Forward(x *engine.Value) *engine.Value { return u.shape.inColour(u.Layers, x) }
func (u *unet) Grid() (multiple, minimum int)         { return 1 << u.shape.Levels, 1 << u.shape.Levels }
func (u *unet) Architecture() any                     { return architecture{UNet: &u.shape} }

func (s unetShape) level(level int) skip {
	outer, inner := widthAt(s.Width, level-1), widthAt(s.Width, level)
	down, up := conv4(outer, inner, 2), conv4(inner, outer, 2)
	down.NoBias, up.NoBias = s.NoBias, s.NoBias
	layers := nn.Sequential{leakyReLU, nn.NewConv(down)}
	if level < s.Levels-1 {
		layers = append(layers, s.norm(inner), s.level(level+1))
		up.In *= 2
	}
	return skip{append(layers, nn.ReLU, nn.NewConvTranspose(up), s.norm(outer))}
}

// skip returns its input's channels followed by its result's.
type skip struct {
	Layers nn.Sequential `param:"model"`
}

func (s skip) Forward(x *engine.Value) *engine.Value { return x.Concat(s.Layers.Forward(x), 3) }
