//go:build gpu

package gpu

import (
	"slices"

	"frost/engine"
)

// chooseStorage decides which values are bf16: feature maps, and the weight
// gradients that cuDNN returns, unless they are outputs.
func (l *lowering) chooseStorage() {
	for _, v := range l.plan.Steps {
		grad, isWeightGrad := v.Op.(engine.ConvWeightGrad)
		fromCuDNN := isWeightGrad && suitsTensorCores(v.Shape) && !isLinear(v.Shape, grad.Window)
		bf16 := l.bf16 && !slices.Contains(l.users[v], nil) && (l.isFeature(v) || fromCuDNN)
		buffer := l.plan.Buffer(v)
		buffer.Bytes = v.Shape.Len() * elementBytes(bf16)
		l.buffers = append(l.buffers, buffer)
		l.stored[v] = tensor{block: &l.backend.arena, part: buffer, bf16: bf16}
	}
}

// isFeature reports whether v is a convolution's result of many channels and
// pixels, or follows from one through a network's own layers. Images and latents
// are too narrow, and a loss's arithmetic or a sum of weight gradients is no
// such layer.
func (l *lowering) isFeature(v *engine.Value) bool {
	v = v.Origin()
	if known, ok := l.features[v]; ok {
		return known
	}
	feature := false
	switch op := v.Op.(type) {
	case engine.Conv, engine.ConvTranspose:
		feature = !isVector(v.Inputs[0].Shape, v.Shape)
	case engine.Normalize, engine.NormGrad, engine.LayerNorm, engine.LayerNormGrad, engine.Attention, engine.AttentionGrad,
		engine.Resample, engine.MaxPool, engine.MaxPoolGrad, engine.Concat, engine.Slice:
		feature = slices.ContainsFunc(v.Inputs, l.isFeature)
	case engine.Pointwise:
		feature = l.isLayer(op.Func, v.Inputs[0], v.Inputs[len(v.Inputs)-1])
	}
	l.features[v] = feature && v.Shape[len(v.Shape)-1]%packWidth == 0
	return l.features[v]
}

// isLayer reports whether a function of x and y takes a feature map to another.
func (l *lowering) isLayer(function engine.Func, x, y *engine.Value) bool {
	switch function {
	case engine.Add, engine.Affine, engine.Leaky, engine.LeakyGrad, engine.SiLU, engine.SiLUGrad, engine.GELU, engine.GELUGrad:
		return l.isFeature(x) || l.isFeature(y)
	case engine.Mul: // a gate, and not a square
		return x != y && l.isFeature(x) && l.isFeature(y)
	default:
		return false
	}
}

// tensor returns where a value is stored.
func (l *lowering) tensor(v *engine.Value) tensor {
	if variable := v.Variable(); variable != nil {
		return l.resident(variable, false)
	}
	return l.stored[v.Origin()]
}

// resident returns one of a variable's two copies, allocating it on first use.
func (l *lowering) resident(variable *engine.Variable, bf16 bool) tensor {
	held := l.variables[variable]
	if held == nil {
		held = l.backend.residents.of(variable)
		l.variables[variable] = held
		if l.plan.Updates(variable) {
			l.updated = append(l.updated, held)
		}
	}
	t := whole(&held.copyIn(bf16).block, variable.Shape.Len(), bf16)
	if l.err == nil {
		l.fail(t.block.reserve(t.part.Bytes))
	}
	return t
}

// scratch returns memory that holds for as long as steps use it.
func (l *lowering) scratch(count int, bf16 bool) tensor {
	buffer := l.plan.Scratch(0, count*elementBytes(bf16))
	l.buffers = append(l.buffers, buffer)
	return tensor{block: &l.backend.arena, part: buffer, bf16: bf16}
}

// workspace returns a library's scratch, which is absent if it needs none.
func (l *lowering) workspace(bytes int) tensor {
	if bytes == 0 {
		return tensor{}
	}
	return l.scratch(ceilDiv(bytes, floatBytes), false)
}

// form is a value in another type or layout.
type form struct {
	source *engine.Value
	layout any
}

// derive returns a form of v, which build makes unless an earlier step has.
func (l *lowering) derive(v *engine.Value, layout any, build func() tensor) tensor {
	key := form{v.Origin(), layout}
	if !l.derived[key].exists() {
		l.derived[key] = build()
	}
	return l.derived[key]
}

// converted returns v in the given type, or an absent tensor if v is nil.
func (l *lowering) converted(v *engine.Value, bf16 bool) tensor {
	switch {
	case v == nil:
		return tensor{}
	case v.Variable() != nil:
		return l.resident(v.Variable(), bf16)
	case l.tensor(v).bf16 == bf16:
		return l.tensor(v)
	}
	return l.derive(v, bf16, func() tensor {
		converted := l.scratch(v.Shape.Len(), bf16)
		l.copy(converted, l.tensor(v), v.Shape.Len())
		return converted
	})
}

// optional returns inputs[i], or nil past their end.
func optional(inputs []*engine.Value, i int) *engine.Value {
	if i >= len(inputs) {
		return nil
	}
	return inputs[i]
}

// destination returns where to compute v in the given type, before finish.
func (l *lowering) destination(v *engine.Value, bf16 bool) tensor {
	if stored := l.tensor(v); stored.bf16 == bf16 {
		return stored
	}
	return l.scratch(v.Shape.Len(), bf16)
}
