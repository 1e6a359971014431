//go:build gpu

package gpu

import (
	"gorgonia.org/cu"

	"frost/engine"
	"frost/gpu/internal/nvidia"
)

// suitsTensorCores reports whether weights of this shape have whole packs of channels.
func suitsTensorCores(weight engine.Shape) bool { return widthFor(weight[0], weight[3]) == packWidth }

// isLinear reports whether a convolution is one matrix product as it stands.
func isLinear(weight engine.Shape, window engine.Window) bool {
	return weight.Tokens() == 1 && window == engine.Window{Stride: 1}
}

// isVector reports whether a convolution takes one pixel to one. It stays fp32:
// tensor cores gain nothing on it, and spectral norm needs the precision.
func isVector(x, y engine.Shape) bool { return x.Tokens() == 1 && y.Tokens() == 1 }

// convolution is one of y = x ∗ w and its two gradients.
type convolution struct {
	nvidia.Convolution
	// values are x, w and y, or the gradients that stand in their places.
	values [3]*engine.Value
}

func (c convolution) result() *engine.Value { return c.values[c.Result] }

func (l *lowering) convolve(result nvidia.Operand, window engine.Window, x, w, y *engine.Value) {
	c := convolution{values: [3]*engine.Value{x, w, y}}
	c.Result, c.Stride, c.Pad, c.BF16 = result, window.Stride, window.Pad, l.bf16 && !isVector(x.Shape, y.Shape)
	c.Shapes = [3][4]int{[4]int(x.Shape), [4]int(w.Shape), [4]int(y.Shape)}
	c.BF16 = c.BF16 && max(w.Shape[0], w.Shape[3])%packWidth == 0
	switch suits := suitsTensorCores(w.Shape); {
	case isLinear(w.Shape, window) && (suits || !c.BF16):
		l.multiplyInto(l.epilogueOf(c.result(), true), l.linear(c))
	case suits && l.planFor(c.Convolution) != nil:
		l.convolveByCuDNN(c, l.planFor(c.Convolution))
	default:
		l.convolveByPatches(c)
	}
}

// linear returns a 1×1 convolution as a product of x [pixels, in], w [out, in]
// and y [pixels, out].
func (l *lowering) linear(c convolution) product {
	operand := func(o nvidia.Operand) matrix {
		return matrix{tensor: l.converted(c.values[o], c.BF16), pitch: c.Shapes[o][3]}
	}
	pixels, in, out := c.values[nvidia.X].Shape[:3].Len(), c.Shapes[nvidia.X][3], c.Shapes[nvidia.Y][3]
	switch c.Result {
	case nvidia.X:
		return product{operand(nvidia.Y), operand(nvidia.W), pixels, in, out, 1}
	case nvidia.W:
		return product{operand(nvidia.Y).transpose(), operand(nvidia.X), out, in, pixels, 1}
	default:
		return product{operand(nvidia.X), operand(nvidia.W).transpose(), pixels, out, in, 1}
	}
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

func (l *lowering) convolveByCuDNN(c convolution, plan *nvidia.Plan) {
	var operands [3]tensor
	e, s := l.epilogueOf(c.result(), false), &step{method: plan}
	for i, v := range c.values {
		if nvidia.Operand(i) == c.Result {
			operands[i] = l.destination(e.result, c.BF16)
		} else {
			operands[i] = l.converted(v, c.BF16)
		}
		s.uses(nvidia.Operand(i) == c.Result, operands[i])
	}
	workspace := l.workspace(plan.Workspace)
	s.uses(true, workspace)
	s.enqueue = func() error {
		return plan.Run([3]cu.DevicePtr{operands[0].address(), operands[1].address(), operands[2].address()}, workspace.address())
	}
	l.add(s)
	l.finish(e, operands[c.Result])
}
