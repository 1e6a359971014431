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
	depth = 1
	for _, list := range lists {
		depth = max(depth, len(list))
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
	return []any{l.optional(inputs, 1), l.optional(inputs, 2), l.optional(inputs, 3), slope}
}

// resample computes v as addend + term, where term is a Resample or a Normalize.
func (l *lowering) resample(v, term *engine.Value, addend tensor) {
	source, view := l.through(term, true)
	norm := l.normArguments(nil, 1)
	if op, ok := source.Op.(engine.Normalize); ok && (source == term || l.plan.Absorbed(source)) {
		source, norm = source.Inputs[0], l.normArguments(source.Inputs, op.Slope)
	}
	count, channels := v.Shape.Len(), v.Shape[3]
	arguments := slices.Concat([]any{l.tensor(v), addend, count, l.tensor(source)}, view, []any{channels}, norm)
	l.launch(spread("resample", widthFor(channels), count, arguments...))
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
	count, channels := v.Shape.Len(), v.Shape[3]
	arguments := slices.Concat([]any{l.tensor(v), l.tensor(sums), count, l.tensor(forward[0]), l.tensor(source)},
		view, []any{channels}, l.normArguments(forward, op.Slope))
	l.launch(spread("norm_grad", widthFor(channels), count, arguments...))
}
