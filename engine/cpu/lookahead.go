package cpu

// A training iteration outgrows the caches, so its weights and saved maps come from
// main memory. Products leave that idle, and so fetch what the next steps will need.

// products adds a pass that is mostly products.
func (c *compiler) products(jobs int, run func(w *worker, job int)) {
	p := c.parallel(jobs, run)
	p.sharers, c.steps[c.step].products = max(1, c.threads()/c.lanes(c.step)), p
}

// lookAhead gives each pass of products the cold tensors of the steps that its
// workers take up to their next such pass.
func (c *compiler) lookAhead() {
	cold := c.coldTensors()
	for step, s := range c.steps {
		for next := step + 1; next < len(c.steps) && s.products != nil; next++ {
			if c.lanes(step)+c.lanes(next) == 4 && c.plan.Twins(step) != c.plan.Twins(next) {
				continue
			}
			s.products.ahead = append(s.products.ahead, cold[next]...)
			if c.steps[next].products != nil {
				break
			}
		}
	}
}

// coldTensors lists what each step touches that is neither new nor used just before.
func (c *compiler) coldTensors() [][]tensor {
	const recent = 16
	cold, lastUse := make([][]tensor, len(c.steps)), map[tensor]int{}
	for step, s := range c.steps {
		for _, a := range s.accesses {
			if last, used := lastUse[a.tensor]; used && step-last > recent || !used && a.buffer == nil {
				cold[step] = append(cold[step], a.tensor)
			}
			lastUse[a.tensor] = step
		}
	}
	return cold
}

// wishAhead wishes for the worker's share of what follows a pass.
func (w *worker) wishAhead(p *pass) {
	const fewest, most = 256, 256 << 10 // from what is worth a wish to what fills L2
	w.wishes.reset()
	for _, t := range p.ahead {
		if first, end := part(len(t.data()), p.sharers, w.index%p.sharers); end-first > fewest && end-first < most {
			w.wishes.add(t.data()[first:end])
		}
	}
}
