package cpu

import "frost/engine"

// packKey tells apart the layouts in which one weight is kept.
type packKey struct {
	backend    *backend
	window     engine.Window
	transposed bool
	winograd   bool
}

// keptWeights is a packed copy of a variable, and the version it was made from.
type keptWeights struct {
	data    []float32
	version uint64
}

// packed adds the passes that lay a convolution's weights out for its products.
// The copy stays with the variable, and is renewed only when that changes. Large
// weights in training are instead packed into scratch for each use: keeping them
// would take several times the model's memory.
func (c *compiler) packed(conv *convolution, winograd bool, length, jobs int, pack func(w *worker, job int, dst, weights []float32)) tensor {
	const largestKeptInTraining = 1 << 20
	variable, weights := conv.weight.Variable(), c.tensor(conv.weight)
	var dst tensor
	packing := c.parallel(jobs, func(w *worker, job int) { pack(w, job, dst.data(), weights.data()) })
	if variable == nil || c.plan.Updates(variable) && length > largestKeptInTraining {
		dst = c.scratch(length)
		return dst
	}
	key := packKey{c.backend, conv.Window, conv.transposed, winograd}
	kept := variable.Attached(key, func() any { return &keptWeights{} }).(*keptWeights)
	dst = tensor{home: &kept.data}
	packing.needed = func() bool {
		stale := kept.data == nil || kept.version != variable.Version()
		grow(&kept.data, length)
		kept.version = variable.Version()
		return stale
	}
	return dst
}
