package fast

import (
	"math"

	"frost/engine"
	"frost/model/nn"
)

// slope is that of every leaky ReLU.
const slope = 0.2

// mirrored is a convolution whose input is mirrored by one pixel. Zeros would
// tell the deep levels where a crop's edge is, which a whole photo does not.
type mirrored nn.Conv

func newMirrored(in, out, kernel, stride int) mirrored {
	return mirrored(*nn.NewConv(nn.ConvShape{In: in, Out: out, Kernel: kernel, Stride: stride}))
}

func (m mirrored) Forward(x *engine.Value) *engine.Value {
	return (*nn.Conv)(&m).Forward(x.ReflectPad(1))
}

// block refines a map without changing its shape. Only its branch is
// normalised, so the map keeps the picture's own colour and light.
type block struct {
	First      mirrored        `param:"first"`
	FirstNorm  nn.InstanceNorm `param:"first_norm"`
	Second     mirrored        `param:"second"`
	SecondNorm scaledNorm      `param:"second_norm"`
}

func newBlocks(count, channels int) nn.Sequential {
	conv := func() mirrored {
		return mirrored(*nn.NewConv(nn.ConvShape{In: channels, Out: channels, Kernel: 3, NoBias: true}))
	}
	blocks := make(nn.Sequential, count)
	for i := range blocks {
		blocks[i] = block{conv(), nn.NewAffineNorm(channels), conv(), scaledNorm{nn.NewAffineNorm(channels).Scale}}
	}
	return blocks
}

func (b block) Forward(x *engine.Value) *engine.Value {
	branch := b.FirstNorm.Forward(b.First.Forward(x)).ReLU()
	return x.Add(b.SecondNorm.Forward(b.Second.Forward(branch)))
}

// scaledNorm is an instance norm without a shift, which later norms would mostly cancel.
type scaledNorm struct {
	Scale *engine.Variable `param:"weight"`
}

func (n scaledNorm) Forward(x *engine.Value) *engine.Value {
	return nn.InstanceNorm{Scale: n.Scale, Shift: engine.NewVariable(n.Scale.Shape...)}.Forward(x)
}

// level works at half the size of its input, with help from the levels inside it.
type level struct {
	Down   mirrored      `param:"down"`
	Before nn.Sequential `param:"before"`
	Inner  *level        `param:"inner"`
	After  nn.Sequential `param:"after"`
}

func (l *level) Forward(x *engine.Value) *engine.Value {
	x = l.Before.Forward(l.Down.Forward(x).LeakyReLU(slope))
	if l.Inner != nil {
		x = x.Add(nn.DoubleBilinear(l.Inner.Forward(x)))
	}
	return l.After.Forward(x)
}

// doubling repeats each pixel 2×2 and then convolves 3×3, which leaves no
// checkerboard whatever its weights. Its weight is [in, 3, 3, out].
type doubling nn.ConvTranspose

func newDoubling(in, out int) doubling {
	return doubling(*nn.NewConvTranspose(nn.ConvShape{In: in, Out: out, Kernel: 3}))
}

// Forward repeats the kernel's taps instead of the pixels, for 4/9 of the work.
func (d doubling) Forward(x *engine.Value) *engine.Value {
	g := x.Graph()
	kernel := g.Read(d.Weight).Resample(func(int) engine.Taps {
		tap := func(source int) engine.Tap { return engine.Tap{Source: source, Weight: 1} }
		return engine.Taps{{tap(0)}, {tap(0), tap(1)}, {tap(1), tap(2)}, {tap(2)}}
	})
	return x.ReflectPad(1).ConvTranspose(kernel, g.Read(d.Bias), engine.Window{Stride: 2, Pad: 3}, 2*x.Shape[1], 2*x.Shape[2])
}

// Init draws the parameters of this package's networks. Kernels keep their
// input's variance, as most have no norm after them, and norms start small, so
// that each block adds little at first.
func Init(params nn.Params, seed uint64) {
	const drawn, normScale = 0.02, 0.4
	params.Init(seed)
	for _, param := range params {
		if len(param.Shape) == 1 {
			scale(param.Variable, normScale)
		} else {
			scale(param.Variable, float32(1/(drawn*math.Sqrt(float64(param.Shape[1:].Len())))))
		}
	}
}

func scale(v *engine.Variable, factor float32) {
	for i := range v.Data {
		v.Data[i] *= factor
	}
	v.Touch()
}
