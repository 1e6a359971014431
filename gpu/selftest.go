//go:build gpu

package gpu

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"os"

	"frost/engine"
)

// SelfTest trains a tiny network for two steps on the device and on the back
// end that openTrusted returns, and fails unless they agree. A pass is
// remembered for this program, device, driver, libraries and options.
func SelfTest(device Device, options Options, openTrusted func() (engine.Backend, error)) error {
	program, err := os.Stat("/proc/self/exe")
	if err != nil {
		return err
	}
	key := fmt.Sprint("self-test", program.Size(), program.ModTime().UnixNano(), device.UUID, device.Capability, device.Driver, device.Libraries(), options)
	_, err = cached(options.Cache, key, func() ([]byte, error) {
		got, err := probeResults(func() (engine.Backend, error) { return Open(device, options) })
		if err != nil {
			return nil, err
		}
		want, err := probeResults(openTrusted)
		if err != nil {
			return nil, err
		}
		return nil, device.explain(compareResults(got, want, options))
	})
	return err
}

func compareResults(got, want [][]float32, options Options) error {
	// A wrong kernel is off by about the values' own size. Rounding costs far less,
	// even where it moves an element across an activation's edge.
	tolerance := 0.01
	if options.BF16 {
		tolerance = 0.2
	}
	for i := range want {
		var difference, size float64
		for j, w := range want[i] {
			difference, size = math.Hypot(difference, float64(got[i][j]-w)), math.Hypot(size, float64(w))
		}
		if relative := difference / size; !(relative <= tolerance) {
			return fmt.Errorf("failed the self-test: result %d differs from the cpu's by %.2g; update NVIDIA's driver and libraries, or use --device cpu", i, relative)
		}
	}
	return nil
}

// probe is a generator in miniature, which meets every kind of kernel.
type probe struct {
	graph   *engine.Graph
	random  *rand.Rand
	weights []*engine.Variable
}

func (p *probe) fill(data []float32, spread float64) {
	for i := range data {
		data[i] = float32(spread * p.random.NormFloat64())
	}
}

func (p *probe) weight(shape ...int) *engine.Value {
	weight := engine.NewVariable(shape...)
	p.fill(weight.Data, 0.05)
	p.weights = append(p.weights, weight)
	return p.graph.Read(weight)
}

// attend is a transformer's block, with one head as wide as Turbo's.
func (p *probe) attend(x *engine.Value) *engine.Value {
	const head = 64
	channels := x.Shape[3]
	tokens := x.GroupNorm(8, nil, nil, 1e-5).SiLU().AvgPool(2).Linear(p.weight(head, channels), p.weight(head))
	tokens = tokens.LayerNorm(p.weight(head).Affine(1, 0.5), p.weight(head), 1e-5)
	tokens = tokens.Add(tokens.Attention(tokens, tokens, 1).GELU().Linear(p.weight(head, head), p.weight(head)))
	return x.Add(tokens.Linear(p.weight(channels, head), nil).Nearest(x.Shape[1], x.Shape[2]))
}

func (p *probe) forward(x *engine.Value) *engine.Value {
	valid, halving := engine.Window{Stride: 1}, engine.Window{Stride: 2, Pad: 1}
	norm := func(v *engine.Value) *engine.Value { return v.InstanceNorm(nil, nil, 1e-5) }
	h := norm(x.ReflectPad(3).Conv(p.weight(16, 7, 7, 3), nil, valid)).ReLU()
	h = h.Conv(p.weight(32, 3, 3, 16), p.weight(32), halving).LeakyReLU(0.2)
	h = h.Add(norm(h.ReflectPad(1).Conv(p.weight(32, 3, 3, 32), nil, valid)))
	h = p.attend(h)
	h = norm(h.ConvTranspose(p.weight(32, 3, 3, 16), nil, halving, x.Shape[1], x.Shape[2])).ReLU()
	return h.ReflectPad(3).Conv(p.weight(3, 7, 7, 16), nil, valid).Tanh()
}

// probeResults returns the second step's output and gradients.
func probeResults(open func() (engine.Backend, error)) (results [][]float32, err error) {
	p := &probe{graph: engine.NewGraph(), random: rand.New(rand.NewPCG(1, 2))}
	x, rates := p.graph.Input(1, 32, 24, 3), p.graph.Input(engine.AdamRates)
	y := p.forward(x)
	gradients := p.graph.Gradients(y.Sub(x).Square().Mean(), p.weights...)
	var states []engine.AdamState
	for _, weight := range p.weights {
		states = append(states, engine.NewAdamState(weight))
	}
	// A large epsilon keeps the step proportional to the gradient, and so to its error.
	adam := engine.Adam{Beta1: 0.5, Beta2: 0.999, Epsilon: 1}
	outputs := append([]*engine.Value{y, adam.Step(rates, states, gradients)}, gradients...)
	p.graph.Output(outputs...)
	feed := engine.NewFeed(p.graph)
	p.fill(feed.Of(x), 0.5)
	adam.SetRates(feed.Of(rates), 0.02, 1)

	backend, err := open()
	if err != nil {
		return nil, err
	}
	defer func() { err = cmp.Or(err, backend.Close()) }()
	program, err := backend.Compile(p.graph)
	if err != nil {
		return nil, err
	}
	for _, output := range outputs {
		results = append(results, feed.Of(output))
	}
	return results, cmp.Or(program.Run(context.Background(), feed), program.Run(context.Background(), feed), program.Close())
}
