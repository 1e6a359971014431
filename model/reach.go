package model

import (
	"math"

	"frost/engine"
	"frost/model/nn"
)

// probeSide is large enough for padding to be small beside a feature map. No network runs at it.
const probeSide = 4096

// reachOf returns how many pixels away an input pixel can still change the
// output, apart from through normalisation statistics. It is not local if any can.
func reachOf(generator nn.Generator) (pixels int, local bool) {
	if _, prompted := generator.(nn.Prompted); prompted {
		return 0, false
	}
	multiple, _ := generator.Grid()
	side := roundUp(probeSide, multiple)
	input := engine.NewGraph().Input(1, side, side, 3)
	reach := footprints{input: {scale: 1}}.of(generator.Forward(input))
	if math.IsInf(reach.high, 1) {
		return 0, false
	}
	return int(math.Ceil(max(-reach.low, reach.high))), true
}

// footprint says that position i of a value depends on the input's positions
// from i·scale + low to i·scale + high, on either axis. With scale 0 it depends on none.
type footprint struct{ scale, low, high float64 }

var everywhere = footprint{1, math.Inf(-1), math.Inf(1)}

// through is the footprint of a value whose position i reads this one's from i·step + low to i·step + high.
func (f footprint) through(step, low, high float64) footprint {
	if f.scale == 0 {
		return f
	}
	return footprint{f.scale * step, f.low + f.scale*low, f.high + f.scale*high}
}

func (f footprint) with(other footprint) footprint {
	switch {
	case f.scale == 0:
		return other
	case other.scale == 0:
		return f
	case f.scale != other.scale:
		return everywhere
	}
	return footprint{f.scale, min(f.low, other.low), max(f.high, other.high)}
}

type footprints map[*engine.Value]footprint

func (known footprints) of(v *engine.Value) footprint {
	f, ok := known[v]
	if _, statistics := v.Op.(engine.Moments); ok || statistics {
		return f
	}
	for _, input := range v.Inputs {
		f = f.with(known.of(input))
	}
	if f.scale != 0 {
		f = widen(f, v)
	}
	known[v] = f
	return f
}

// widen takes the footprint of v's inputs through v's op.
func widen(f footprint, v *engine.Value) footprint {
	const channels = 3
	switch op := v.Op.(type) {
	case engine.Pointwise, engine.Normalize, engine.LayerNorm:
		return f
	case engine.Conv:
		return f.through(float64(op.Stride), float64(-op.Pad), float64(kernelOf(v)-1-op.Pad))
	case engine.ConvTranspose:
		step := 1 / float64(op.Stride)
		return f.through(step, step*float64(op.Pad-kernelOf(v)+1), step*float64(op.Pad))
	case engine.Resample:
		return resampled(f, op.Rows, v.Inputs[0].Shape[1]).with(resampled(f, op.Columns, v.Inputs[0].Shape[2]))
	case engine.Concat:
		return localIf(op.Axis == channels, f)
	case engine.Slice:
		return localIf(op.Axis == channels, f)
	case engine.Broadcast:
		return localIf(op.From >= channels, f)
	case engine.Reduce:
		return localIf(op.From >= channels, f)
	case engine.Reshape:
		from := v.Inputs[0].Shape
		return localIf(min(len(from), len(v.Shape)) >= channels && from[1] == v.Shape[1] && from[2] == v.Shape[2], f)
	}
	return everywhere
}

func kernelOf(conv *engine.Value) int { return max(conv.Inputs[1].Shape[1], conv.Inputs[1].Shape[2]) }

func localIf(local bool, f footprint) footprint {
	if local {
		return f
	}
	return everywhere
}

// resampled reads the taps away from the borders, where padding folds them.
// Feature maps differ by powers of two, give or take that padding.
func resampled(f footprint, taps engine.Taps, sources int) footprint {
	step := math.Exp2(math.Round(math.Log2(float64(sources) / float64(len(taps)))))
	low, high := math.Inf(1), math.Inf(-1)
	for i := len(taps) / 4; i <= 3*len(taps)/4; i++ {
		for _, tap := range taps[i] {
			offset := float64(tap.Source) - step*float64(i)
			low, high = min(low, offset), max(high, offset)
		}
	}
	return localIf(max(-low, high) < float64(sources)/8, f.through(step, low, high))
}
