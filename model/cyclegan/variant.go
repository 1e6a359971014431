package cyclegan

import (
	"frost/engine"
	"frost/model/nn"
)

// Norm is the kind of normalisation after a generator's convolutions.
type Norm string

// The norms. Batch norm on one image, in the training mode in which CycleGAN
// also tests, is AffineNorm.
const (
	InstanceNorm Norm = ""
	AffineNorm   Norm = "affine"
	NoNorm       Norm = "none"
)

// Variant holds the options that both generators have. The zero value is standard.
type Variant struct {
	Norm Norm `json:"norm,omitempty"`
	// NoBias leaves the bias out of every convolution but the last.
	NoBias bool `json:"no_bias,omitempty"`
	// GreyIn and GreyOut give the network one channel at that end.
	GreyIn  bool `json:"grey_in,omitempty"`
	GreyOut bool `json:"grey_out,omitempty"`
}

func (v Variant) norm(channels int) nn.Layer {
	switch v.Norm {
	case AffineNorm:
		return nn.NewAffineNorm(channels)
	case NoNorm:
		return nn.Identity
	default:
		return nn.InstanceNorm{}
	}
}

func (v Variant) inputs() int  { return imageChannels(v.GreyIn) }
func (v Variant) outputs() int { return imageChannels(v.GreyOut) }

func imageChannels(grey bool) int {
	if grey {
		return 1
	}
	return 3
}

// inColour runs a network from RGB to RGB, even if an end of it is grey.
func (v Variant) inColour(network nn.Layer, x *engine.Value) *engine.Value {
	if v.GreyIn {
		luma := x.Graph().Constant([]float32{0.299, 0.587, 0.114}, 1, 1, 1, 3)
		x = x.Conv(luma, nil, engine.Window{Stride: 1})
	}
	y := network.Forward(x)
	if v.GreyOut {
		y = y.Concat(y, 3).Concat(y, 3)
	}
	return y
}

// The U-Net and the PatchGAN share their activation, kernel and widths.
var leakyReLU = nn.LeakyReLU(0.2)

func conv4(in, out, stride int) nn.ConvShape {
	return nn.ConvShape{In: in, Out: out, Kernel: 4, Stride: stride, Pad: 1}
}

// widthAt doubles with each level, up to eight times the first.
func widthAt(width, level int) int { return width << min(level, 3) }
