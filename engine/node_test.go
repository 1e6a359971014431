package engine

import "testing"

// Among this many nodes some 32-bit hashes collide.
func TestGorgoniaNeverMergesValues(t *testing.T) {
	g := NewGraph()
	for range 100_000 {
		g.Input(1).Abs()
	}
	hashes := map[uint32]bool{}
	for _, v := range g.values {
		hashes[v.node.Hashcode()] = true
	}
	if len(hashes) == len(g.values) {
		t.Fatal("no hashes collided, so nothing was tested")
	}
	if got := len(g.expr.AllNodes()); got != len(g.values) {
		t.Errorf("gorgonia holds %d nodes for %d values", got, len(g.values))
	}
}
