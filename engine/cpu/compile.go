package cpu

import (
	"fmt"

	"frost/engine"
)

// compiler lowers the steps of a plan to a program's passes.
type compiler struct {
	*program
	step  int
	steps []lowered
}

// lowered is a step's passes, and the memory that they touch.
type lowered struct {
	passes   []*pass
	products *pass // the one that is mostly products, if any
	accesses []access
}

type access struct {
	tensor
	writes bool
}

func (c *compiler) touch(t tensor, writes bool) tensor {
	c.steps[c.step].accesses = append(c.steps[c.step].accesses, access{t, writes})
	return t
}

func (c *compiler) tensor(v *engine.Value) tensor {
	return c.touch(c.program.tensor(v), v == c.plan.Steps[c.step])
}

func (c *compiler) lower(v *engine.Value) error {
	switch op := v.Op.(type) {
	case engine.Conv, engine.ConvTranspose:
		c.convolve(v, v)
	case engine.ConvWeightGrad:
		c.weightGrad(v, op.Window)
	case engine.Moments:
		c.moments(v, op)
	case engine.Normalize:
		c.normalize(v, v, nil)
	case engine.NormSums:
		c.normSums(v, engine.Normalize(op))
	case engine.NormGrad:
		c.normGrad(v, engine.Normalize(op))
	case engine.LayerNorm:
		c.layerNorm(v, op)
	case engine.LayerNormGrad:
		c.layerNormGrad(v, op)
	case engine.Attention:
		c.attention(v, op)
	case engine.AttentionGrad:
		c.attentionGrad(v, op)
	case engine.Pointwise:
		c.pointwise(v)
	case engine.Reduce:
		c.reduce(v, op)
	case engine.Broadcast:
		c.broadcast(v, op)
	case engine.Concat:
		c.concat(v, op)
	case engine.Slice:
		c.slice(v, op)
	case engine.Resample:
		c.resample(v)
	case engine.Shift:
		c.shift(v)
	case engine.MaxPool:
		c.maxPool(v, op)
	case engine.MaxPoolGrad:
		c.maxPoolGrad(v, op)
	case engine.Assign:
		c.assign(v)
	case engine.Exchange:
		c.exchange(v)
	case engine.Adam:
		c.adam(v, op)
	default:
		return fmt.Errorf("the CPU has no kernel for %v", v)
	}
	return nil
}

// parallel adds a pass.
func (c *compiler) parallel(jobs int, run func(w *worker, job int)) *pass {
	p := &pass{jobs: jobs, run: run}
	c.steps[c.step].passes = append(c.steps[c.step].passes, p)
	return p
}

// spans adds a pass over count items of the given size in elements, in jobs
// large enough to be worth handing out.
func (c *compiler) spans(count, size int, run func(w *worker, first, end int)) {
	jobs := min(count, jobsFor(count*size))
	c.parallel(jobs, func(w *worker, job int) {
		first, end := part(count, jobs, job)
		run(w, first, end)
	})
}

// groupsFor says into how many groups, up to most, to cut each of some jobs so
// that the threads finish soonest. Each group repeats a share of its job's work.
func (c *compiler) groupsFor(jobs, most int, repeated float64) int {
	jobs *= c.lanes(c.step)
	time := func(groups int) float64 {
		return float64(ceilDiv(jobs*groups, c.threads())) * (1/float64(groups) + repeated)
	}
	best := 1
	for groups := 2; groups <= most; groups++ {
		if time(groups) < time(best) {
			best = groups
		}
	}
	return best
}

// jobsFor says how many jobs a simple pass over that many elements should make.
func jobsFor(elements int) int {
	const smallest, largest, plenty = 8 << 10, 64 << 10, 32
	return max(1, min(elements/smallest, plenty), elements/largest)
}

// scratch returns memory that holds until the end of the current step.
func (c *compiler) scratch(n int) tensor {
	return c.touch(tensor{&c.arena, c.plan.Scratch(c.step, n*floatBytes), n}, true)
}

// local is a part of each worker's scratch.
type local struct{ offset, length int }

func (l local) of(w *worker) []float32 { return w.scratch[l.offset:][:l.length] }

// locals lays out the worker's scratch for one pass.
type locals struct {
	program *program
	used    int
}

func (c *compiler) locals() *locals { return &locals{program: c.program} }

func (l *locals) take(n int) local {
	taken := local{l.used, n}
	l.used += roundUp(n, lineFloats)
	l.program.localFloats = max(l.program.localFloats, l.used)
	return taken
}

// lineFloats is the number of elements in a cache line.
const lineFloats = 16

// part returns the range of one of several near-equal parts of count items.
func part(count, parts, index int) (first, end int) {
	return count * index / parts, count * (index + 1) / parts
}

func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }
func roundUp(a, b int) int { return ceilDiv(a, b) * b }
