package vision

import (
	"fmt"

	"frost/engine"
	"frost/model/nn"
)

// Inception is the Inception-v3 of FID: TensorFlow's graph of 2015-12-05, under
// the names of pytorch-fid's port. Its batch norms are folded into the convolutions.
type Inception struct {
	layers nn.Sequential
	units  map[string]*unit
}

// InceptionSide is the side of the images that Inception is made for.
const InceptionSide = 299

// NewInception returns a network whose parameters await Load.
func NewInception() *Inception {
	n := &Inception{units: map[string]*unit{}}
	n.layers = nn.Sequential{
		n.unit("Conv2d_1a_3x3", 3, halving(32)), n.unit("Conv2d_2a_3x3", 32, unpadded(32)), n.unit("Conv2d_2b_3x3", 32, same(64, 3, 3)), halvingPool,
		n.unit("Conv2d_3b_1x1", 64, point(80)), n.unit("Conv2d_4a_3x3", 80, unpadded(192)), halvingPool,
		n.mixed("5b", 192).coarse(32), n.mixed("5c", 256).coarse(64), n.mixed("5d", 288).coarse(64),
		n.mixed("6a", 288).firstHalving(),
		n.mixed("6b", 768).factored(128), n.mixed("6c", 768).factored(160), n.mixed("6d", 768).factored(160), n.mixed("6e", 768).factored(192),
		n.mixed("7a", 768).secondHalving(),
		n.mixed("7b", 1280).expanded(false), n.mixed("7c", 2048).expanded(true),
	}
	return n
}

// Forward maps images [n, 299, 299, 3], as (byte − 128)/128, to features [n, 2048].
func (n *Inception) Forward(x *engine.Value) *engine.Value { return n.layers.Forward(x).MeanOver(1, 3) }

// kernel describes a unit's convolution.
type kernel struct {
	out, height, width, stride int
	padded                     bool
}

func same(out, height, width int) kernel { return kernel{out, height, width, 1, true} }
func point(out int) kernel               { return same(out, 1, 1) }
func unpadded(out int) kernel            { return kernel{out, 3, 3, 1, false} }
func halving(out int) kernel             { return kernel{out, 3, 3, 2, false} }

// unit is a convolution and a ReLU.
type unit struct {
	Weight *engine.Variable `param:"conv.weight"`
	Bias   *engine.Variable `param:"conv.bias"`
	kernel
}

func (n *Inception) unit(name string, in int, k kernel) *unit {
	n.units[name] = &unit{&engine.Variable{Shape: engine.Shape{k.out, k.height, k.width, in}}, &engine.Variable{Shape: engine.Shape{k.out}}, k}
	return n.units[name]
}

func (u *unit) Forward(x *engine.Value) *engine.Value { return u.convolve(x).ReLU() }

func (u *unit) convolve(x *engine.Value) *engine.Value {
	window := engine.Window{Stride: u.stride}
	if u.height != u.width {
		x = x.ZeroPad(u.height/2, u.height/2, u.width/2, u.width/2)
	} else if u.padded {
		window.Pad = u.height / 2
	}
	return x.Conv(x.Graph().Read(u.Weight), x.Graph().Read(u.Bias), window)
}

// branches join their results along the channels.
type branches []nn.Layer

func (b branches) Forward(x *engine.Value) *engine.Value {
	if len(b) == 1 {
		return b[0].Forward(x)
	}
	return b[:len(b)/2].Forward(x).Concat(b[len(b)/2:].Forward(x), 3)
}

// mixed builds the units of one block.
type mixed struct {
	network *Inception
	prefix  string
	in      int
}

func (n *Inception) mixed(id string, in int) mixed { return mixed{n, "Mixed_" + id + ".branch", in} }

func (m mixed) single(name string, k kernel) *unit { return m.network.unit(m.prefix+name, m.in, k) }

func (m mixed) chain(name string, kernels ...kernel) (layers nn.Sequential) {
	in := m.in
	for i, k := range kernels {
		layers = append(layers, m.network.unit(fmt.Sprintf("%s%s_%d", m.prefix, name, i+1), in, k))
		in = k.out
	}
	return layers
}

func (m mixed) coarse(pooled int) branches {
	return branches{
		m.single("1x1", point(64)),
		m.chain("5x5", point(48), same(64, 5, 5)),
		m.chain("3x3dbl", point(64), same(96, 3, 3), same(96, 3, 3)),
		m.averaged(pooled),
	}
}

func (m mixed) firstHalving() branches {
	return branches{m.single("3x3", halving(384)), m.chain("3x3dbl", point(64), same(96, 3, 3), halving(96)), halvingPool}
}

func (m mixed) factored(c int) branches {
	return branches{
		m.single("1x1", point(192)),
		m.chain("7x7", point(c), same(c, 1, 7), same(192, 7, 1)),
		m.chain("7x7dbl", point(c), same(c, 7, 1), same(c, 1, 7), same(c, 7, 1), same(192, 1, 7)),
		m.averaged(192),
	}
}

func (m mixed) secondHalving() branches {
	return branches{
		m.chain("3x3", point(192), halving(320)),
		m.chain("7x7x3", point(192), same(192, 1, 7), same(192, 7, 1), halving(192)),
		halvingPool,
	}
}

// expanded takes maxima in the last block, a slip of the 2015 graph that FID keeps.
func (m mixed) expanded(maxima bool) branches {
	inner := mixed{m.network, m.prefix, 384}
	fork := func(name string) branches {
		return branches{inner.single(name+"a", same(384, 1, 3)), inner.single(name+"b", same(384, 3, 1))}
	}
	pooled := m.averaged(192)
	if maxima {
		pooled = nn.Sequential{maxPool(engine.Window{Stride: 1, Pad: 1}), m.single("_pool", point(192))}
	}
	return branches{
		m.single("1x1", point(320)),
		append(m.chain("3x3", point(384)), fork("3x3_2")),
		append(m.chain("3x3dbl", point(448), same(384, 3, 3)), fork("3x3dbl_3")),
		pooled,
	}
}

// averaged pools after its 1×1 convolution, which gives the same on fewer channels.
func (m mixed) averaged(out int) nn.Layer {
	u := m.single("_pool", point(out))
	return nn.Func(func(x *engine.Value) *engine.Value { return u.convolve(x).Resample(neighbourhoodMean).ReLU() })
}

// neighbourhoodMean averages three positions, or two at an edge.
func neighbourhoodMean(extent int) engine.Taps {
	taps := make(engine.Taps, extent)
	for i := range taps {
		first, end := max(i-1, 0), min(i+2, extent)
		for source := first; source < end; source++ {
			taps[i] = append(taps[i], engine.Tap{Source: source, Weight: 1 / float32(end-first)})
		}
	}
	return taps
}

var halvingPool = maxPool(engine.Window{Stride: 2})

func maxPool(window engine.Window) nn.Func {
	return func(x *engine.Value) *engine.Value { return x.MaxPool(3, window) }
}
