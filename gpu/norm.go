//go:build gpu

package gpu

import (
	"encoding/binary"
	"fmt"
	"slices"

	"frost/engine"
)

// absorbs says what the kernels of norm.cu compute on the fly: a normalisation
// under a resampling, either under an addition, and a resampled gradient under
// a normalisation's.
func absorbs(consumer *engine.Value, input int) bool {
	_, normalizes := consumer.Inputs[input].Op.(engine.Normalize)
	_, resamples := consumer.Inputs[input].Op.(engine.Resample)
	switch op := consumer.Op.(type) {
	case engine.Resample:
		return normalizes
	case engine.Pointwise:
		return op.Func == engine.Add && input == 1 && (normalizes || resamples)
	case engine.NormSums:
		return input == 0 && plainResample(consumer.Inputs[0])
	case engine.NormGrad:
		return input == 1 && plainResample(consumer.Inputs[1])
	}
	return false
}

// plainResample reports whether v is a resampling whose own input is stored.
func plainResample(v *engine.Value) bool {
	_, ok := v.Op.(engine.Resample)
	return ok && !absorbs(v, 0)
}

// tap is the kernels' Tap.
type tap struct {
	Source int32
	Weight float32
}

// taps returns a resampling's table and its number of entries for each position.
func (l *lowering) taps(op engine.Resample) (table tensor, depth int) {
	lists := slices.Concat(op.Rows, op.Columns)
	for _, list := range lists {
		depth = max(depth, len(list)+1)
	}
	entries := make([]tap, len(lists)*depth)
	for position, list := range lists {
		row := entries[position*depth:][:0]
		for _, term := range list {
			if term.Weight != 0 {
				row = append(row, tap{int32(term.Source), term.Weight})
			}
		}
	}
	key := fmt.Sprint(entries)
	if !l.constants[key].exists() {
		l.constants[key] = l.table(binary.Size(entries), func() any { return entries })
	}
	return l.constants[key], depth
}

// through returns what v is computed from, and the arguments that follow the
// source in a Resampled. If resamples is false, that is v itself.
func (l *lowering) through(v *engine.Value, resamples bool) (source *engine.Value, arguments []any) {
	source, table, depth := v, tensor{}, 0
	if op, ok := v.Op.(engine.Resample); ok && resamples {
		source = v.Inputs[0]
		table, depth = l.taps(op)
	}
	return source, []any{table, depth, source.Shape[1], source.Shape[2], v.Shape[1], v.Shape[2]}
}

// normArguments returns a Norm's arguments, given the inputs of a Normalize.
func (l *lowering) normArguments(inputs []*engine.Value, slope float32) []any {
	return []any{l.optionalFloats(inputs, 1), l.optionalFloats(inputs, 2), l.optionalFloats(inputs, 3), slope}
}

// resample computes v as addend + term, where term is a Resample or a Normalize.
func (l *lowering) resample(v, term *engine.Value, addend tensor) {
	source, view := l.through(term, true)
	norm := l.normArguments(nil, 1)
	if op, ok := source.Op.(engine.Normalize); ok && (source == term || l.plan.Absorbed(source)) {
		source, norm = source.Inputs[0], l.normArguments(source.Inputs, op.Slope)
	}
	l.overImage("resample", v, []any{addend, l.tensor(source)}, view, norm)
}

// overImage launches a kernel that finds its pack of v by thread_place.
func (l *lowering) overImage(kernel string, v *engine.Value, arguments ...[]any) {
	const threads = 128 // IMAGE_KERNEL's
	n, height, width, channels := v.Shape.NHWC()
	if max(n, height) > maxGrid {
		l.fail(fmt.Errorf("images of %v are past the GPU's limit of %d rows; use a smaller size or --device cpu", []int(v.Shape), maxGrid))
	}
	pack := widthFor(channels)
	grid := [3]int{ceilDiv(width*channels/pack, threads), height, n}
	l.launch(launch{kernel, pack, grid, threads, append([]any{channels, l.tensor(v)}, slices.Concat(arguments...)...)})
}

func (l *lowering) moments(v *engine.Value, op engine.Moments) {
	n, height, width, channels := v.Inputs[0].Shape.NHWC()
	l.sumColumns("moments", n, height*width, channels, l.tensor(v), l.tensor(v.Inputs[0]), height/2*width+width/2, op.Epsilon)
}

func (l *lowering) normSums(v *engine.Value, op engine.NormSums) {
	dy, forward := v.Inputs[0], v.Inputs[1:]
	source, view := l.through(dy, l.plan.Absorbed(dy))
	n, height, width, channels := dy.Shape.NHWC()
	arguments := slices.Concat([]any{l.tensor(v), l.tensor(forward[0]), l.tensor(source)}, view, l.normArguments(forward, op.Slope))
	l.sumColumns("norm_sums", n, height*width, channels, arguments...)
}

func (l *lowering) normGrad(v *engine.Value, op engine.NormGrad) {
	sums, dy, forward := v.Inputs[0], v.Inputs[1], v.Inputs[2:]
	source, view := l.through(dy, l.plan.Absorbed(dy))
	share := 1 / float32(v.Shape[1:3].Len())
	l.overImage("norm_grad", v, []any{l.tensor(sums), share, l.tensor(forward[0]), l.tensor(source)}, view, l.normArguments(forward, op.Slope))
}
