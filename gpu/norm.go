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
func (l *lowering) normArguments(inputs []*engine.Value, op engine.Normalize) []any {
	floats := func(i int) tensor { return l.converted(optional(inputs, i), false) }
	return []any{floats(1), floats(2), floats(3), op.Slope, flag(op.SiLU)}
}

// resample computes v as addend + term, where term is a Resample or a Normalize.
func (l *lowering) resample(v, term *engine.Value, addend tensor) {
	source, view := l.through(term, true)
	norm := l.normArguments(nil, engine.Normalize{Slope: 1})
	if op, ok := source.Op.(engine.Normalize); ok && (source == term || l.plan.Absorbed(source)) {
		source, norm = source.Inputs[0], l.normArguments(source.Inputs, op)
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
	own := l.tensor(v)
	if op.Group > 1 {
		own = l.scratch(v.Shape.Len(), false)
	}
	l.sumColumns("moments", n, height*width, channels, own, l.tensor(v.Inputs[0]), height/2*width+width/2, op.Group, op.Epsilon)
	if op.Group > 1 {
		l.overRows("pool_moments", n*channels/op.Group, op.Group, l.tensor(v), own, channels, op.Epsilon)
	}
}

func (l *lowering) normSums(v *engine.Value, op engine.NormSums) {
	dy, forward := v.Inputs[0], v.Inputs[1:]
	source, view := l.through(dy, l.plan.Absorbed(dy))
	n, height, width, channels := dy.Shape.NHWC()
	arguments := slices.Concat([]any{l.tensor(v), l.tensor(forward[0]), l.tensor(source)}, view, l.normArguments(forward, engine.Normalize(op)))
	l.sumColumns("norm_sums", n, height*width, channels, arguments...)
}

func (l *lowering) normGrad(v *engine.Value, op engine.NormGrad) {
	sums, dy, forward := l.tensor(v.Inputs[0]), v.Inputs[1], v.Inputs[2:]
	if n, _, _, channels := v.Shape.NHWC(); op.Group > 1 {
		own := sums
		sums = l.scratch(2*n*channels, false)
		l.overRows("pool_sums", n*channels/op.Group, op.Group, sums, own, channels, l.converted(optional(forward, 2), false))
	}
	source, view := l.through(dy, l.plan.Absorbed(dy))
	operands := []any{sums, flag(op.Group > 1), 1 / float32(v.Shape.Tokens()), l.tensor(forward[0]), l.tensor(source)}
	l.overImage("norm_grad", v, operands, view, l.normArguments(forward, engine.Normalize(op)))
}

func (l *lowering) layerNorm(v *engine.Value, op engine.LayerNorm) {
	x, scale, shift := l.tensor(v.Inputs[0]), l.converted(v.Inputs[1], false), l.converted(v.Inputs[2], false)
	l.overRows("layer_norm", v.Shape[:3].Len(), v.Shape[3], l.tensor(v), x, scale, shift, op.Epsilon)
}

func (l *lowering) layerNormGrad(v *engine.Value, op engine.LayerNormGrad) {
	dy, x, scale := l.tensor(v.Inputs[0]), l.tensor(v.Inputs[1]), l.converted(v.Inputs[2], false)
	l.overRows("layer_norm_grad", v.Shape[:3].Len(), v.Shape[3], l.tensor(v), dy, x, scale, op.Epsilon)
}
