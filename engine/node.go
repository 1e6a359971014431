package engine

import (
	"errors"
	"fmt"
	"hash"
	"strconv"

	"github.com/chewxy/hm"
	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"
)

// newNode adds v to gorgonia's graph. Gorgonia merges nodes that hash alike
// without comparing their children, and leaves that share a name, so the
// value's serial number goes into both.
func newNode(v *Value) *gorgonia.Node {
	if len(v.Inputs) == 0 {
		return newLeaf(v)
	}
	return gorgonia.Must(gorgonia.ApplyOp(nodeOp{v}, nodesOf(v.Inputs)...))
}

func newLeaf(v *Value) *gorgonia.Node {
	return gorgonia.NewTensor(v.graph.expr, tensor.Float32, len(v.Shape),
		gorgonia.WithShape(v.Shape...), gorgonia.WithName(strconv.Itoa(v.serial)))
}

// nodesOf presents a gradient as a leaf. It is never differentiated, and gorgonia
// scans its whole graph to link each node that has children.
func nodesOf(values []*Value) gorgonia.Nodes {
	nodes := make(gorgonia.Nodes, len(values))
	for i, v := range values {
		if v == nil {
			continue
		}
		if v.node == nil {
			v.node = newLeaf(v)
		}
		nodes[i] = v.node
	}
	return nodes
}

// nodeOp presents a value's op to gorgonia as a gorgonia.SDOp.
type nodeOp struct{ value *Value }

func (o nodeOp) Arity() int            { return len(o.value.Inputs) }
func (o nodeOp) ReturnsPtr() bool      { return false }
func (o nodeOp) CallsExtern() bool     { return false }
func (o nodeOp) OverwritesInput() int  { return -1 }
func (o nodeOp) String() string        { return o.value.String() }
func (o nodeOp) Hashcode() uint32      { return uint32(o.value.serial) }
func (o nodeOp) WriteHash(h hash.Hash) { _, _ = fmt.Fprint(h, o.value.serial) }

// Type returns a new function type each time, because gorgonia recycles it.
func (o nodeOp) Type() hm.Type {
	types := make([]hm.Type, 0, o.Arity()+1)
	for _, input := range o.value.Inputs {
		types = append(types, input.node.Type())
	}
	return hm.NewFnType(append(types, gorgonia.TensorType{Dims: len(o.value.Shape), Of: tensor.Float32})...)
}

func (o nodeOp) InferShape(...gorgonia.DimSizer) (tensor.Shape, error) {
	return tensor.Shape(o.value.Shape).Clone(), nil
}

func (o nodeOp) Do(...gorgonia.Value) (gorgonia.Value, error) {
	return nil, errors.New("engine ops run on a Backend, not on gorgonia's machines")
}

func (o nodeOp) DiffWRT(inputs int) []bool {
	flows := make([]bool, inputs)
	for i := range flows {
		flows[i] = o.value.flows(i)
	}
	return flows
}

// SymDiff ignores the gradient that gorgonia has summed, whose stock nodes can
// be merged wrongly, for the sweep's own sum of the same contributions.
func (o nodeOp) SymDiff(gorgonia.Nodes, *gorgonia.Node, *gorgonia.Node) (gorgonia.Nodes, error) {
	return nodesOf(o.value.graph.sweep.through(o.value)), nil
}
