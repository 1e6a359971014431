package cpu

import (
	"slices"

	"frost/engine"
)

// fusion counts each value's uses, to say which are left to their consumers.
type fusion map[*engine.Value]int

func newFusion(graphs []*engine.Graph) (fusion, error) {
	uses := fusion{}
	plan, err := engine.NewPlan(graphs, func(*engine.Value, int) bool { return false })
	if err != nil {
		return nil, err
	}
	for _, v := range plan.Steps {
		for _, input := range v.Inputs {
			uses[input.Origin()]++
		}
	}
	for _, v := range plan.Outputs {
		uses[v.Origin()]++
	}
	return uses, nil
}

// absorbs lets kernels that copy their input anyway pad, normalise and activate
// it on the way, so that training stores only the convolutions' results. A
// pointwise function runs on a convolution's results while they are in the cache.
func (f fusion) absorbs(consumer *engine.Value, input int) bool {
	producer := consumer.Inputs[input]
	switch op := consumer.Op.(type) {
	case engine.Conv, engine.ConvTranspose:
		return input == 0 && (f.isActivation(producer) || isGather(producer))
	case engine.ConvWeightGrad:
		return f.isActivation(producer) || isGather(producer)
	case engine.Resample:
		if isGather(consumer) {
			return f.isActivation(producer) || isGather(producer)
		}
		_, transposes := producer.Op.(engine.ConvTranspose)
		return isScatter(consumer) && f[producer] == 1 && (transposes && len(producer.Inputs) == 2 || isScatter(producer))
	case engine.Concat:
		return producer.Op == op
	case engine.Pointwise:
		if host := f.host(consumer); host >= 0 {
			return input == host
		}
		return isView(producer)
	default:
		return false
	}
}

// host returns the input whose kernel also applies v, a Pointwise, or else -1.
func (f fusion) host(v *engine.Value) int {
	if norm, ok := v.Inputs[len(v.Inputs)-1].Op.(engine.Normalize); ok && !norm.SiLU && v.Op.(engine.Pointwise).Func == engine.Add {
		return 1
	}
	for i, input := range slices.Backward(v.Inputs) {
		if isConvolution(input) && f[input] == 1 {
			return i
		}
	}
	return -1
}

func (f fusion) isActivation(v *engine.Value) bool {
	_, normalized := v.Op.(engine.Normalize)
	pointwise, ok := v.Op.(engine.Pointwise)
	return normalized || ok && pointwise.Func == engine.Leaky && f.host(v) < 0 && !isView(v.Inputs[0])
}

func isConvolution(v *engine.Value) bool {
	switch v.Op.(type) {
	case engine.Conv, engine.ConvTranspose:
		return true
	default:
		return false
	}
}

// isGather reports whether v only rearranges pixels and puts in zeros, as
// padding and nearest upsampling do.
func isGather(v *engine.Value) bool {
	op, ok := v.Op.(engine.Resample)
	return ok && gathers(op)
}

// isScatter reports whether v is the gradient of a gather, and not a gather itself.
func isScatter(v *engine.Value) bool {
	op, ok := v.Op.(engine.Resample)
	return ok && !gathers(op) && gathers(op.Adjoint(v.Inputs[0].Shape[1], v.Inputs[0].Shape[2]))
}

func gathers(op engine.Resample) bool {
	mixes := func(taps []engine.Tap) bool { return len(taps) > 1 || len(taps) == 1 && taps[0].Weight != 1 }
	return !slices.ContainsFunc(op.Rows, mixes) && !slices.ContainsFunc(op.Columns, mixes)
}

// isView reports whether v's rows, of whole vectors, are evenly spaced in its input.
func isView(v *engine.Value) bool {
	last := len(v.Shape) - 1
	slice, sliced := v.Op.(engine.Slice)
	broadcast, repeated := v.Op.(engine.Broadcast)
	return v.Shape[last]%lineFloats == 0 &&
		(sliced && slice.Axis == last || repeated && broadcast.To <= last && v.Inputs[0].Shape.Len() == v.Shape[last])
}
