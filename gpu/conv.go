//go:build gpu

package gpu

import (
	"gorgonia.org/cu"

	"frost/engine"
	"frost/gpu/internal/nvidia"
)

// suitsCuDNN reports whether weights of this shape have the whole packs of
// channels that cuDNN's tensor-core kernels need.
func suitsCuDNN(weight engine.Shape) bool {
	return len(weight) == 4 && widthFor(weight[0], weight[3]) == packWidth
}

// convolution is one of y = x ∗ w and its two gradients.
type convolution struct {
	nvidia.Convolution
	// values are x, w and y, or the gradients that stand in their places.
	values [3]*engine.Value
	bias   tensor
}

func (c convolution) result() *engine.Value { return c.values[c.Result] }

func (l *lowering) convolve(result nvidia.Operand, window engine.Window, x, w, y *engine.Value) {
	c := convolution{values: [3]*engine.Value{x, w, y}}
	c.Result, c.Stride, c.Pad, c.BF16 = result, window.Stride, window.Pad, l.backend.options.BF16
	c.Shapes = [3][4]int{[4]int(x.Shape), [4]int(w.Shape), [4]int(y.Shape)}
	c.bias = l.optionalFloats(c.result().Inputs, 2)
	if suitsCuDNN(w.Shape) {
		if plan := l.planFor(c.Convolution); plan != nil {
			l.convolveByCuDNN(c, plan)
			return
		}
	}
	l.convolveByPatches(c)
}

// planFor returns the chosen plan, or nil if cuDNN has none that is acceptable.
func (l *lowering) planFor(c nvidia.Convolution) *nvidia.Plan {
	plan, known := l.convolutions[c]
	if known || l.err != nil {
		return plan
	}
	engines, err := l.backend.dnn.Engines(c)
	if err == nil {
		l.engines = append(l.engines, engines)
		plan, err = l.backend.choose(c, engines)
	}
	l.fail(err)
	l.convolutions[c] = plan
	return plan
}

// roundedWeight returns the bf16 copy that is kept of a variable, if there is one.
func (l *lowering) roundedWeight(w *engine.Value) tensor {
	if variable := w.Variable(); variable != nil {
		if rounded := &l.resident(variable).rounded; rounded.bytes > 0 {
			return whole(rounded, true)
		}
	}
	return tensor{}
}

func (l *lowering) convolveByCuDNN(c convolution, plan *nvidia.Plan) {
	var operands [3]tensor
	s := &step{rehearsed: true}
	for i, v := range c.values {
		operand := nvidia.Operand(i)
		switch {
		case operand == c.Result:
			operands[i] = l.destination(v, c.BF16)
		case operand == nvidia.W && l.roundedWeight(v).exists():
			operands[i] = l.roundedWeight(v)
		default:
			operands[i] = l.converted(v, c.BF16)
		}
		s.uses(operand == c.Result, operands[i])
	}
	var workspace tensor
	if plan.Workspace > 0 {
		workspace = l.scratch(ceilDiv(plan.Workspace, floatBytes), false)
	}
	s.uses(true, workspace)
	s.enqueue = func() error {
		return plan.Run([3]cu.DevicePtr{operands[0].address(), operands[1].address(), operands[2].address()}, workspace.address())
	}
	l.add(s)
	l.finish(c.result(), operands[c.Result], c.bias)
}
