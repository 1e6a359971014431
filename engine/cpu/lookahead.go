package cpu

import (
	"slices"

	"frost/engine"
)

// A training iteration outgrows the caches, so its weights and saved maps come from
// main memory. Products leave that idle, and so fetch what the next steps will need.

// footprint is the memory that a step touches, and its pass of products, if it has one.
type footprint struct {
	tensors  []tensor
	products *pass
}

func (c *compiler) tensor(v *engine.Value) tensor { return c.touch(c.program.tensor(v)) }

func (c *compiler) touch(t tensor) tensor {
	c.footprints[c.step].tensors = append(c.footprints[c.step].tensors, t)
	return t
}

// products adds a pass that is mostly products.
func (c *compiler) products(jobs int, run func(w *worker, job int)) {
	p := c.parallel(jobs, run)
	p.sharers, c.footprints[c.step].products = max(1, c.threads()/c.lanes(c.step)), p
}

// lookAhead gives each pass of products the cold tensors of the steps that its
// workers take up to their next such pass.
func (c *compiler) lookAhead() {
	c.keepCold()
	for step, f := range c.footprints {
		for next := step + 1; next < len(c.footprints) && f.products != nil; next++ {
			if c.lanes(step)+c.lanes(next) == 4 && c.plan.Twins(step) != c.plan.Twins(next) {
				continue
			}
			f.products.ahead = append(f.products.ahead, c.footprints[next].tensors...)
			if c.footprints[next].products != nil {
				break
			}
		}
	}
}

// keepCold drops from the footprints what is new, and what was used just before.
func (c *compiler) keepCold() {
	const recent = 16
	lastUse := map[tensor]int{}
	for step, f := range c.footprints {
		c.footprints[step].tensors = slices.DeleteFunc(f.tensors, func(t tensor) bool {
			last, used := lastUse[t]
			lastUse[t] = step
			return used && step-last <= recent || !used && t.buffer != nil
		})
	}
}

// begin wishes for the worker's share of what follows a pass, unless it has already.
func (w *worker) begin(p *pass, self int) {
	const fewest, most = 256, 256 << 10 // from what is worth a wish to what fills L2
	if w.fresh = w.pass != p; !w.fresh {
		return
	}
	w.pass = p
	w.wishes.reset()
	for _, t := range p.ahead {
		if first, end := part(len(t.data()), p.sharers, self%p.sharers); end-first > fewest && end-first < most {
			w.wishes.add(t.data()[first:end])
		}
	}
}
