//go:build gpu

package gpu

import (
	"slices"

	"frost/engine"
)

// chooseStorage decides which values are bf16: feature maps, and the weight
// gradients that cuDNN returns, unless they are outputs.
func (l *lowering) chooseStorage() {
	outputs := map[*engine.Value]bool{}
	for _, v := range l.plan.Outputs {
		outputs[v.Origin()] = true
	}
	for _, v := range l.plan.Steps {
		_, isWeightGrad := v.Op.(engine.ConvWeightGrad)
		l.rounded[v] = l.backend.options.BF16 && !outputs[v] && (l.isFeature(v) || isWeightGrad && suitsCuDNN(v.Shape))
		buffer := l.plan.Buffer(v)
		buffer.Bytes = v.Shape.Len() * elementBytes(l.rounded[v])
		l.buffers = append(l.buffers, buffer)
	}
}

// isFeature reports whether v is a convolution's result of many channels, or
// follows from one through a network's own layers. Images are too narrow, and
// a loss's arithmetic or a sum of weight gradients is no such layer.
func (l *lowering) isFeature(v *engine.Value) bool {
	v = v.Origin()
	if known, ok := l.features[v]; ok {
		return known
	}
	feature := false
	switch op := v.Op.(type) {
	case engine.Conv, engine.ConvTranspose:
		feature = true
	case engine.Normalize, engine.NormGrad, engine.Resample, engine.Concat, engine.Slice:
		feature = slices.ContainsFunc(v.Inputs, l.isFeature)
	case engine.Pointwise:
		feature = (op.Func == engine.Add || op.Func == engine.Leaky || op.Func == engine.LeakyGrad) && slices.ContainsFunc(v.Inputs, l.isFeature)
	}
	l.features[v] = feature && v.Shape[3]%packWidth == 0
	return l.features[v]
}

// converted returns v in the given type, copying it to scratch if need be.
func (l *lowering) converted(v *engine.Value, bf16 bool) tensor {
	stored := l.tensor(v)
	if stored.bf16 == bf16 {
		return stored
	}
	converted := l.scratch(v.Shape.Len(), bf16)
	l.copy(converted, stored, v.Shape.Len())
	return converted
}

// optionalFloats returns inputs[i] in fp32, or an absent tensor past their end.
func (l *lowering) optionalFloats(inputs []*engine.Value, i int) tensor {
	if i >= len(inputs) {
		return tensor{}
	}
	return l.converted(inputs[i], false)
}

// destination returns where to compute v in the given type, before finish.
func (l *lowering) destination(v *engine.Value, bf16 bool) tensor {
	if stored := l.tensor(v); stored.bf16 == bf16 {
		return stored
	}
	return l.scratch(v.Shape.Len(), bf16)
}

// finish puts what was computed for v in v's place, adding the bias if there is one.
func (l *lowering) finish(v *engine.Value, computed, bias tensor) {
	switch stored := l.tensor(v); {
	case bias.exists():
		l.apply(engine.Pointwise{Func: engine.Add}, stored, computed, bias, v.Shape.Len(), v.Shape[3])
	case computed != stored:
		l.copy(stored, computed, v.Shape.Len())
	}
}
