package train

import (
	"frost/engine"
	"frost/train/internal/draw"
)

// pool is a history of fakes, which keeps a discriminator from forgetting what
// the generator used to make. The images stay on the device; only the choices
// are made here.
type pool struct {
	name string
	size int
}

// pooled passes fakes through their domain's history.
func (it *Iteration) pooled(side int, fakes *engine.Value) *engine.Value {
	if it.config.PoolSize == 0 {
		return fakes
	}
	p := pool{name: "pool_" + sides[side], size: it.config.PoolSize}
	choices := it.input(fakes.Graph(), engine.Shape{fakes.Shape[0], 2}, func(choices []float32, at moment) {
		p.choose(choices, it.config.Seed, at.step)
	})
	history := engine.NewVariable(append([]int{p.size}, fakes.Shape[1:]...)...)
	it.keep(p.name, history)
	return fakes.Exchange(history, choices)
}

// choose fills Exchange's choices for a step. Until the pool is full each image
// is stored and used; after that, half of them trade places with a stored one.
func (p pool) choose(choices []float32, seed, step int) {
	batch := len(choices) / 2
	for i := range batch {
		seen := step*batch + i
		take, store := engine.Keep, engine.Keep
		if random := draw.For(seed, seen, p.name); seen < p.size {
			store = seen
		} else if random.IntN(2) == 1 {
			take = random.IntN(p.size)
			store = take
		}
		choices[2*i], choices[2*i+1] = float32(take), float32(store)
	}
}
