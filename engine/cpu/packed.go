package cpu

import (
	"frost/engine"
	"frost/engine/cpu/kernel"
)

// layout names a way of arranging weights.
type layout int

const (
	directLayout layout = iota
	winogradLayout
	blockLayout
)

// packKey tells apart the copies that are kept of one variable.
type packKey struct {
	set        *kernel.Set
	int16      bool
	shape      [4]int
	layout     layout
	window     engine.Window
	transposed bool
	origin     blockOrigin
}

// keptWeights is a packed copy of a variable, and the version it was made from.
type keptWeights struct {
	data    []float32
	version uint64
}

// packed adds the pass that lays a convolution's weights out for its products.
// The copy stays with the variable, and is renewed only when that changes. Large
// weights in training are instead packed into scratch for each use: keeping them
// would take several times the model's memory.
func (c *compiler) packed(conv *convolution, layout layout, length, jobs int, pack func(w *worker, job int, dst []float32)) tensor {
	const largestKeptInTraining = 1 << 20
	variable := conv.weights.variable
	var dst tensor
	packing := c.parallel(jobs, func(w *worker, job int) { pack(w, job, dst.data()) })
	if variable == nil || c.plan.Updates(variable) && length > largestKeptInTraining {
		dst = c.scratch(length)
		return dst
	}
	key := packKey{c.set, c.int16, [4]int(conv.weights.shape), layout, conv.Window, conv.transposed, conv.weights.origin}
	kept := variable.Attached(key, func() any { return &keptWeights{} }).(*keptWeights)
	dst, c.kept[kept] = tensor{home: &kept.data}, length
	packing.needed = func() bool {
		stale := kept.data == nil || kept.version != variable.Version()
		grow(&kept.data, length)
		kept.version = variable.Version()
		return stale
	}
	return dst
}

func (c *compiler) keptBytes() (bytes int) {
	for _, length := range c.kept {
		bytes += length * floatBytes
	}
	return bytes
}

// panelRows is the height of a packed panel of that depth: as pairs it is half,
// with a row of units after it.
func panelRows(depth int, paired bool) int {
	if paired {
		return depth/2 + 1
	}
	return depth
}
