//go:build gpu

package gpu_test

import (
	"fmt"
	"slices"
	"testing"

	"frost/engine"
	"frost/engine/enginetest"
	"frost/gpu"
	"frost/gpu/gputest"
)

type (
	shapes = []engine.Shape
	value  = *engine.Value
)

const (
	fp32Tolerance = 2e-5
	// Rounding to bf16 costs about 0.3% an op, and more in a gradient, where it
	// moves a few elements across a ReLU's edge.
	bf16Tolerance = 5e-2
)

func window(stride, pad int) engine.Window { return engine.Window{Stride: stride, Pad: pad} }

func norm(x value) value { return x.InstanceNorm(nil, nil, 1e-5) }

// feature passes x through a convolution, so that it is stored as bf16.
func feature(x value) value {
	channels := x.Shape[3]
	identity := make([]float32, channels*channels)
	for i := range channels {
		identity[i*channels+i] = 1
	}
	return x.Conv(x.Graph().Constant(identity, channels, 1, 1, channels), nil, window(1, 0))
}

func onFeature(name string, shape engine.Shape, build func(value) value) enginetest.Case {
	return enginetest.Case{Name: name, Shapes: shapes{shape}, Build: func(in ...value) value { return build(feature(in[0])) }}
}

// ownCases reach what the shared table's awkward sizes do not: cuDNN, packs of
// eight, bf16 storage, and sums that are split among blocks.
func ownCases() []enginetest.Case {
	return slices.Concat(fusedCases(), attentionCases(), []enginetest.Case{
		enginetest.Conv(engine.Shape{2, 9, 7, 16}, 24, 3, window(1, 1)),
		enginetest.Conv(engine.Shape{1, 12, 10, 24}, 16, 3, window(2, 1)),
		enginetest.Conv(engine.Shape{2, 10, 13, 8}, 16, 4, window(2, 1)),
		enginetest.Conv(engine.Shape{1, 9, 8, 16}, 8, 1, window(2, 0)),
		enginetest.Conv(engine.Shape{1, 1, 1, 8}, 8, 3, window(1, 1)),
		enginetest.Conv(engine.Shape{2, 13, 15, 3}, 16, 7, window(1, 0)),
		enginetest.Conv(engine.Shape{2, 13, 15, 16}, 3, 7, window(1, 0)),
		enginetest.Conv(engine.Shape{1, 11, 9, 24}, 3, 4, window(2, 1)),
		enginetest.Conv(engine.Shape{1, 6, 5, 12}, 8, 3, window(1, 1)),
		{Name: "transpose/packed", Shapes: shapes{{2, 5, 7, 16}, {16, 3, 3, 8}, {8}}, Build: func(in ...value) value {
			return in[0].ConvTranspose(in[1], in[2], window(2, 1), 10, 14)
		}},
		{Name: "transpose/image", Shapes: shapes{{1, 5, 7, 16}, {16, 4, 4, 3}, {3}}, Build: func(in ...value) value {
			return in[0].ConvTranspose(in[1], in[2], window(2, 1), 10, 14)
		}},
		{Name: "conv/computed weights, used twice", Shapes: shapes{{1, 6, 7, 8}, {8, 3, 3, 8}}, Build: func(in ...value) value {
			weight := in[1].Scale(0.1)
			return in[0].Conv(weight, nil, window(1, 1)).Conv(weight, nil, window(1, 1))
		}},
		{Name: "norm/affine, padded, added", Shapes: shapes{{2, 7, 9, 16}, {16}, {16}, {2, 9, 11, 16}}, Build: func(in ...value) value {
			return in[3].Add(feature(in[0]).InstanceNorm(in[1], in[2], 1e-5).LeakyReLU(0.2).ReflectPad(1))
		}},
		onFeature("norm/split", engine.Shape{2, 23, 19, 72}, func(x value) value { return norm(x).ReLU().ReflectPad(2) }),
		onFeature("norm/of padding", engine.Shape{1, 6, 7, 8}, func(x value) value { return norm(norm(x).ReflectPad(1)).AvgPool(2) }),
		onFeature("pool", engine.Shape{2, 9, 13, 8}, func(x value) value { return x.LeakyReLU(0.2).AvgPool(2) }),
		onFeature("concat and slice", engine.Shape{2, 3, 5, 8}, func(x value) value { return x.Concat(x.ReLU(), 3).Slice(3, 3, 14).Slice(0, 1, 2) }),
		onFeature("sum/short", engine.Shape{2, 3, 5, 16}, func(x value) value { return x.Sum(1, 3) }),
		onFeature("sum/long", engine.Shape{1, 47, 31, 24}, func(x value) value { return x.Sum(0, 3) }),
		{Name: "sum/many splits", Shapes: shapes{{9001, 33}}, Build: func(in ...value) value { return in[0].Sum(0, 1) }},
		onFeature("sum/rows", engine.Shape{2, 3, 5, 328}, func(x value) value { return x.Sum(3, 4) }),
		onFeature("maxpool", engine.Shape{2, 7, 6, 16}, func(x value) value { return x.Clamp(-9, 9).MaxPool(3, window(2, 1)) }),
		onFeature("gate", engine.Shape{1, 3, 5, 32}, func(x value) value { return x.Slice(3, 0, 16).Mul(x.Slice(3, 16, 32).GELU()) }),
		onFeature("slice/shared", engine.Shape{3, 4, 4, 8}, func(x value) value { return x.Slice(0, 1, 3).Slice(0, 1, 2).SiLU() }),
		{Name: "norm/wide groups", Shapes: shapes{{2, 5, 3, 160}, {160}, {160}}, Build: func(in ...value) value {
			return feature(in[0]).GroupNorm(2, in[1], in[2], 1e-6).SiLU().Nearest(10, 6)
		}},
		{Name: "norm/layer", Shapes: shapes{{2, 1, 9, 320}, {320}, {320}}, Build: func(in ...value) value {
			return feature(in[0]).LayerNorm(in[1], in[2], 1e-5)
		}},
	})
}

// adapted is a frozen convolution with a low-rank one beside it, added in either order.
func adapted(kernel, rank int, baseFirst bool) enginetest.Case {
	return enginetest.Case{
		Name:   fmt.Sprintf("adapter/k%d-r%d-%t", kernel, rank, baseFirst),
		Shapes: shapes{{2, 5, 6, 48}, {48, kernel, kernel, 48}, {48}, {rank, kernel, kernel, 48}, {48, 1, 1, rank}},
		Build: func(in ...value) value {
			base := func(x value) value { return x.Conv(in[1], in[2].Scale(2), window(1, kernel/2)) }
			low := func(x value) value {
				return x.Conv(in[3], nil, window(1, kernel/2)).Conv(in[4], nil, window(1, 0)).Scale(0.5)
			}
			x := feature(in[0])
			if baseFirst {
				x = x.Conv(in[1], in[2], window(1, kernel/2)).Add(low(x))
			} else {
				x = low(x).Add(base(x))
			}
			return base(x).Add(low(x)).Add(x)
		},
	}
}

// fusedCases are convolutions with what their epilogues take over, and must not.
func fusedCases() []enginetest.Case {
	twice := func(name string, kernel int, build func(x value, conv func(value) value) value) enginetest.Case {
		return enginetest.Case{Name: name, Shapes: shapes{{1, 4, 6, 16}, {16, kernel, kernel, 16}, {16}}, Build: func(in ...value) value {
			return build(in[0], func(x value) value { return x.Conv(in[1], in[2], window(1, kernel/2)) })
		}}
	}
	return []enginetest.Case{
		adapted(1, 8, true), adapted(1, 4, false), adapted(3, 4, true), adapted(3, 8, true), adapted(3, 8, false),
		twice("epilogue/two biases", 3, func(x value, conv func(value) value) value { return conv(x).Add(conv(x.Tanh())) }),
		twice("epilogue/scaled bias", 1, func(x value, conv func(value) value) value { return conv(x).Scale(0.1).Add(conv(x.Tanh())) }),
		twice("epilogue/fp32 addend", 1, func(x value, conv func(value) value) value { return x.Tanh().Add(conv(x)) }),
		twice("epilogue/reshaped", 3, func(x value, conv func(value) value) value {
			return conv(x).Reshape(1, 8, 6, 8).Add(feature(x.Reshape(1, 8, 6, 8)))
		}),
		twice("epilogue/used twice", 1, func(x value, conv func(value) value) value {
			y := conv(x)
			return y.Add(y).Add(y.Scale(2))
		}),
	}
}

func attentionCases() []enginetest.Case {
	attention := func(name string, q, k engine.Shape, build func(q, k, v value, heads int) value, heads int) enginetest.Case {
		return enginetest.Case{Name: name, Shapes: shapes{q, k, k}, Build: func(in ...value) value {
			return build(feature(in[0]), feature(in[1]), feature(in[2]), heads)
		}}
	}
	return []enginetest.Case{
		attention("attention/fused", engine.Shape{1, 1, 21, 64}, engine.Shape{1, 1, 141, 64}, value.Attention, 1),
		attention("attention/heads", engine.Shape{2, 3, 5, 40}, engine.Shape{2, 1, 13, 40}, value.Attention, 5),
		attention("attention/causal", engine.Shape{1, 1, 43, 16}, engine.Shape{1, 1, 43, 16}, value.CausalAttention, 2),
	}
}

func checkOps(t *testing.T, options gpu.Options, tolerance float64) {
	backend := gputest.Open(t, options)
	enginetest.Suite(t, backend, tolerance)
	for _, c := range ownCases() {
		t.Run("own/"+c.Name, func(t *testing.T) { c.Check(t, backend, tolerance) })
	}
	gpu.LimitScores(t, 500)
	for _, c := range attentionCases() {
		t.Run("own/portions/"+c.Name, func(t *testing.T) { c.Check(t, backend, tolerance) })
	}
}

func TestOpsInFP32(t *testing.T) { checkOps(t, gpu.Options{}, fp32Tolerance) }
func TestOpsInBF16(t *testing.T) { checkOps(t, gpu.Options{BF16: true}, bf16Tolerance) }

func TestExactViewIsFP32(t *testing.T) {
	backend := gputest.Open(t, gpu.Options{BF16: true})
	exact := backend.Exact()
	adapted(3, 8, true).Check(t, exact, fp32Tolerance)
	must(t, exact.Close())
	adapted(3, 8, true).Check(t, backend, bf16Tolerance)
	if got := exact.Describe().Precision + " " + backend.Describe().Precision; got != "fp32 bf16" {
		t.Errorf("the precisions are %s", got)
	}
}

// Turbo's one-step formula multiplies errors by 15, and spectral norm feeds its own back.
func TestLatentsAndVectorsStayFP32(t *testing.T) {
	backend := gputest.Open(t, gpu.Options{BF16: true})
	for _, c := range []enginetest.Case{
		{Name: "latent", Shapes: shapes{{1, 5, 6, 4}, {4, 1, 1, 4}}, Build: func(in ...value) value {
			return in[0].Sub(in[0].Conv(in[1], nil, window(1, 0)).Scale(0.998)).Scale(14.6)
		}},
		{Name: "vector", Shapes: shapes{{1, 1, 1, 32}, {16, 32}}, Build: func(in ...value) value { return in[0].Linear(in[1], nil).SiLU() }},
	} {
		t.Run(c.Name, func(t *testing.T) { c.Check(t, backend, fp32Tolerance) })
	}
}

func TestAnAdapterCostsTwoLaunches(t *testing.T) {
	backend := gputest.Open(t, gpu.Options{BF16: true})
	launches := func(kernel, layers int) int {
		g := engine.NewGraph()
		weight := func(shape ...int) value { return g.Read(enginetest.Random(1, shape...)) }
		x, same := feature(g.Input(1, 4, 4, 16)), window(1, kernel/2)
		for range layers {
			base := x.Conv(weight(16, kernel, kernel, 16), weight(16), same)
			x = base.Add(x.Conv(weight(8, kernel, kernel, 16), nil, same).Linear(weight(16, 8), nil).Scale(2))
		}
		g.Output(x.Tanh())
		return gpu.Launches(enginetest.Compile(t, backend, g))
	}
	for _, kernel := range []int{1, 3} {
		if layer := launches(kernel, 2) - launches(kernel, 1); layer != 3 {
			t.Errorf("an adapted layer with a kernel of %d takes %d launches, want 3", kernel, layer)
		}
	}
}

// All the scores of a 1280×720 image's latent would take 4 GB.
func TestAttentionTakesBoundedMemory(t *testing.T) {
	t.Setenv("RIG_DRY", "1")
	backend := gputest.Open(t, gpu.Options{})
	g := engine.NewGraph()
	tokens := engine.NewVariable(1, 90, 160, 320)
	x := g.Read(tokens)
	g.Output(g.Gradients(x.Attention(x, x, 5).Mean(), tokens)...)
	if bytes := enginetest.Compile(t, backend, g).Bytes(); bytes > 1e9 {
		t.Errorf("attention and its gradient take %d bytes", bytes)
	}
}
