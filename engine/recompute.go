package engine

import "slices"

// Recompute returns what build returns. The other values that build makes are
// not kept for the gradient but computed again when it gets there, which trades
// time for memory. Of nested calls, the outermost counts.
func (g *Graph) Recompute(build func() *Value) *Value {
	first := len(g.values)
	result := build()
	g.segments++
	for _, v := range g.values[first:] {
		if len(v.Inputs) > 0 && v.Origin() != result.Origin() {
			v.segment = g.segments
		}
	}
	return result
}

// recomputeFor points the values of the backward pass at copies of what they
// need from a segment. Each copy runs just before the first value that needs it.
func (g *Graph) recomputeFor(backward []*Value) {
	copies := map[*Value]*Value{}
	var redirect func(v *Value)
	redirect = func(v *Value) {
		v.Inputs = slices.Clone(v.Inputs)
		for i, input := range v.Inputs {
			if input.segment == 0 {
				continue
			}
			if copies[input] == nil {
				again := &Value{Op: input.Op, Inputs: input.Inputs, Shape: input.Shape, graph: g, turn: v.turn}
				again.turn.copy = true
				redirect(again)
				again.serial, copies[input] = len(g.values), again
				g.values = append(g.values, again)
			}
			v.Inputs[i] = copies[input]
		}
	}
	for _, v := range backward {
		redirect(v)
	}
}

// feeding returns, in running order, the values from serial first on that the
// results depend on.
func (g *Graph) feeding(results []*Value, first int) []*Value {
	needed := map[*Value]bool{}
	for _, v := range results {
		needed[v] = true
	}
	var found []*Value
	for _, v := range slices.Backward(g.values[first:]) {
		if needed[v] {
			found = append(found, v)
			for _, input := range v.Inputs {
				needed[input] = true
			}
		}
	}
	slices.SortFunc(found, compareTurns)
	return found
}
