package enginetest

import (
	"fmt"
	"slices"

	"frost/engine"
)

type (
	shapes = []engine.Shape
	value  = *engine.Value
)

const epsilon = 1e-5

// Conv is a case of one convolution with a bias, of x by a square kernel.
func Conv(x engine.Shape, out, kernel int, window engine.Window) Case {
	return Case{
		fmt.Sprintf("conv/%v-%d-k%d-s%d-p%d", x, out, kernel, window.Stride, window.Pad),
		shapes{x, {out, kernel, kernel, x[3]}, {out}},
		func(in ...value) value { return in[0].Conv(in[1], in[2], window) },
	}
}

func window(stride, pad int) engine.Window { return engine.Window{Stride: stride, Pad: pad} }

func unary(name string, build func(value) value) Case {
	return Case{name, shapes{{3, 67}}, func(in ...value) value { return build(in[0]) }}
}

func binary(name string, build func(a, b value) value) Case {
	return Case{name, shapes{{5, 1031}, {5, 1031}}, func(in ...value) value { return build(in[0], in[1]) }}
}

func onImage(name string, shape engine.Shape, build func(value) value) Case {
	return Case{name, shapes{shape}, func(in ...value) value { return build(in[0]) }}
}

func norm(x value) value { return x.InstanceNorm(nil, nil, epsilon) }

// Cases lists every differentiable op at awkward sizes, alone and in the
// combinations that back ends fuse.
func Cases() []Case {
	return slices.Concat(convCases(), tokenCases(), []Case{
		onImage("norm", engine.Shape{2, 7, 5, 19}, norm),
		onImage("norm/relu", engine.Shape{1, 40, 36, 16}, func(x value) value { return norm(x).ReLU() }),
		onImage("norm/offset", engine.Shape{1, 33, 31, 3}, func(x value) value { return norm(x.Affine(1, 30)) }),
		{"norm/affine", shapes{{2, 6, 9, 35}, {35}, {35}}, func(in ...value) value {
			return in[0].InstanceNorm(in[1], in[2], epsilon).LeakyReLU(0.2)
		}},
		{"norm/residual", shapes{{2, 8, 6, 24}, {2, 8, 6, 24}}, func(in ...value) value { return in[0].Add(norm(in[1])) }},
		{"norm/twice", shapes{{1, 5, 6, 7}, {1, 5, 6, 7}}, func(in ...value) value { return norm(in[0]).ReLU().Add(norm(in[1])) }},
		{"norm/groups", shapes{{2, 6, 9, 30}, {30}, {30}}, func(in ...value) value { return in[0].GroupNorm(3, in[1], in[2], epsilon) }},
		{"norm/groups/silu", shapes{{2, 19, 17, 64}, {64}, {64}}, func(in ...value) value {
			return in[0].Affine(1, 3).GroupNorm(16, in[1], in[2], epsilon).SiLU()
		}},

		unary("affine", func(x value) value { return x.Affine(-1.5, 0.25) }),
		unary("relu", value.ReLU),
		unary("leaky", func(x value) value { return x.LeakyReLU(0.2) }),
		unary("tanh", value.Tanh),
		unary("tanh/saturated", func(x value) value { return x.Scale(12).Tanh() }),
		unary("abs", value.Abs),
		unary("abs/zero", func(x value) value { return x.Sub(x.ReLU()).Abs() }),
		unary("sqrt", func(x value) value { return x.Square().Affine(1, 0.1).Sqrt() }),
		unary("exp", value.Exp),
		unary("sigmoid", value.Sigmoid),
		unary("sigmoid/saturated", func(x value) value { return x.Scale(8).Affine(5, 0).Sigmoid().Add(x) }),
		unary("softplus", func(x value) value { return x.Scale(40).Softplus() }),
		unary("silu", func(x value) value { return x.Scale(3).SiLU() }),
		unary("quickgelu", value.QuickGELU),
		unary("gelu", func(x value) value { return x.Scale(3).GELU() }),
		unary("clamp", func(x value) value { return x.Clamp(-0.5, 1) }),
		binary("add", value.Add),
		binary("sub", value.Sub),
		binary("mul", value.Mul),
		binary("div", func(a, b value) value { return a.Div(b.Square().Affine(1, 0.5)) }),

		onImage("mean", engine.Shape{2, 61, 47, 3}, func(x value) value { return x.Square().Mean() }),
		onImage("sum/leading", engine.Shape{2, 9, 7, 21}, func(x value) value { return x.Sum(0, 3) }),
		onImage("sum/middle", engine.Shape{3, 9, 7, 5}, func(x value) value { return x.Sum(1, 3) }),
		onImage("sum/last", engine.Shape{2, 9, 7, 2}, func(x value) value { return x.Sum(3, 4) }),
		onImage("sum/channels", engine.Shape{2, 9, 7, 83}, func(x value) value { return x.Sum(3, 4) }),
		onImage("reshape", engine.Shape{2, 3, 4, 5}, func(x value) value { return x.Tanh().Reshape(6, 20).Slice(0, 1, 4).Reshape(1, 3, 20, 1) }),
		onImage("broadcast", engine.Shape{2, 3}, func(x value) value { return x.Broadcast(engine.Shape{2, 5, 7, 3}, 1, 3) }),
		{"concat/channels", shapes{{2, 3, 5, 7}, {2, 3, 5, 18}}, func(in ...value) value { return in[0].Concat(in[1], 3) }},
		{"concat/batch", shapes{{1, 3, 5, 7}, {2, 3, 5, 7}}, func(in ...value) value { return in[0].Concat(in[1], 0) }},
		onImage("slice", engine.Shape{2, 9, 4, 3}, func(x value) value { return x.Slice(1, 2, 6) }),

		onImage("reflect", engine.Shape{2, 4, 9, 5}, func(x value) value { return x.ReflectPad(3) }),
		onImage("reflect/norm", engine.Shape{2, 5, 6, 17}, func(x value) value { return norm(x).ReLU().ReflectPad(1) }),
		onImage("avgpool", engine.Shape{2, 13, 18, 3}, func(x value) value { return x.AvgPool(4) }),
		onImage("zeropad", engine.Shape{2, 5, 9, 17}, func(x value) value { return x.ZeroPad(2, -1, 0, 3) }),
		onImage("nearest", engine.Shape{2, 5, 6, 19}, func(x value) value { return x.Nearest(9, 12) }),
		onImage("maxpool", engine.Shape{2, 9, 12, 19}, func(x value) value { return x.MaxPool(2, window(2, 0)) }),
		onImage("maxpool/overlapping", engine.Shape{2, 8, 7, 35}, func(x value) value { return x.Affine(1, -3).MaxPool(3, window(1, 1)) }),
		onImage("maxpool/ties", engine.Shape{1, 4, 5, 16}, func(x value) value { return x.Nearest(8, 11).MaxPool(3, window(2, 0)) }),
		onImage("shift", engine.Shape{3, 7, 9, 3}, func(x value) value {
			return x.Shift(x.Graph().Constant([]float32{2, -3, -1, 0, 0, 12}, 3, 2))
		}),
	})
}

func tokenCases() []Case {
	attention := func(name string, q, k engine.Shape, build func(q, k, v value, heads int) value, heads int) Case {
		return Case{name, shapes{q, k, k}, func(in ...value) value { return build(in[0], in[1], in[2], heads) }}
	}
	return []Case{
		{"layernorm", shapes{{2, 3, 7, 83}, {83}, {83}}, func(in ...value) value { return in[0].Affine(1, 5).LayerNorm(in[1], in[2], epsilon) }},
		{"layernorm/narrow", shapes{{1, 1, 5, 6}, {6}, {6}}, func(in ...value) value { return in[0].LayerNorm(in[1], in[2], epsilon) }},
		{"linear", shapes{{2, 1, 37, 96}, {70, 96}, {70}}, func(in ...value) value { return in[0].Linear(in[1], in[2]) }},
		{"linear/residual", shapes{{1, 5, 9, 64}, {64, 64}, {64}}, func(in ...value) value { return in[0].Add(in[0].GELU().Linear(in[1], in[2])) }},
		attention("attention", engine.Shape{2, 7, 10, 128}, engine.Shape{2, 7, 10, 128}, value.Attention, 2),
		attention("attention/cross", engine.Shape{2, 3, 5, 15}, engine.Shape{2, 1, 77, 15}, value.Attention, 3),
		attention("attention/wide", engine.Shape{1, 4, 5, 136}, engine.Shape{1, 1, 21, 136}, value.Attention, 1),
		attention("attention/causal", engine.Shape{2, 1, 77, 32}, engine.Shape{2, 1, 77, 32}, value.CausalAttention, 4),
		{"recompute", shapes{{1, 6, 7, 16}, {16, 16}}, func(in ...value) value {
			block := func(x value) value {
				return x.Graph().Recompute(func() value {
					return x.Add(x.GroupNorm(4, nil, nil, epsilon).SiLU().Linear(in[1], nil).Scale(0.2).Tanh())
				})
			}
			return block(block(in[0]))
		}},
	}
}

func convCases() []Case {
	return []Case{
		Conv(engine.Shape{1, 1, 1, 1}, 1, 1, window(1, 0)),
		Conv(engine.Shape{2, 5, 7, 19}, 33, 1, window(1, 0)),
		Conv(engine.Shape{2, 9, 7, 5}, 7, 3, window(1, 1)),
		Conv(engine.Shape{2, 13, 10, 35}, 70, 3, window(1, 1)),
		Conv(engine.Shape{1, 11, 14, 18}, 50, 3, window(2, 1)),
		Conv(engine.Shape{1, 14, 19, 3}, 20, 7, window(1, 0)),
		Conv(engine.Shape{2, 12, 17, 20}, 3, 7, window(1, 3)),
		Conv(engine.Shape{2, 16, 22, 3}, 16, 4, window(2, 1)),
		Conv(engine.Shape{1, 10, 12, 33}, 40, 4, window(1, 1)),
		Conv(engine.Shape{1, 7, 9, 40}, 1, 4, window(1, 1)),
		Conv(engine.Shape{1, 18, 17, 3}, 1, 4, window(4, 0)),
		Conv(engine.Shape{1, 9, 8, 17}, 18, 1, window(2, 0)),
		{"conv/transpose", shapes{{2, 5, 7, 21}, {21, 3, 3, 18}, {18}}, func(in ...value) value {
			return in[0].ConvTranspose(in[1], in[2], window(2, 1), 10, 14)
		}},
		{"conv/block", shapes{{2, 9, 12, 32}, {32, 3, 3, 32}, {32}}, func(in ...value) value {
			return in[0].Add(norm(norm(in[0]).ReLU().ReflectPad(1).Conv(in[1], in[2], window(1, 0))))
		}},
		{"conv/resnet", shapes{{2, 9, 12, 32}, {32, 3, 3, 32}, {32}, {32}}, func(in ...value) value {
			return in[0].GroupNorm(8, in[2], in[3], epsilon).SiLU().Conv(in[1], in[2], window(1, 1)).Add(in[0]).GroupNorm(8, in[3], in[2], epsilon)
		}},
		{"conv/upsampled", shapes{{2, 5, 6, 18}, {20, 3, 3, 18}, {20}}, func(in ...value) value {
			return in[0].Nearest(10, 12).Conv(in[1], in[2], window(1, 1))
		}},
		{"conv/lopsided", shapes{{2, 8, 10, 18}, {20, 3, 3, 18}, {9, 1, 7, 20}}, func(in ...value) value {
			return in[0].ZeroPad(0, 1, 0, 1).Conv(in[1], nil, window(2, 0)).ReLU().ZeroPad(0, 0, 3, 3).Conv(in[2], nil, window(1, 0))
		}},
		{"conv/depthwise", shapes{{2, 9, 10, 19}, {19, 3, 3, 1}, {19}}, func(in ...value) value {
			return in[0].Depthwise(in[1], in[2], window(1, 1))
		}},
		{"conv/activated", shapes{{2, 8, 10, 6}, {9, 4, 4, 6}, {9, 3, 3, 5}}, func(in ...value) value {
			down := in[0].LeakyReLU(0.2).Conv(in[1], nil, window(2, 1))
			return norm(down).ReLU().ConvTranspose(in[2], nil, window(2, 1), 8, 10)
		}},
	}
}
