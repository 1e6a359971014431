// Package engine describes networks as graphs of a few tensor ops, derives
// their gradients on gorgonia's expression graph, and plans the order and the
// memory in which a back end runs them.
//
// Values are float32 and row-major. Images and feature maps are [n, h, w, c];
// convolution weights are [out, kh, kw, in]. A wiring mistake panics while the
// graph is built, naming the op and the shapes.
package engine

import (
	"fmt"
	"slices"

	"gorgonia.org/gorgonia"
)

// Shape holds a tensor's extent on each axis. A scalar is Shape{1}.
type Shape []int

// Len is the number of elements.
func (s Shape) Len() int {
	n := 1
	for _, extent := range s {
		n *= extent
	}
	return n
}

// NHWC unpacks a four-axis shape.
func (s Shape) NHWC() (n, h, w, c int) { return s[0], s[1], s[2], s[3] }

// Around views the shape as [outer, middle, inner], where middle spans the
// axes from up to, but not including, to.
func (s Shape) Around(from, to int) (outer, middle, inner int) {
	return s[:from].Len(), s[from:to].Len(), s[to:].Len()
}

// Value is the result of one op in a graph. Its fields are read-only.
type Value struct {
	Op     Op
	Inputs []*Value
	Shape  Shape

	graph  *Graph
	node   *gorgonia.Node
	serial int
	turn   turn
	// segment numbers the Recompute call that the value is internal to, from 1.
	segment int
}

// Graph returns the graph that the value belongs to.
func (v *Value) Graph() *Graph { return v.graph }

func (v *Value) String() string {
	return fmt.Sprintf("%T#%d%v", v.Op, v.serial, []int(v.Shape))
}

// Graph is one forward pass or one optimiser update, for fixed shapes. It is
// built by one goroutine.
type Graph struct {
	expr    *gorgonia.ExprGraph
	values  []*Value
	reads   map[*Variable]*Value
	outputs []*Value
	sweep   *sweep

	segments       int
	replaceMoments func(computed *Value) *Value
}

// NewGraph returns an empty graph.
func NewGraph() *Graph {
	return &Graph{expr: gorgonia.NewGraph(), reads: map[*Variable]*Value{}}
}

// Input is a leaf that the caller fills before each run, through a Feed.
type Input struct{ leaf }

// Read is a leaf that stands for a variable's current contents.
type Read struct {
	leaf
	Variable *Variable
}

// Detach is a leaf that stands for Source, without its gradient.
type Detach struct {
	leaf
	Source *Value
}

// Input adds a value that is supplied for each run.
func (g *Graph) Input(shape ...int) *Value { return g.apply(Input{leaf{shape}}) }

// Read returns the value of a variable; there is one per variable and graph.
func (g *Graph) Read(variable *Variable) *Value {
	if g.reads[variable] == nil {
		g.reads[variable] = g.apply(Read{leaf{variable.Shape}, variable})
	}
	return g.reads[variable]
}

// Constant adds a fixed tensor.
func (g *Graph) Constant(data []float32, shape ...int) *Value {
	return g.Read(VariableOf(data, shape...))
}

// Detach returns source as a value of g through which no gradient flows.
// Source belongs to g, or to a graph that runs before it in the same program.
func (g *Graph) Detach(source *Value) *Value {
	return g.apply(Detach{leaf{source.Shape}, source})
}

// Output marks values to be copied to the Feed by each run. Only what outputs
// and updates depend on is computed.
func (g *Graph) Output(values ...*Value) {
	for _, v := range values {
		g.mustOwn(v)
	}
	g.outputs = append(g.outputs, values...)
}

func (g *Graph) mustOwn(v *Value) {
	if v.graph != g {
		panic(fmt.Sprintf("engine: %v belongs to another graph; use Detach", v))
	}
}

func (g *Graph) apply(op Op, inputs ...*Value) *Value {
	shapes := make([]Shape, len(inputs))
	for i, input := range inputs {
		g.mustOwn(input)
		shapes[i] = input.Shape
	}
	shape := op.shape(shapes)
	if len(shape) == 0 || slices.Min(shape) < 1 {
		panic(fmt.Sprintf("engine: %T%+v does not fit inputs %v", op, op, shapes))
	}
	v := &Value{Op: op, Inputs: inputs, Shape: slices.Clone(shape), graph: g, serial: len(g.values)}
	v.turn = g.turnOf(v)
	if g.sweep == nil {
		v.node = newNode(v)
	}
	g.values = append(g.values, v)
	return v
}
