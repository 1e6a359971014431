package engine

import (
	"fmt"
	"iter"
	"maps"
	"slices"
)

const floatBytes = 4

// Absorbs reports whether a back end's kernel for consumer can compute the
// given input on the fly, from that input's own inputs.
type Absorbs func(consumer *Value, input int) bool

// Plan is the order and the memory of a program. A back end makes a kernel for
// each step, asks for the scratch it needs, and then calls Place.
type Plan struct {
	// Steps are the values to compute, in order.
	Steps []*Value
	// Inputs and Outputs are the values to copy from and to the Feed. Their
	// buffers hold for the whole run.
	Inputs, Outputs []*Value

	absorbed map[*Value]bool
	read     map[*Variable]bool
	updated  map[*Variable]bool
	buffers  map[*Value]*Buffer
	arena    []*Buffer
	twins    map[int]bool // the second step of each pair
}

// NewPlan schedules what the graphs' outputs and updates depend on. A value
// that all its consumers absorb gets no step and no buffer.
func NewPlan(graphs []*Graph, absorbs Absorbs) (*Plan, error) {
	p := &Plan{absorbed: map[*Value]bool{}, read: map[*Variable]bool{}, updated: map[*Variable]bool{}}
	var order []*Value
	for _, g := range graphs {
		order = append(order, slices.SortedFunc(slices.Values(g.values), compareTurns)...)
		p.Outputs = append(p.Outputs, g.outputs...)
	}
	needed, err := p.prune(order, absorbs)
	if err != nil {
		return nil, err
	}
	for _, v := range needed {
		p.schedule(v)
	}
	p.layOut()
	return p, nil
}

// prune returns the values of order that are needed, and notes which of them
// are absorbed and which variables are updated.
func (p *Plan) prune(order []*Value, absorbs Absorbs) ([]*Value, error) {
	// An entry means that a value is needed, and true that it must be stored.
	stored := map[*Value]bool{}
	for _, v := range p.Outputs {
		stored[v.Origin()] = true
	}
	var needed []*Value
	for _, v := range slices.Backward(order) {
		if op, ok := v.Op.(updater); ok {
			stored[v] = true
			for _, target := range op.updates(v.Inputs) {
				p.updated[target.Variable()] = true
			}
		}
		store, ok := stored[v]
		if !ok {
			continue
		}
		delete(stored, v)
		needed = append(needed, v)
		p.absorbed[v] = !store
		for i, input := range v.Inputs {
			origin := input.Origin()
			stored[origin] = stored[origin] || origin != input || len(input.Inputs) == 0 || !absorbs(v, i)
		}
	}
	for v := range stored {
		return nil, fmt.Errorf("%v is detached from a graph that does not run before it", v)
	}
	slices.Reverse(needed)
	return needed, nil
}

func (p *Plan) schedule(v *Value) {
	_, fed := v.Op.(Input)
	switch variable := v.Variable(); {
	case variable != nil:
		p.read[variable] = true
	case fed:
		p.Inputs = append(p.Inputs, v)
	case !p.absorbed[v]:
		p.Steps = append(p.Steps, v)
	}
}

// layOut gives each stored value a buffer that holds until its last use.
func (p *Plan) layOut() {
	p.buffers, p.arena = map[*Value]*Buffer{}, nil
	keep := func(v *Value, until int) {
		if buffer := p.Buffer(v); buffer != nil {
			buffer.Last = max(buffer.Last, until)
		}
	}
	for _, v := range p.Inputs {
		p.buffers[v] = p.Scratch(0, v.Shape.Len()*floatBytes)
	}
	for step, v := range p.Steps {
		p.buffers[v] = p.Scratch(step, v.Shape.Len()*floatBytes)
		p.eachOperand(v, func(operand *Value) { keep(operand, p.buffers[v].Last) })
	}
	for _, v := range slices.Concat(p.Inputs, p.Outputs) {
		keep(v, len(p.Steps))
	}
}

// eachOperand visits the stored values and the variables that v is computed from.
func (p *Plan) eachOperand(v *Value, visit func(operand *Value)) {
	for _, input := range v.Inputs {
		if p.absorbed[input] {
			p.eachOperand(input, visit)
		} else {
			visit(input.Origin())
		}
	}
}

// Absorbed reports whether v is left to its consumers to compute.
func (p *Plan) Absorbed(v *Value) bool { return p.absorbed[v] }

// Variables lists the variables that the program uses, in no order.
func (p *Plan) Variables() iter.Seq[*Variable] { return maps.Keys(p.read) }

// VariableBytes is the size of all the variables that the program uses.
func (p *Plan) VariableBytes() (bytes int) {
	for variable := range p.read {
		bytes += variable.Shape.Len() * floatBytes
	}
	return bytes
}

// Updates reports whether the program writes the variable.
func (p *Plan) Updates(variable *Variable) bool { return p.updated[variable] }

// Buffer returns where v is stored, or nil for a variable or an absorbed value.
func (p *Plan) Buffer(v *Value) *Buffer { return p.buffers[v.Origin()] }
