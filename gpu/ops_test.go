//go:build gpu

package gpu_test

import (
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
	return []enginetest.Case{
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
	}
}

func checkOps(t *testing.T, options gpu.Options, tolerance float64) {
	backend := gputest.Open(t, options)
	enginetest.Suite(t, backend, tolerance)
	for _, c := range ownCases() {
		t.Run("own/"+c.Name, func(t *testing.T) { c.Check(t, backend, tolerance) })
	}
}

func TestOpsInFP32(t *testing.T) { checkOps(t, gpu.Options{}, fp32Tolerance) }
func TestOpsInBF16(t *testing.T) { checkOps(t, gpu.Options{BF16: true}, bf16Tolerance) }
