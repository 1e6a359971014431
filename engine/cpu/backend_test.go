package cpu_test

import (
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"golang.org/x/sync/errgroup"

	"frost/engine"
	"frost/engine/cpu"
	"frost/engine/cpu/kernel"
	"frost/engine/enginetest"
	"frost/engine/reference"
)

// tolerances are relative L2 errors, by precision.
var tolerances = map[string]float64{"fp32": 1e-5, "auto": 5e-3}

func open(t testing.TB, options cpu.Options) engine.Backend {
	t.Helper()
	backend, err := cpu.New(options)
	enginetest.Must(t, err)
	t.Cleanup(func() { enginetest.Must(t, backend.Close()) })
	return backend
}

func onEverySet(t *testing.T, test func(t *testing.T, options cpu.Options)) {
	for _, set := range kernel.Sets() {
		for precision := range tolerances {
			if precision == "fp32" || set.FastPairs() {
				t.Run(set.Name+"/"+precision, func(t *testing.T) {
					test(t, cpu.Options{Threads: 3, Kernels: set.Name, Precision: precision})
				})
			}
		}
	}
}

func TestOps(t *testing.T) {
	onEverySet(t, func(t *testing.T, options cpu.Options) {
		enginetest.Suite(t, open(t, options), tolerances[options.Precision])
	})
}

// splitCases are large enough to be cut into several tiles, chunks, panels and
// runs of window rows.
var splitCases = []enginetest.Case{
	enginetest.Conv(engine.Shape{2, 47, 50, 16}, 24, 3, engine.Window{Stride: 1, Pad: 1}),
	enginetest.Conv(engine.Shape{1, 9, 10, 131}, 72, 3, engine.Window{Stride: 1, Pad: 0}),
	enginetest.Conv(engine.Shape{1, 12, 11, 40}, 88, 4, engine.Window{Stride: 1, Pad: 1}),
	enginetest.Conv(engine.Shape{1, 40, 130, 32}, 3, 5, engine.Window{Stride: 1, Pad: 0}),
	enginetest.Conv(engine.Shape{1, 56, 61, 16}, 3, 7, engine.Window{Stride: 1, Pad: 0}),
	enginetest.Conv(engine.Shape{2, 31, 49, 3}, 10, 7, engine.Window{Stride: 1, Pad: 3}),
	enginetest.Conv(engine.Shape{1, 19, 22, 72}, 80, 3, engine.Window{Stride: 1, Pad: 1}),
	enginetest.Conv(engine.Shape{1, 21, 34, 20}, 67, 3, engine.Window{Stride: 2, Pad: 1}),
	enginetest.Conv(engine.Shape{1, 4, 6, 300}, 70, 4, engine.Window{Stride: 2, Pad: 1}),
	enginetest.Conv(engine.Shape{1, 70, 90, 24}, 9, 3, engine.Window{Stride: 2, Pad: 1}),
	enginetest.Conv(engine.Shape{2, 9, 13, 576}, 67, 1, engine.Window{Stride: 1}),
	enginetest.Conv(engine.Shape{2, 3, 4, 256}, 256, 3, engine.Window{Stride: 1, Pad: 1}),
	enginetest.Conv(engine.Shape{2, 11, 19, 18}, 70, 5, engine.Window{Stride: 1, Pad: 2}),
	enginetest.Conv(engine.Shape{1, 50, 53, 3}, 32, 4, engine.Window{Stride: 2, Pad: 1}),
	enginetest.Conv(engine.Shape{2, 35, 36, 20}, 33, 4, engine.Window{Stride: 2, Pad: 2}),
	{Name: "blocks/transposed", Shapes: []engine.Shape{{1, 27, 26, 32}, {32, 4, 4, 4}, {4}}, Build: func(in ...*engine.Value) *engine.Value {
		return in[0].ConvTranspose(in[1], in[2], engine.Window{Stride: 2, Pad: 3}, 50, 48).Affine(2, 1)
	}},
	{Name: "blocks/doubled", Shapes: []engine.Shape{{1, 24, 27, 34}, {20, 3, 3, 34}, {20}}, Build: func(in ...*engine.Value) *engine.Value {
		mirrored := in[0].Nearest(48, 54).ReflectPad(1).Conv(in[1], in[2], engine.Window{Stride: 1})
		return in[0].ReLU().Nearest(48, 54).Conv(in[1], nil, engine.Window{Stride: 1, Pad: 1}).Add(mirrored)
	}},
	{Name: "blocks/nearly-doubled", Shapes: []engine.Shape{{1, 24, 27, 16}, {4, 3, 3, 16}}, Build: func(in ...*engine.Value) *engine.Value {
		return in[0].Nearest(48, 53).ReflectPad(1).Conv(in[1], nil, engine.Window{Stride: 1})
	}},
	gathered("mirrored", engine.Shape{2, 29, 38, 34}, 70, 0, func(x *engine.Value) *engine.Value { return x.ReflectPad(1) }),
	gathered("long", engine.Shape{1, 14, 61, 32}, 32, 0, func(x *engine.Value) *engine.Value { return x.ReflectPad(1) }),
	gathered("wide", engine.Shape{1, 5, 200, 130}, 32, 1, func(x *engine.Value) *engine.Value { return x.ReflectPad(2) }),
	gathered("straying", engine.Shape{1, 30, 40, 16}, 16, 0, func(x *engine.Value) *engine.Value { return x.ReflectPad(29) }),
	{Name: "strips", Shapes: []engine.Shape{{1, 17, 16, 80}, {67, 7, 1, 80}, {67}, {67, 1, 7, 80}}, Build: func(in ...*engine.Value) *engine.Value {
		down := in[0].ZeroPad(3, 3, 0, 0).Conv(in[1], in[2], engine.Window{Stride: 1})
		return in[0].ZeroPad(0, 0, 3, 3).Conv(in[3], nil, engine.Window{Stride: 1}).Add(down)
	}},
	{Name: "attention", Shapes: []engine.Shape{{1, 9, 15, 64}, {1, 1, 131, 64}, {1, 1, 131, 64}}, Build: func(in ...*engine.Value) *engine.Value {
		return in[0].CausalAttention(in[1], in[2], 1).Add(in[0].Attention(in[1], in[2], 2))
	}},
	{Name: "fused", Shapes: []engine.Shape{{2, 3, 9, 32}, {96, 32}, {96}, {48}, {35, 48}}, Build: func(in ...*engine.Value) *engine.Value {
		both := in[0].Linear(in[1], in[2])
		gated := both.Slice(3, 0, 48).Mul(both.Slice(3, 48, 96).GELU())
		gated = gated.Add(in[3].Broadcast(gated.Shape, 0, 3))
		return gated.Linear(in[4], nil).GELU().Concat(in[0], 3).Concat(gated.Concat(in[0], 3), 3)
	}},
}

// gathered is a 3×3 convolution of a gather, whose gradient scatters.
func gathered(name string, x engine.Shape, out, pad int, gather func(*engine.Value) *engine.Value) enginetest.Case {
	return enginetest.Case{Name: "gathered/" + name, Shapes: []engine.Shape{x, {out, 3, 3, x[3]}}, Build: func(in ...*engine.Value) *engine.Value {
		return gather(in[0]).Conv(in[1], nil, engine.Window{Stride: 1, Pad: pad})
	}}
}

func TestSplitConvolutions(t *testing.T) {
	onEverySet(t, func(t *testing.T, options cpu.Options) {
		backend, tolerance := open(t, options), tolerances[options.Precision]
		for _, c := range splitCases {
			t.Run(c.Name, func(t *testing.T) { c.Check(t, backend, tolerance) })
		}
	})
}

func TestRandomConvolutions(t *testing.T) {
	onEverySet(t, func(t *testing.T, options cpu.Options) {
		backend, tolerance := open(t, options), tolerances[options.Precision]
		random := rand.New(rand.NewPCG(1, 2))
		channels := func() int { return []int{1, 2, 3, 5, 8, 16, 17, 24}[random.IntN(8)] }
		for range 150 {
			side := 1 + random.IntN(5)
			window := engine.Window{Stride: 1 + random.IntN(4)/2*random.IntN(3), Pad: random.IntN(4)}
			x := engine.Shape{1 + random.IntN(2), side + random.IntN(9), side + random.IntN(14), channels()}
			c := enginetest.Conv(x, channels(), side, window)
			// A bias's gradient is one sum, which now and then nearly cancels.
			t.Run(c.Name, func(t *testing.T) { c.Check(t, backend, 5*tolerance) })
		}
	})
}

func TestRandomResampling(t *testing.T) {
	backend, random := open(t, cpu.Options{Threads: 3}), rand.New(rand.NewPCG(1, 2))
	// Few weights and near sources, so that runs form, break and overlap.
	along := func(extent int) engine.Taps {
		taps := make(engine.Taps, 1+random.IntN(3*extent))
		for i := range taps {
			for range random.IntN(4) {
				source := min(i*extent/len(taps)+random.IntN(2), extent-1)
				taps[i] = append(taps[i], engine.Tap{Source: source, Weight: float32(1 + random.IntN(2))})
			}
		}
		return taps
	}
	for range 100 {
		x := engine.Shape{2, 1 + random.IntN(12), 1 + random.IntN(30), []int{1, 3, 6, 19}[random.IntN(4)]}
		c := enginetest.Case{Shapes: []engine.Shape{x}, Build: func(in ...*engine.Value) *engine.Value { return in[0].Resample(along) }}
		c.Check(t, backend, tolerances["fp32"])
	}
}

// Scales come from bounds, and regular patterns come nearest to those.
func TestPatternsOverflowNoIntegers(t *testing.T) {
	const side, channels = 16, 64
	for name, signs := range map[string][]float32{"flat": {1}, "checks": {1, -1}, "bars": {-1, -1, 1, 1}, "waves": {1, -1, -1, 1}, "spike": {13: 1, 15: 0}} {
		pattern := func(shape ...int) *engine.Variable {
			v := engine.NewVariable(shape...)
			for i := range v.Data {
				v.Data[i] = signs[i/channels%shape[2]%len(signs)] * signs[i/channels/shape[2]%shape[1]%len(signs)]
			}
			return v
		}
		g, x, weight := engine.NewGraph(), pattern(1, side, side, channels), pattern(channels, 3, 3, channels)
		y := g.Read(x).ReflectPad(1).Conv(g.Read(weight), nil, engine.Window{Stride: 1}).Scale(1)
		results := append(g.Gradients(y.Mul(g.Read(pattern(y.Shape...))).Mean(), x, weight), y)
		g.Output(results...)
		want := enginetest.Run(t, reference.New(), g)
		onEverySet(t, func(t *testing.T, options cpu.Options) {
			got := enginetest.Run(t, open(t, options), g)
			for _, v := range results {
				enginetest.WantClose(t, name+" "+v.String(), got.Of(v), want.Of(v), 2*tolerances[options.Precision])
			}
		})
	}
}

func TestThreadsDoNotChangeResults(t *testing.T) {
	onEverySet(t, func(t *testing.T, options cpu.Options) {
		options.Threads = 1
		one := open(t, options)
		options.Threads = 37
		many := open(t, options)
		for _, c := range slices.Concat(enginetest.Cases(), splitCases) {
			trial := c.Trial()
			want, got := enginetest.Run(t, one, trial.Graph), enginetest.Run(t, many, trial.Graph)
			for _, v := range append(trial.Gradients, trial.Value, trial.Loss) {
				if v != nil && !slices.Equal(got.Of(v), want.Of(v)) {
					t.Errorf("%s: %v differs", c.Name, v)
				}
			}
		}
	})
}

// Both directions of a cycle run as twins, on weights that they share and update.
func TestThreadsDoNotChangeTraining(t *testing.T) {
	train := func(options cpu.Options) []float32 {
		g, adam := engine.NewGraph(), engine.Adam{Beta1: 0.5, Beta2: 0.9, Epsilon: 1e-3}
		weights := []*engine.Variable{enginetest.Random(1, 32, 3, 3, 32), enginetest.Random(2, 32, 3, 3, 32)}
		block := func(x *engine.Value, weight int) *engine.Value {
			return x.Add(x.ReflectPad(1).Conv(g.Read(weights[weight]), nil, engine.Window{Stride: 1}).InstanceNorm(nil, nil, 1e-5))
		}
		loss := func(side int) *engine.Value {
			x := g.Read(enginetest.Random(uint64(3+side), 1, 16, 20, 32))
			return block(block(block(x, side), 1-side), 0).Sub(x).Square().Mean()
		}
		states := []engine.AdamState{engine.NewAdamState(weights[0]), engine.NewAdamState(weights[1])}
		gradients := g.Gradients(loss(0).Add(loss(1)), weights...)
		adam.Step(g.Constant([]float32{0.1, 1, 1}, engine.AdamRates), states, gradients)
		program, feed := enginetest.Compile(t, open(t, options), g), engine.NewFeed(g)
		for range 3 {
			enginetest.Must(t, program.Run(t.Context(), feed))
		}
		return slices.Concat(weights[0].Data, weights[1].Data)
	}
	onEverySet(t, func(t *testing.T, options cpu.Options) {
		options.Threads = 1
		want := train(options)
		for _, options.Threads = range []int{2, 5} {
			if !slices.Equal(train(options), want) {
				t.Errorf("%d threads give other weights", options.Threads)
			}
		}
	})
}

func TestRunAllocatesNothing(t *testing.T) {
	backend := open(t, cpu.Options{Threads: 2, Precision: "auto"})
	for _, c := range slices.Concat(enginetest.Cases(), splitCases) {
		graph := c.Trial().Graph
		program, feed := enginetest.Compile(t, backend, graph), engine.NewFeed(graph)
		if n := testing.AllocsPerRun(3, func() { _ = program.Run(t.Context(), feed) }); n > 0 {
			t.Errorf("%s allocates %v times a run", c.Name, n)
		}
	}
}

func TestProgramsShareTheArenaSafely(t *testing.T) {
	backend := open(t, cpu.Options{})
	var group errgroup.Group
	for _, c := range splitCases {
		trial := c.Trial()
		want := enginetest.Run(t, open(t, cpu.Options{}), trial.Graph).Of(trial.Value)
		program := enginetest.Compile(t, backend, trial.Graph)
		group.Go(func() error {
			for range 5 {
				feed := engine.NewFeed(trial.Graph)
				if err := program.Run(t.Context(), feed); err != nil || !slices.Equal(feed.Of(trial.Value), want) {
					return errors.Join(err, errors.New(c.Name+" differs"))
				}
			}
			return nil
		})
	}
	enginetest.Must(t, group.Wait())
}

func TestDeferredWeightsKeepOneCopyAcrossSizes(t *testing.T) {
	values, fills := enginetest.Random(1, 16, 3, 3, 16).Data, 0
	weight := engine.Deferred(func(dst []float32) { fills++; copy(dst, values) }, 16, 3, 3, 16)
	backend := open(t, cpu.Options{})
	for i, side := range []int{4, 5, 20, 24, 4} { // the larger two are Winograd's
		run := func(weight *engine.Variable) []float32 {
			g := engine.NewGraph()
			y := g.Read(enginetest.Random(2, 1, side, side, 16)).Conv(g.Read(weight), nil, engine.Window{Stride: 1, Pad: 1})
			g.Output(y)
			return enginetest.Run(t, backend, g).Of(y)
		}
		enginetest.WantClose(t, "result", run(weight), run(engine.VariableOf(values, weight.Shape...)), 0)
		if want := 1 + i/2; fills != want || weight.Data != nil {
			t.Errorf("at side %d: %d fills and %d values held, want %d and none", side, fills, len(weight.Data), want)
		}
	}
}

func TestCompileRefusesWhatCannotFit(t *testing.T) {
	const floats = 1 << 20
	for name, build := range map[string]func(g *engine.Graph) *engine.Value{
		"activations": func(g *engine.Graph) *engine.Value { return g.Input(floats).Tanh() },
		"variables":   func(g *engine.Graph) *engine.Value { return g.Read(engine.NewVariable(floats)).Mean() },
		"packed weights": func(g *engine.Graph) *engine.Value {
			return g.Input(1, 1, 1, 800).Conv(g.Read(engine.NewVariable(800, 1, 1, 800)), nil, engine.Window{Stride: 1})
		},
	} {
		g := engine.NewGraph()
		g.Output(build(g))
		if _, err := open(t, cpu.Options{Threads: 1, MemoryLimit: 4 * floats}).Compile(g); !errors.Is(err, engine.ErrMemory) {
			t.Errorf("with large %s, Compile returned %v", name, err)
		}
	}
}
