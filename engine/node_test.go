package engine

import (
	"hash"
	"slices"
	"testing"

	"gorgonia.org/gorgonia"
)

// collidingOp makes every node's 32-bit hash the same, as happens by chance in
// large graphs.
type collidingOp struct{ nodeOp }

func (collidingOp) WriteHash(hash.Hash) {}

func TestCollidingNodesStayApart(t *testing.T) {
	x := NewGraph().Input(3)
	abs := gorgonia.Must(gorgonia.ApplyOp(collidingOp{nodeOp{x.Abs()}}, x.node))
	tanh := gorgonia.Must(gorgonia.ApplyOp(collidingOp{nodeOp{x.Tanh()}}, x.node))
	if abs.Hashcode() != tanh.Hashcode() {
		t.Fatal("the hashes differ, so nothing was tested")
	}
	if abs == tanh {
		t.Error("gorgonia merged two ops")
	}
}

func TestInputsOfOneShapeStayApart(t *testing.T) {
	g := NewGraph()
	if first, second := g.Input(3), g.Input(3); first.node == second.node {
		t.Error("gorgonia merged two inputs")
	}
}

func TestGorgoniasOwnSumsNeverReachAGradient(t *testing.T) {
	weight := NewVariable(1)
	g := NewGraph()
	x := g.Read(weight).Tanh()
	gradient := g.Gradients(x.Mul(x).Add(x), weight)[0]
	isStock := func(n *gorgonia.Node) bool {
		_, ours := n.Op().(nodeOp)
		return !ours && n.Op() != nil
	}
	if !slices.ContainsFunc(g.expr.AllNodes(), isStock) {
		t.Fatal("gorgonia added no sums, so nothing was tested")
	}
	// TanhGrad's dy is the engine's own sum of x's three contributions.
	sum := gradient.Inputs[0]
	if add := (Pointwise{Func: Add}); sum.Op != add || sum.Inputs[0].Op != add {
		t.Errorf("the gradient reads %v of %v", sum, sum.Inputs)
	}
}
