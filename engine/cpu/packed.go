package cpu

import (
	"frost/engine"
	"frost/engine/cpu/kernel"
)

// layout names a way of arranging weights.
type layout int

const (
	noLayout layout = iota
	directLayout
	winogradLayout
	adjointLayout
	blockLayout
	matrixLayout
	stripLayout
)

// packKey tells apart the copies that are kept of one variable.
type packKey struct {
	set        *kernel.Set
	int16      bool
	shape      [4]int
	layout     layout
	window     engine.Window
	transposed bool
	spread     bool
}

// keptWeights is a packed copy of a variable, and the version it was made from.
type keptWeights struct {
	data    []float32
	version uint64
	layout  layout // noLayout until it is filled
}

// packed adds the pass that lays a convolution's weights out for its products.
// The copy stays with the variable, and is renewed only when that changes. Large
// weights in training are instead packed into scratch for each use: keeping them
// would take several times the model's memory.
func (c *compiler) packed(conv *convolution, layout layout, length, jobs int, pack func(w *worker, job int, dst []float32)) tensor {
	const largestKeptInTraining = 1 << 20
	variable := conv.weights.variable
	var dst tensor
	var filling *pass
	if variable != nil && variable.Fill != nil && !conv.weights.spread {
		c.stagedFloats = max(c.stagedFloats, variable.Shape.Len())
		filling = c.parallel(1, func(*worker, int) {
			grow(&c.staged, c.stagedFloats)
			variable.Fill(c.staged[:variable.Shape.Len()])
		})
	}
	packing := c.parallel(jobs, func(w *worker, job int) { pack(w, job, dst.data()) })
	if variable == nil || c.plan.Updates(variable) && length > largestKeptInTraining {
		dst = c.scratch(length)
		return dst
	}
	key := packKey{c.set, c.int16, [4]int(conv.weights.shape), layout, conv.Window, conv.transposed, conv.weights.spread}
	if filling != nil {
		// A large model keeps one copy, not one for each size of picture that it has seen.
		key.layout = directLayout
	}
	kept := variable.Attached(key, func() any { return &keptWeights{} }).(*keptWeights)
	dst, c.kept[kept] = tensor{home: &kept.data}, max(c.kept[kept], length)
	c.touch(dst, true)
	stale := func() bool { return kept.version != variable.Version() || kept.layout != layout }
	packing.needed = func() bool {
		if !stale() {
			return false
		}
		kept.version, kept.layout = variable.Version(), layout
		return true
	}
	if filling != nil {
		filling.needed = stale
	}
	return dst
}

// reserveKept gives the copies their memory before a run, during which any thread may look at it.
func (p *program) reserveKept() {
	for kept, length := range p.kept {
		if len(kept.data) < length {
			grow(&kept.data, length)
			kept.layout = noLayout
		}
	}
}

// weights stages a deferred variable, so that only its packed copy stays in memory.
func (c *compiler) weights(v *engine.Value) weights {
	w := weights{tensor: tensor{home: &c.staged}, shape: v.Shape, variable: v.Variable()}
	if w.variable == nil || w.variable.Fill == nil {
		w.tensor = c.tensor(v)
	}
	return w
}

// resident makes a convolution's weights readable at any time, not only while they are packed.
func (c *compiler) resident(conv *convolution) {
	if variable := conv.weights.variable; variable != nil {
		conv.weights.tensor = c.variable(variable)
	}
}

// weightBytes is what the program's variables and their copies take.
func (c *compiler) weightBytes() int {
	floats := c.stagedFloats
	for _, length := range c.kept {
		floats += length
	}
	for variable := range c.plan.Variables() {
		if variable.Fill == nil || c.deferred[variable] {
			floats += variable.Shape.Len()
		}
	}
	return floats * floatBytes
}

// panelRows is the height of a packed panel of that depth: as pairs it is half,
// with a row of units after it.
func panelRows(depth int, paired bool) int {
	if paired {
		return depth/2 + 1
	}
	return depth
}
