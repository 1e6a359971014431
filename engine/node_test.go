package engine

import (
	"hash"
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
	g.Gradients(x.Mul(x).Add(x), weight)
	if len(g.expr.AllNodes()) == len(g.values) {
		t.Fatal("gorgonia added no sums, so nothing was tested")
	}
	for _, v := range g.values {
		for children := g.expr.From(v.node.ID()); children.Next(); {
			child := children.Node().(*gorgonia.Node)
			if _, ours := child.Op().(nodeOp); !ours && child.Op() != nil {
				t.Errorf("%v reads the stock node %v", v, child)
			}
		}
	}
}
