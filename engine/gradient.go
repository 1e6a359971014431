package engine

import (
	"cmp"
	"fmt"
	"slices"

	"gorgonia.org/gorgonia"
)

// sweep is the state of a graph's one backward pass.
type sweep struct {
	running       bool
	contributions map[*Value][]*Value
}

// Gradients returns the gradient of the scalar loss for each variable, or nil
// where the loss does not depend on it. A graph is differentiated only once,
// since gorgonia silently drops contributions in a second pass.
func (g *Graph) Gradients(loss *Value, variables ...*Variable) []*Value {
	g.mustOwn(loss)
	if g.sweep != nil {
		panic("engine: a graph is differentiated once; give each update its own graph")
	}
	if loss.Shape.Len() != 1 {
		panic(fmt.Sprintf("engine: the loss %v is not a scalar", loss))
	}
	g.sweep = &sweep{running: true, contributions: map[*Value][]*Value{}}
	defer func() { g.sweep.running = false }()

	reached := g.reachedFrom(loss)
	var leaves []*Value
	for _, variable := range variables {
		if read := g.reads[variable]; reached[read] {
			leaves = append(leaves, read)
		}
	}
	gradients := make([]*Value, len(variables))
	if len(leaves) == 0 {
		return gradients
	}
	firstBackward := len(g.values)
	seed := g.Constant([]float32{1}, loss.Shape...)
	g.sweep.contributions[loss] = []*Value{seed}
	if _, err := gorgonia.Backpropagate(gorgonia.Nodes{loss.node}, nodesOf([]*Value{seed}), nodesOf(leaves)); err != nil {
		panic(fmt.Sprintf("engine: differentiate %v: %v", loss, err))
	}
	for i, variable := range variables {
		if read := g.reads[variable]; reached[read] {
			gradients[i] = g.sweep.sum(read)
		}
	}
	if g.segments > 0 {
		g.recomputeFor(g.feeding(gradients, firstBackward))
	}
	return gradients
}

// reachedFrom returns the values that a gradient of loss flows to.
func (g *Graph) reachedFrom(loss *Value) map[*Value]bool {
	reached := map[*Value]bool{loss: true}
	for _, v := range slices.Backward(g.values) {
		for i, input := range v.Inputs {
			if reached[v] && v.flows(i) {
				reached[input] = true
			}
		}
	}
	return reached
}

func (v *Value) flows(input int) bool {
	op, ok := v.Op.(differentiable)
	return ok && op.flows(input)
}

// through passes y's gradient on to its inputs, and returns their shares.
func (s *sweep) through(y *Value) []*Value {
	shares := y.Op.(differentiable).gradients(y, s.sum(y))
	for i, input := range y.Inputs {
		if !y.flows(i) {
			continue
		}
		if !slices.Equal(shares[i].Shape, input.Shape) {
			panic(fmt.Sprintf("engine: %v gives %v as the gradient of %v", y, shares[i], input))
		}
		s.contributions[input] = append(s.contributions[input], shares[i])
	}
	return shares
}

// sum adds v's contributions in the order they are computed, each as soon as
// it exists, so that only one partial sum is ever held.
func (s *sweep) sum(v *Value) *Value {
	parts := s.contributions[v]
	slices.SortStableFunc(parts, compareTurns)
	total := parts[0]
	for _, part := range parts[1:] {
		total = total.Add(part)
		total.turn = part.turn
	}
	return total
}

// turn places a value in its graph's running order. Values run in the order
// they were made, except that a gradient runs as soon as the forward values it
// needs exist. A loss built one chain at a time therefore frees each chain's
// activations before the next chain starts.
type turn struct {
	after, place int
	copy         bool // a recomputed value, which comes before the others in its place
}

func (t turn) rank() int {
	if t.copy {
		return 2*t.place - 1
	}
	return 2 * t.place
}

func (g *Graph) turnOf(v *Value) turn {
	if g.sweep == nil || !g.sweep.running {
		return turn{after: v.serial, place: v.serial}
	}
	t := turn{place: v.serial}
	for _, input := range v.Inputs {
		t.after = max(t.after, input.turn.after)
	}
	return t
}

func compareTurns(a, b *Value) int {
	return cmp.Or(cmp.Compare(a.turn.after, b.turn.after), cmp.Compare(a.turn.rank(), b.turn.rank()), cmp.Compare(a.serial, b.serial))
}
