//go:build gpu

package gpu

import (
	"slices"

	"frost/engine"
)

// epilogue is what follows a convolution and is done with it:
// result = scale·convolution + bias + addend. The last two may be nil.
type epilogue struct {
	result       *engine.Value
	scale        float32
	bias, addend *engine.Value
}

// only is the epilogue that does nothing.
func only(v *engine.Value) epilogue { return epilogue{result: v, scale: 1} }

// usersIn lists the consumers of each value, with nil for being an output.
func usersIn(plan *engine.Plan) map[*engine.Value][]*engine.Value {
	users := map[*engine.Value][]*engine.Value{}
	var visit func(v *engine.Value)
	visit = func(v *engine.Value) {
		for _, input := range v.Inputs {
			users[input.Origin()] = append(users[input.Origin()], v)
			if plan.Absorbed(input) {
				visit(input)
			}
		}
	}
	for _, v := range plan.Steps {
		visit(v)
	}
	for _, v := range plan.Outputs {
		users[v.Origin()] = append(users[v.Origin()], nil)
	}
	return users
}

// soleUser returns v's only consumer, if that applies the given function.
func (l *lowering) soleUser(v *engine.Value, function engine.Func) (*engine.Value, engine.Pointwise) {
	if users := l.users[v]; len(users) == 1 && users[0] != nil {
		if op, ok := users[0].Op.(engine.Pointwise); ok && op.Func == function && !slices.ContainsFunc(users[0].Inputs, l.plan.Absorbed) {
			return users[0], op
		}
	}
	return nil, engine.Pointwise{}
}

// epilogueOf takes over the scaling and the sum that alone use convolution v, as
// in a residual block, an adapter, or a sum of gradients. If the sum's other
// term is still to come, a convolution that is not biased for free leaves its
// bias to that sum.
func (l *lowering) epilogueOf(v *engine.Value, freeBias bool) epilogue {
	e := epilogue{result: v, scale: 1, bias: optional(v.Inputs, 2)}
	if scaled, op := l.soleUser(v, engine.Affine); scaled != nil && op.B == 0 && e.bias == nil {
		e.result, e.scale, l.done[scaled] = scaled, op.A, true
	}
	if sum, _ := l.soleUser(e.result, engine.Add); sum != nil {
		other := sum.Inputs[0]
		if other.Origin() == e.result {
			other = sum.Inputs[1]
		}
		sameShape := slices.Equal(sum.Shape, v.Shape)
		switch owed := l.owed[sum]; {
		case l.done[other.Origin()] && owed == nil:
			e.result, e.addend = sum, other
		case owed != nil && e.bias == nil && sameShape:
			e.result, e.addend, e.bias = sum, other, owed
		case owed == nil && !freeBias && sameShape && l.isFixed(e.bias):
			l.owed[sum], e.bias = e.bias, nil
		}
	}
	l.done[e.result] = true
	return e
}

// isFixed reports whether v is a variable that the program does not change, and
// so may read later than its turn.
func (l *lowering) isFixed(v *engine.Value) bool {
	return v != nil && v.Variable() != nil && !l.plan.Updates(v.Variable())
}

// finish applies the epilogue to what was computed, which may be in the result's place.
func (l *lowering) finish(e epilogue, computed tensor) {
	stored, count := l.tensor(e.result), e.result.Shape.Len()
	if computed == stored && e == only(e.result) {
		return
	}
	channels, addend := count, tensor{}
	if e.bias != nil {
		channels = e.bias.Shape.Len()
	}
	if e.addend != nil {
		addend = l.tensor(e.addend)
	}
	l.launch(spread("combine", widthFor(channels), count, stored, computed, e.scale, l.converted(e.bias, false), addend, count, channels))
}
